# SPDX-License-Identifier: GPL-2.0-only

IMPORT_TESTS := $(BUILD)/selftests/imports
ifneq ($(call is_chosen,imports),)
TEST_TARGETS += $(addprefix $(IMPORT_TESTS)/,checksum.kgmp checksum.native host.native)
endif

$(IMPORT_TESTS)/tasks/calls.kgmp: selftests/lib/case.h selftests/lib/check.h

$(IMPORT_TESTS)/checksum.c: docs/imports.md
	$(extract_sample)
$(IMPORT_TESTS)/checksum.kgmp: $(IMPORT_TESTS)/checksum.c $$(TASK_DEPS)
	$(call kgmp_build,--check -Wall -Wextra -Wgcc-compat -Werror,$<)
$(IMPORT_TESTS)/checksum.native: $(IMPORT_TESTS)/checksum.c $$(TASK_DEPS)
	$(call kgmp_build,--native --library libz.so.1 --library libm.so.6,$<)

$(IMPORT_TESTS)/host.native: $(addprefix selftests/imports/,fixtures/native_host.c lib/offered.c \
		lib/offered.h tasks/calls.c) selftests/lib/case.h selftests/lib/check.h $$(TASK_DEPS)
	$(call kgmp_build,--native -DNATIVE_CASES,$(filter %.c,$^))
