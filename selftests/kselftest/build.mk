# SPDX-License-Identifier: GPL-2.0-only

.PHONY: install-selftests

install-selftests: selftests ## Install the tests for run_kselftest.sh in INSTALL_PATH [KDIR= or KERNEL=stock]
	$(Q)selftests/kselftest/install "$$INSTALL_PATH" '$(or $(KERNEL),$(KDIR))'
