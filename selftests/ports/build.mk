# SPDX-License-Identifier: GPL-2.0-only
#
# The programs that must print as tasks what they print as a plain Linux process.

PORTS_PROCESSES := $(addprefix $(BUILD)/selftests/ports/tasks/,threads record_locks system)

$(PORTS_PROCESSES): $(BUILD)/%: %.c selftests/ports/tasks/show.h
	$(call show,CC)$(CC) -std=gnu11 $(WARNINGS) $(CFLAGS) -pthread $< -o $@

# What kgmp defines for a task program, and clang-tidy must be told.
$(BUILD)/selftests/ports/tasks/%.tidy: private SRC_FLAGS += -D_Thread_local= -D__unix__ -D__linux__

TEST_TARGETS += $(if $(call is_chosen,ports),$(PORTS_PROCESSES) $(BUILD)/selftests/bench/programs/client)
