# SPDX-License-Identifier: GPL-2.0-only

.PHONY: test-install

test-install: ## Test the release tarball, make install, DKMS and the packages
	$(Q)$(MAKE) test T=install
