# SPDX-License-Identifier: GPL-2.0-only
#
# Builds the tests of every area from the names of its files: see docs/testing.md.

TEST_AREAS := $(filter-out %/lib/ %/vm/ %/runner/ %/bench/,$(wildcard selftests/*/))
in_areas = $(wildcard $(addsuffix $1,$(TEST_AREAS)))

TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(call in_areas,*.c) $(call in_areas,helpers/*.c))
TEST_TASKS := $(call in_areas,tasks/*.c)
HARNESS := $(BUILD)/kselftest/kselftest_harness.h

# Whether tests of the area $1 are to run. If not, what only they need may be left unbuilt.
is_chosen = $(filter $1 $1/%,$(patsubst selftests/%,%,$(or $(T),$1)))

CHOSEN_AREAS := $(foreach area,$(TEST_AREAS:selftests/%/=%),$(if $(call is_chosen,$(area)),$(area)))
TEST_TARGETS += $(filter $(foreach area,$(CHOSEN_AREAS),$(BUILD)/selftests/$(area)/%),$(TEST_PROGRAMS) \
	$(TEST_TASKS:%.c=$(BUILD)/%.kgmp))
# These two areas borrow a program from another.
TEST_TARGETS += $(if $(call is_chosen,cli),$(BUILD)/selftests/host/tasks/jobs.kgmp)
TEST_TARGETS += $(if $(call is_chosen,service),$(BUILD)/selftests/observe/tasks/work.kgmp)
TASK_SOURCES += $(TEST_TASKS)
$(TEST_TASKS:%.c=$(BUILD)/%.kgmp): $(addprefix selftests/lib/,case.h check.h page_jobs.h)

$(HARNESS) $(dir $(HARNESS))version &:
	$(call show,COPY)source=$$(selftests/vm/kernel source) && cp "$$source/.version" $(@D)/version && \
		cp "$$source"/tools/testing/selftests/kselftest.h \
		   "$$source"/tools/testing/selftests/kselftest_harness.h $(@D)

$(BUILD)/selftests/%: private SRC_FLAGS += -Iselftests/lib -Iuserlib/host/include -isystem $(dir $(HARNESS))
$(call objects,$(wildcard selftests/lib/*.c) $(call in_areas,lib/*.c)) $(TEST_PROGRAMS:=.o): | $(HARNESS)

# From the manual's pages in $^, the sample that starts with a comment naming the target.
extract_sample = $(call show,SAMPLE)sed -n '\,^/\* $(@F) \*/$$,,/^```/p' $^ | sed '$$d' >$@

area_of = $(word 2,$(subst /, ,$1))
$(TEST_PROGRAMS): private LDLIBS += $(LIBKGMP_LDLIBS) -pthread -lm
$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/%.o \
		$$(call objects,$$(wildcard selftests/lib/*.c selftests/$$(call area_of,$$*)/lib/*.c)) \
		$(filter %/libkgmp.a,$(TARGETS))
	$(link)

.PHONY: selftests
selftests: $(TARGETS) $$(TEST_TARGETS) ## Build the tests without running them
