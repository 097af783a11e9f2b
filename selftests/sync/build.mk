# SPDX-License-Identifier: GPL-2.0-only

SYNC_NATIVE := $(patsubst %,$(BUILD)/selftests/sync/tasks/%.native,scopes values)
# A cross build has no sanitizers.
TEST_TARGETS += $(if $(CROSS_FROM),,$(if $(call is_chosen,sync),$(SYNC_NATIVE)))

$(SYNC_NATIVE): selftests/lib/case.h selftests/lib/check.h
$(SYNC_NATIVE): private TASK_FLAGS += -fsanitize=thread -include selftests/sync/tasks/native_main.h
