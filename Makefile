# SPDX-License-Identifier: MIT
#
# One make for the whole tree: each directory's rules are in its build.mk, and
# all output goes under $(BUILD). "make help" lists the targets.

VERSION := 0.1.0
BUILD ?= build
KDIR ?= /lib/modules/$(shell uname -r)/build
CFLAGS ?= -O2 -g

export BUILD CACHE
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDEXPANSION:

# A warning that only a later compiler gives must not stop the build of a release.
WERROR ?= $(if $(wildcard MANIFEST),,-Werror)
WARNINGS := -Wall -Wextra $(WERROR)
# A build.mk adds to SRC_FLAGS for its own directory, for the compiler and clang-tidy alike:
#   $(BUILD)/tools/cli/%: private SRC_FLAGS += -Iuserlib/host/include
HOST_FLAGS = -std=gnu11 $(WARNINGS) -D_GNU_SOURCE -DKGMP_VERSION='"$(VERSION)"' -Iuapi $(SRC_FLAGS)

# What the build.mk files append to.
TARGETS :=      # built by "make"
TEST_TARGETS := # also built for "make test"
TASK_DEPS :=    # what "kgmp build" needs
TASK_SOURCES := # C that is compiled for tasks, and so linted with TASK_TIDY_FLAGS

# "$(call show,CC)command" announces the target, makes its directory and hides the
# command unless V=1.
Q := $(if $(V),,@)
show = $(Q)printf '  %-7s %s\n' '$1' '$@' && mkdir -p $(@D) && $(empty)
objects = $(patsubst %.c,$(BUILD)/%.o,$1)
link = $(call show,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS)

# "$(call choice,NAME,TEXT)" names a file that is new whenever TEXT has changed. What is built
# from the user's choice of a tool or a source depends on it.
choice = $(BUILD)/choices/$1.$(firstword $(shell echo '$(subst ',,$2)' | cksum))
record_choice = $(Q)mkdir -p $(@D) && rm -f $(basename $@).* && touch $@

# A missing LLVM is reported only by the targets that need one.
FIND_LLVM := $(foreach name,LLVM LLVM_CONFIG CLANG LLVM_AR,$(name)='$($(name))') scripts/find-llvm
FOUND_LLVM := $(shell $(FIND_LLVM) 2>/dev/null)
LLVM_CONFIG := $(word 2,$(FOUND_LLVM))
CLANG := $(word 3,$(FOUND_LLVM))
LLVM_AR := $(word 4,$(FOUND_LLVM))
LLVM_CHOICE := $(call choice,llvm,$(FOUND_LLVM))

$(LLVM_CHOICE):
	$(Q)$(FIND_LLVM) >/dev/null
	$(record_choice)

# All checkouts share what they build, by content, so no output may name its checkout.
CCACHE := $(if $(filter no,$(CACHE)),,$(shell command -v ccache))
ifneq ($(CCACHE),)
export CCACHE_DIR := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kgmp/ccache
export CCACHE_MAXSIZE := 500M
endif
compile = $(call show,CC)$(CCACHE) $(CC) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS) \
	-fdebug-prefix-map="$$PWD"=. -MMD -MP -c -o $@ $<
# "$(call kgmp_build,FLAGS,SOURCES)" runs "kgmp build". Its rule depends on $(TASK_DEPS).
run_kgmp_cc = $(call show,KGMP)scripts/memo -t $(CLANG) -o $@ $2 $(TASK_DEPS) \
	$(if $(filter --native,$1),-t ld $(NATIVE_LIB)) -- \
	env PWD=/proc/self/cwd $(CROSS_RUN) $(BUILD)/kgmp-cc build -fdebug-prefix-map="$$(pwd -P)"/= \
	$1 $2 -o $@
# An image runs on every architecture, so a cross build copies those of the build in CROSS_FROM.
# CROSS_RUN is the emulator that runs its own kgmp-cc, for --native.
copy_image = $(call show,COPY)cp $(@:$(BUILD)/%=$(CROSS_FROM)/%) $@
kgmp_build = $(if $(and $(CROSS_FROM),$(if $(filter --native,$1),,image)),$(copy_image),$(run_kgmp_cc))

$(BUILD)/%.o: %.c
	$(compile)

include $(wildcard userlib/*/build.mk tools/*/build.mk examples/build.mk packaging/build.mk)
include selftests/build.mk $(wildcard selftests/*/build.mk scripts/*.mk)
-include $(shell find $(BUILD) \( -path $(BUILD)/module -o -path $(BUILD)/arm64 \) -prune -o \
	-name '*.d' -print 2>/dev/null)

# A task program of one file. One of several lists the others as prerequisites.
$(BUILD)/%.kgmp: %.c $$(wildcard $$(dir $$*)*.h) $(TASK_DEPS)
	$(call kgmp_build,$(TASK_FLAGS),$(filter %.c,$^))

.PHONY: all user module clean help

all: ## Build the tools, the library and the examples, and the module if KDIR exists
ifneq ($(wildcard $(KDIR))$(filter-out file,$(origin KDIR)),)
all: module user
else
all: user
	@echo "No kernel headers in $(KDIR), so no kgmp.ko: set KDIR, or try 'make demo'."
endif

user: $(TARGETS) ## Build all but the module

# With another BUILD, nothing is written among the sources.
MODULE := $(if $(filter build,$(BUILD)),,$(BUILD)/)kgmp.ko

module: ## Build kgmp.ko for the kernel in KDIR
	$(Q)scripts/build-module kdir '$(KDIR)'
	$(Q)cp $(BUILD)/module/kdir/kgmp.ko $(MODULE)

clean: ## Remove all that was built, except the cache of kernels
	rm -rf $(BUILD) $(MODULE)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | expand -t 12
