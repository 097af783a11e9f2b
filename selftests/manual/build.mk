# SPDX-License-Identifier: GPL-2.0-only
#
# The C samples of the manual. A whole program starts with a comment that names its file. A fragment
# is included by one of the fixtures. The areas host, imports and tls build their pages' first samples.

MANUAL_PAGES := README.md docs/tutorial.md docs/tasks.md
MANUAL_SAMPLES := $(BUILD)/selftests/manual/samples
ifneq ($(call is_chosen,manual),)
TEST_TARGETS += $(addprefix $(MANUAL_SAMPLES)/,fragments.kgmp fragments_host fetch_tls.kgmp \
	$(shell sed -n 's,^/\* \(.*\)\.c \*/$$,\1.kgmp,p' $(MANUAL_PAGES))) $(MAN_PAGES)
endif

.PRECIOUS: $(MANUAL_SAMPLES)/%.c
$(MANUAL_SAMPLES)/%.c: $(MANUAL_PAGES) docs/tls.md
	$(extract_sample)

$(MANUAL_SAMPLES)/%.inc: selftests/manual/sample docs/tasks.md docs/memory.md docs/imports.md
	$(call show,SAMPLE)$< $(@F) >$@

$(MANUAL_SAMPLES)/%.kgmp: $(MANUAL_SAMPLES)/%.c $(TASK_DEPS)
	$(call kgmp_build,--check -Wall -Werror,$<)

$(MANUAL_SAMPLES)/fragments.kgmp: selftests/manual/fixtures/fragments.c $(TASK_DEPS) \
		$(patsubst %,$(MANUAL_SAMPLES)/%.inc,scope select deadline forward stats)
	$(call kgmp_build,--check -Wall -Werror -I$(MANUAL_SAMPLES),$<)

$(MANUAL_SAMPLES)/fragments_host: selftests/manual/fixtures/fragments_host.c \
		$(MANUAL_SAMPLES)/imports.inc $(BUILD)/libkgmp.so
	$(call show,CC)$(CC) $(HOST_FLAGS) -I$(@D) -o $@ $< -L$(BUILD) -lkgmp
