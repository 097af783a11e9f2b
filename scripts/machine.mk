# SPDX-License-Identifier: MIT
#
# The targets that boot the test machine. They install packages first, and so
# build in a second make, which finds LLVM and the libraries where this one did not.

.PHONY: setup test test-all demo run

setup: ## Install the Debian packages that all targets need
	$(Q)scripts/setup scripts/packages scripts/packages-test \
		$(if $(T)$(KERNELS)$(CPUS)$(filter setup test-all,$(MAKECMDGOALS)),scripts/packages-test-all) \
		$(if $(filter install%,$(T:selftests/%=%))$(KERNELS)$(CPUS)$(filter test-all,$(MAKECMDGOALS)),scripts/packages-deb)

run_tests = $(Q)selftests/run $1 $(if $(KERNELS),--kernels $(KERNELS)) $(if $(CPUS),--cpus $(CPUS)) \
	$(if $(SCHEDULERS),--schedulers $(SCHEDULERS)) $(T)

test: setup ## Run the linters and the tests, or T="area area/name..." [KERNELS=a,b] [CPUS=1,2] [SCHEDULERS=a]
	$(call run_tests)

test-all: setup ## The same on more kernels and numbers of CPUs, and with the long tests
	$(call run_tests,--all)

# FILE reaches the scripts in the environment, unexpanded, so that any name works.
unexport FILE ARGS
demo run: export KGMP_FILE := $(value FILE)
run: export KGMP_ARGS := $(value ARGS)
# Not from the environment, where PORT is often set for something else.
run: export KGMP_PORTS := $(if $(filter command,$(origin PORT)),$(PORT))

demo: ## Count the words of FILE with tasks, then serve a page, in the test machine
	$(Q)scripts/demo $${KGMP_FILE:+"$$KGMP_FILE"}

run: ## Build the task program FILE and run it in the test machine, with ARGS [PORT=7000]
	$(Q)eval "scripts/run-task \"\$$KGMP_FILE\" $$KGMP_ARGS"
