# SPDX-License-Identifier: MIT
#
# The linters. Each check of a file leaves a stamp beside the file's object, so
# that it runs again only after a change, and gets that directory's SRC_FLAGS.
# A check that has passed in any checkout is not repeated: see scripts/memo.

GOFMT ?= /usr/lib/go-1.19/bin/gofmt

ALL_FILES = $(shell find * .ci \( -path '$(BUILD)' -o -path third-party -o -name build -o -name fixtures \) -prune -o \
	-type f ! -name '*.mod.c' -print)
LINT_FILES := $(sort $(if $(FILES),$(shell find $(FILES) -name fixtures -prune -o -type f -print),$(ALL_FILES)))

C_FILES := $(filter %.c %.h,$(LINT_FILES))
SHELL_FILES := $(sort $(filter %.sh,$(LINT_FILES)) \
	$(shell awk '/^.!.*sh$$/ { print FILENAME } { nextfile }' $(LINT_FILES) /dev/null))
PYTHON_FILES := $(filter %.py,$(LINT_FILES))
GO_FILES := $(filter %.go,$(LINT_FILES))
KERNEL_DIRS := module/ $(dir $(wildcard examples/*/Kbuild selftests/*/Kbuild selftests/*/*/Kbuild))
KERNEL_FILES := $(filter $(addsuffix %,$(KERNEL_DIRS)),$(C_FILES))
MODULE_FILES := $(filter module/%,$(C_FILES))
USER_SOURCES := $(filter-out $(KERNEL_FILES),$(filter %.c,$(C_FILES)))

# The examples' objects are in examples/obj, since their programs are named as their directories.
stamps = $(patsubst %,$(BUILD)/%.$1,$(2:examples/%=examples/obj/%))
source_of = $(1:examples/obj/%=examples/%)

$(BUILD)/%.style: $$(call source_of,$$*) .clang-format scripts/checkpatch $(dir $(HARNESS))version
	$(call show,STYLE)scripts/memo -t clang-format-19 $^ -- \
		sh -c 'clang-format-19 --dry-run --Werror $< && scripts/checkpatch $<' && touch $@

# What other scripts source.
SHELL_LIBRARIES := $(wildcard scripts/*.sh selftests/vm/*.sh selftests/lib/*.sh selftests/*/lib/*.sh \
	userlib/task/libc/upstream/*.sh)

$(BUILD)/%.shellcheck: $$(call source_of,$$*) .shellcheckrc $(SHELL_LIBRARIES) \
		$$(wildcard $$(dir $$(call source_of,$$*))*.bash)
	$(call show,SHELL)scripts/memo -t shellcheck $^ -- shellcheck $< && touch $@

TIDY_SETTINGS := $(wildcard .clang-tidy */.clang-tidy */*/.clang-tidy)
is_task = $(filter $1,$(TASK_SOURCES))
tidy_flags = $(if $(call is_task,$<),$(TASK_TIDY_FLAGS) $(SRC_FLAGS),$(HOST_FLAGS))

# Building a source first makes any generated header that it includes.
$(BUILD)/%.c.tidy: $$(call source_of,$$*.c) $(TIDY_SETTINGS) | $(HARNESS) \
		$$(if $$(call is_task,$$(call source_of,$$*.c)),$(TASK_DEPS),$(BUILD)/$$*.o)
	$(call show,TIDY)scripts/memo -t clang-tidy-19 -o $@.d $< $(TIDY_SETTINGS) scripts/tidy -- \
		scripts/tidy $(CLANG) $@ $< $(tidy_flags) && touch $@

.PHONY: lint lint-layers lint-module lint-python lint-go format

lint: ## Run the linters, on all files or on FILES="file or directory..."
lint: $(call stamps,style,$(C_FILES))
lint: $(call stamps,shellcheck,$(SHELL_FILES)) $(call stamps,tidy,$(USER_SOURCES))
lint: $(if $(MODULE_FILES),lint-layers) $(if $(KERNEL_FILES),lint-module)
lint: $(if $(PYTHON_FILES),lint-python) $(if $(GO_FILES),lint-go)

# Each directory is one program.
lint-python:
	$(Q)scripts/memo -t flake8 $(PYTHON_FILES) -- flake8 --max-line-length 120 $(PYTHON_FILES)
	$(Q)$(foreach dir,$(sort $(dir $(PYTHON_FILES))),scripts/memo -t mypy $(wildcard $(dir)*.py) -- \
		mypy --strict --cache-dir $(BUILD)/mypy $(dir) &&) true

lint-go:
	$(Q)difference=$$($(GOFMT) -d $(GO_FILES)) && echo "$$difference" && test -z "$$difference"

lint-layers:
	$(Q)scripts/check-layers $(MODULE_FILES)

# On the debug kernel, since only there are the KUnit suites compiled. sparse cannot
# see the unlock in guard(), so the balance of locks is left to lockdep.
lint-module:
	$(Q)kernel=$$(selftests/vm/kernel debug) && scripts/build-module lint "$$kernel/build" \
		W=1 KCFLAGS=-Werror C=1 CF='-Wsparse-error -Wno-context'

format: ## Format the C, of all files or of FILES
	$(Q)$(if $(C_FILES),clang-format-19 -i $(C_FILES))
