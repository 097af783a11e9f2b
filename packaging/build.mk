# SPDX-License-Identifier: MIT
#
# Installing, the release tarball and the packages: see docs/install.md.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

MAN_PAGES := $(addprefix $(BUILD)/man/,kgmp.1 libkgmp.3 kgmp-task.3 kgmp-tls.3 kgmp.4 \
	kgmp.7 kgmp-observability.7 kgmp-service.7)

$(BUILD)/man/kgmp.1: SUMMARY := run C tasks inside the kernel
$(BUILD)/man/kgmp.1: docs/cli.md
$(BUILD)/man/libkgmp.3: SUMMARY := load a task program and give it jobs
$(BUILD)/man/libkgmp.3: docs/host.md
$(BUILD)/man/kgmp-task.3: SUMMARY := tasks, channels, locks and I/O for task programs
$(BUILD)/man/kgmp-task.3: docs/tasks.md
$(BUILD)/man/kgmp-tls.3: SUMMARY := TLS servers and clients in task programs
$(BUILD)/man/kgmp-tls.3: docs/tls.md
$(BUILD)/man/kgmp.4: SUMMARY := the ioctls of the task scheduler
$(BUILD)/man/kgmp.4: docs/ioctls.md
$(BUILD)/man/kgmp.7: SUMMARY := the concepts of the task scheduler
$(BUILD)/man/kgmp.7: docs/concepts.md
$(BUILD)/man/kgmp-observability.7: SUMMARY := watch tasks with top, dump, trace, profile and debugfs
$(BUILD)/man/kgmp-observability.7: docs/observability.md
$(BUILD)/man/kgmp-service.7: SUMMARY := run a task program without root, and within limits
$(BUILD)/man/kgmp-service.7: docs/service.md

$(MAN_PAGES): packaging/man-page packaging/man-page.awk
	$(call show,MAN)packaging/man-page $(@F) '$(SUMMARY)' $(VERSION) <$(filter %.md,$^) >$@

installer = $(Q)DESTDIR='$(DESTDIR)' PREFIX='$(PREFIX)' LIBDIR='$(LIBDIR)' KDIR='$(KDIR)' \
	VERSION=$(VERSION) packaging/install

.PHONY: installable install install-user install-module install-dkms uninstall dist deb rpm

installable: $$(filter-out $(BUILD)/examples/%,$$(TARGETS)) $(MAN_PAGES) ## Build only what install-user installs

install: install-module install-user ## Install everything [PREFIX=/usr/local] [DESTDIR=] [KDIR=]

install-user: installable ## Install all but the module
	$(installer) add user unit

install-module: module ## Install the module for the kernel in KDIR
	$(installer) add module

install-dkms: ## Install the module's source, for DKMS to build
	$(installer) add dkms

uninstall: ## Remove what those installed, given the same variables
	$(installer) remove user unit module dkms

dist: ## Make the release tarball, which builds offline, in build
	$(Q)packaging/make-dist $(VERSION) $(BUILD) && echo 'The tarball is $(BUILD)/kgmp-$(VERSION).tar.gz.'

rpm: ## Build the RPM packages, in build/rpm
	$(Q)packaging/make-rpm $(VERSION)

deb: ## Build the Debian packages, in build/deb
	$(Q)scripts/setup scripts/packages scripts/packages-deb
	$(Q)packaging/make-deb $(VERSION)
