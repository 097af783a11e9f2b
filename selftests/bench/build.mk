# SPDX-License-Identifier: GPL-2.0-only
#
# The benchmark: see docs/performance.md.

BENCH := $(BUILD)/selftests/bench
BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard selftests/bench/programs/*.c))
BENCH_TASKS := $(wildcard selftests/bench/tasks/*.c)
BENCH_TARGETS := $(BENCH_PROGRAMS) $(BENCH_TASKS:%.c=$(BUILD)/%.kgmp)
BENCH_CODE := $(addprefix $(BENCH)/tasks/,calls code imports png)

TASK_SOURCES += $(BENCH_TASKS)
TEST_TARGETS += $(if $(call is_chosen,bench),$(BENCH_TARGETS))

$(BENCH)/%: private SRC_FLAGS += -Iselftests/bench/lib -isystem $(BENCH)/packaged
$(BENCH)/%: private TASK_FLAGS += -Iselftests/bench/lib -isystem $(BENCH)/packaged
$(BENCH_PROGRAMS): private LDLIBS += $(LIBKGMP_LDLIBS) -pthread
$(BENCH)/programs/uring_%: private LDLIBS += -luring
$(BENCH)/programs/https: private LDLIBS += -lssl -lcrypto
$(BENCH_PROGRAMS): %: %.o $(call objects,$(wildcard selftests/bench/lib/*.c)) $(BUILD)/libkgmp.a
	$(link)

$(BENCH_TASKS:%.c=$(BUILD)/%.kgmp): $(wildcard selftests/bench/lib/*.h)

# In a directory of their own: tasks must not see the rest of /usr/include.
$(BENCH)/packaged:
	$(call show,LINK)mkdir $@ && ln -s $(addprefix /usr/include/,stb/stb_image.h jsmn.h xxhash.h) $@
$(foreach ending,.kgmp .o .c.tidy,$(BENCH_CODE:=$(ending))): | $(BENCH)/packaged

$(BENCH_CODE:=.o): private CC := $(CLANG)
$(BENCH_CODE:=.o): private override CFLAGS := -O2 -fPIE -fno-vectorize -fno-slp-vectorize
$(BENCH)/programs/native: private LDFLAGS += -rdynamic
$(BENCH)/programs/native: private LDLIBS += -lz
$(BENCH)/programs/native: $(BENCH_CODE:=.o)

# Other people's programs, each built natively and as tasks. Their sources are downloaded.
BENCH_PORTS := $(addprefix $(BENCH)/peers/,civetweb cjson mbedtls zlib)
BENCH_PORT_DEPS := selftests/ports/lib/build-port $(wildcard selftests/ports/fixtures/speed/*)

$(BENCH_PORTS): $(BENCH_PORT_DEPS)
	$(call show,CC)$< $(@F) $@ $(CLANG)
$(BENCH_PORTS:=.kgmp): $(BENCH_PORT_DEPS) $$(TASK_DEPS)
	$(call show,KGMP)$< $(basename $(@F)) $@ $(BUILD)/kgmp-cc cc

.PHONY: bench bench-page bench-ports bench-programs

bench-ports: $(BENCH_PORTS) $(BENCH_PORTS:=.kgmp)

bench-programs: $$(TARGETS) $(BENCH_TARGETS)

bench: ## Compare kgmp with its peers [MODE=wall,icount,...] [CASES="a b"] [RUNS=5] [SHRINK=10]
	$(Q)selftests/bench/run $(if $(MODE),--mode $(MODE)) $(if $(RUNS),--runs $(RUNS)) \
		$(if $(SHRINK),--shrink $(SHRINK)) $(CASES)

bench-page: ## Put the latest results of "make bench" into docs/performance.md
	$(Q)/usr/bin/python3 -B selftests/bench/driver page docs/performance.md $(BUILD)/bench
