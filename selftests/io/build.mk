# SPDX-License-Identifier: GPL-2.0-only

FORWARD_CASES := $(BUILD)/selftests/io/tasks/forward
TEST_TARGETS += $(if $(call is_chosen,io),$(FORWARD_CASES).native)

$(FORWARD_CASES).kgmp $(FORWARD_CASES).native: selftests/lib/case.h selftests/lib/check.h \
	selftests/io/tasks/common.h
$(FORWARD_CASES).native: private TASK_FLAGS += -D_GNU_SOURCE -include selftests/sync/tasks/native_main.h

LIKE_LINUX := $(BUILD)/selftests/io/tasks/like_linux
TEST_TARGETS += $(LIKE_LINUX).native $(LIKE_LINUX).plain

$(LIKE_LINUX).plain: selftests/io/tasks/like_linux.c
	$(call show,CC)$(CC) -DPLAIN_PROCESS -pthread -o $@ $<

CUT_SHORT := $(BUILD)/selftests/io/tasks/cut_short
TEST_TARGETS += $(CUT_SHORT).native

$(CUT_SHORT).kgmp $(CUT_SHORT).native: selftests/lib/check.h selftests/io/tasks/common.h

$(CUT_SHORT).native $(patsubst %,$(BUILD)/selftests/io/tasks/%.kgmp,cut_short messages waits): \
	private TASK_FLAGS += -D_GNU_SOURCE
