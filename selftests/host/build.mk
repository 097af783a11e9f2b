# SPDX-License-Identifier: GPL-2.0-only
#
# The C samples of the manual's host pages, for library.sh to run.

HOST_SAMPLES := $(BUILD)/selftests/host/samples
TEST_TARGETS += $(if $(call is_chosen,host),$(addprefix $(HOST_SAMPLES)/,square.kgmp host raw))

$(HOST_SAMPLES)/%.c: docs/host.md docs/ioctls.md
	$(extract_sample)

$(HOST_SAMPLES)/square.kgmp: $(HOST_SAMPLES)/square.c $(TASK_DEPS)
	$(call kgmp_build,,$<)

$(HOST_SAMPLES)/host: $(HOST_SAMPLES)/host.c $(BUILD)/libkgmp.so
	$(call show,CC)$(CC) $(HOST_FLAGS) -o $@ $< -L$(BUILD) -lkgmp

$(HOST_SAMPLES)/raw: $(HOST_SAMPLES)/raw.c $(wildcard uapi/kgmp/*.h)
	$(call show,CC)$(CC) $(HOST_FLAGS) -o $@ $< -lbpf -pthread
