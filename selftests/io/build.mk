# SPDX-License-Identifier: GPL-2.0-only

FORWARD_CASES := $(BUILD)/selftests/io/tasks/forward
TEST_TARGETS += $(if $(call is_chosen,io),$(FORWARD_CASES).native)

$(FORWARD_CASES).kgmp $(FORWARD_CASES).native: selftests/lib/case.h selftests/lib/check.h \
	selftests/io/tasks/common.h
$(FORWARD_CASES).native: private TASK_FLAGS += -D_GNU_SOURCE -include selftests/sync/tasks/native_main.h
