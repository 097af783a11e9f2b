# SPDX-License-Identifier: GPL-2.0-only
#
# The C samples of the README and the tutorial. Each starts with a comment that names its file.

MANUAL_PAGES := README.md docs/tutorial.md
MANUAL_SAMPLES := $(BUILD)/selftests/manual/samples
TEST_TARGETS += $(if $(call is_chosen,manual),$(patsubst %.c,$(MANUAL_SAMPLES)/%.kgmp, \
	$(shell sed -n 's,^/\* \(.*\.c\) \*/$$,\1,p' $(MANUAL_PAGES))))

.PRECIOUS: $(MANUAL_SAMPLES)/%.c
$(MANUAL_SAMPLES)/%.c: $(MANUAL_PAGES)
	$(extract_sample)

$(MANUAL_SAMPLES)/%.kgmp: $(MANUAL_SAMPLES)/%.c $(TASK_DEPS)
	$(call kgmp_build,--check -Wall -Werror,$<)
