# SPDX-License-Identifier: GPL-2.0-only
#
# The fuzzer and the torture test at any length. CI runs short ones: see docs/testing.md.

DURATION ?= 600
CALLS ?= 1000000
SEED ?= 1
stress = $(Q)$(MAKE) selftests T=stress && selftests/vm/run --kernel $(or $(KERNEL),debug) \
	--cpus $(or $(CPUS),8) --timeout 0 --silence 900 --

# The fuzzer makes its runtimes by hand, but for the program that frees pages.
$(BUILD)/selftests/stress/helpers/fuzz: $(call objects,userlib/host/release.c)
$(BUILD)/selftests/stress/helpers/fuzz.%: private SRC_FLAGS += -iquote userlib/host

.PHONY: torture fuzz

torture: setup ## Mixed load under abuse for DURATION seconds [KERNEL=debug] [CPUS=8] [SEED=1]
	$(stress) selftests/stress/torture.sh $(DURATION) $(SEED)

fuzz: setup ## Make CALLS garbled ioctls and traps [KERNEL=debug] [CPUS=8] [SEED=1]
	$(stress) $(BUILD)/selftests/stress/helpers/fuzz $(CALLS) $(SEED)
