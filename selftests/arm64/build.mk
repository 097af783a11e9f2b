# SPDX-License-Identifier: GPL-2.0-only

$(BUILD)/selftests/arm64/%: private SRC_FLAGS += -Iuserlib/host
$(BUILD)/selftests/arm64/rewriting: $(call objects,userlib/host/arm64_code.c)
$(BUILD)/selftests/arm64/tasks/alike.kgmp: private TASK_FLAGS += -D_GNU_SOURCE
