# SPDX-License-Identifier: GPL-2.0-only

CHECK_TESTS := $(BUILD)/selftests/check
ifneq ($(call is_chosen,check),)
TEST_TARGETS += $(addprefix $(CHECK_TESTS)/,heap.kgmp heap.native pages.kgmp sound.kgmp)
endif

$(CHECK_TESTS)/pages.kgmp: selftests/check/fixtures/pages.c $$(TASK_DEPS)
	$(call kgmp_build,--check,$<)
$(CHECK_TESTS)/%.kgmp: selftests/check/fixtures/%.c $$(TASK_DEPS)
	$(call kgmp_build,--check=heap -w,$<)
$(CHECK_TESTS)/heap.native: selftests/check/fixtures/heap.c $$(TASK_DEPS)
	$(call kgmp_build,--native --check=heap -w,$<)
