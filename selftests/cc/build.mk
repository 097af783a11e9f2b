# SPDX-License-Identifier: GPL-2.0-only
#
# The compiler's tests run images that are built here, as compiling in the guest is slow.
# Each program is built several ways: X.kgmp, X.check.kgmp, X.stress.kgmp and X.shards.kgmp.

CC_TESTS := $(BUILD)/selftests/cc
CC_STRESS := --preempt-always --first-stack=256
CC_SHARDS := --shard-size=600
cc_build = $(call kgmp_build,-w $(CC_TEST_FLAGS) $1,$<)
cc_ways = $(foreach way,.expected .kgmp .check.kgmp .stress.kgmp .shards.kgmp,$(1:=$(way)))

CC_NATIVE := $(patsubst selftests/cc/fixtures/%.c,$(CC_TESTS)/%,$(wildcard selftests/cc/fixtures/native/*.c))

$(CC_TESTS)/native/%.c: selftests/cc/fixtures/native/%.c
	$(call show,COPY)cp $< $@
$(CC_TESTS)/large/%.c: selftests/cc/generate/large
	$(call show,GEN)$< $* >$@
$(CC_TESTS)/%.expected: $(CC_TESTS)/%.c
	$(call show,NATIVE)scripts/memo -t $(CLANG) -o $(@:.expected=) $< -- \
		$(CLANG) -w -O2 -ffp-contract=off $< -lm -latomic -o $(@:.expected=) && $(@:.expected=) >$@

$(CC_TESTS)/csmith/%.c $(CC_TESTS)/csmith/%.expected: selftests/cc/generate/csmith
	$(call show,CSMITH)scripts/memo -t csmith -t $(CLANG) -o $(@D)/$*.c -o $(@D)/$*.expected $< -- \
		$< $* $(@D)/$* $(CLANG)

$(CC_TESTS)/csmith/%: private CC_TEST_FLAGS := -I/usr/include/csmith -include selftests/cc/fixtures/checksum.h

$(CC_TESTS)/%.check.kgmp: $(CC_TESTS)/%.c $$(TASK_DEPS)
	$(call cc_build,--check)
$(CC_TESTS)/%.stress.kgmp: $(CC_TESTS)/%.c $$(TASK_DEPS)
	$(call cc_build,$(CC_STRESS))
$(CC_TESTS)/%.shards.kgmp: $(CC_TESTS)/%.c $$(TASK_DEPS)
	$(call cc_build,$(CC_SHARDS))
$(CC_TESTS)/%.shards-stress.kgmp: $(CC_TESTS)/%.c $$(TASK_DEPS)
	$(call cc_build,$(CC_SHARDS) $(CC_STRESS))
$(CC_TESTS)/%.kgmp: $(CC_TESTS)/%.c $$(TASK_DEPS)
	$(call cc_build)
.PRECIOUS: $(CC_TESTS)/native/%.c $(CC_TESTS)/large/%.c $(CC_TESTS)/csmith/%.c

$(CC_TESTS)/fixtures/faults.kgmp: selftests/cc/fixtures/faults.c $$(TASK_DEPS)
	$(call cc_build,--check)
$(CC_TESTS)/fixtures/faults.shards.kgmp: selftests/cc/fixtures/faults.c $$(TASK_DEPS)
	$(call cc_build,--check --shard-size=1)
$(CC_TESTS)/fixtures/crossings.kgmp: selftests/cc/fixtures/crossings.c $$(TASK_DEPS)
	$(call cc_build,--shard-size=1)
$(CC_TESTS)/large/whole.kgmp: $(CC_TESTS)/large/310.c $$(TASK_DEPS)
	$(call cc_build,--shard-size=200000)
CC_IMAGES := $(addprefix $(CC_TESTS)/,fixtures/faults.kgmp fixtures/faults.shards.kgmp \
	fixtures/crossings.kgmp large/310.kgmp large/310.expected large/whole.kgmp)

$(CC_TESTS)/small_tls.kgmp.h: selftests/cc/fixtures/embedded.c $$(TASK_DEPS)
	$(call cc_build,--embed=small_tls -DTLS_CELLS=2 $(CC_STRESS))
$(CC_TESTS)/sharded.kgmp.h: selftests/cc/fixtures/embedded.c $$(TASK_DEPS)
	$(call cc_build,--embed=sharded -DTLS_CELLS=2 $(CC_SHARDS))
$(CC_TESTS)/large_tls.kgmp.h: selftests/cc/fixtures/embedded.c $$(TASK_DEPS)
	$(call cc_build,--embed=large_tls -DTLS_CELLS=5000)
$(CC_TESTS)/exact_stacks.kgmp.h: selftests/cc/fixtures/first_stacks.c $$(TASK_DEPS)
	$(call cc_build,--embed=exact_stacks)
$(CC_TESTS)/fixed_stacks.kgmp.h: selftests/cc/fixtures/first_stacks.c $$(TASK_DEPS)
	$(call cc_build,--embed=fixed_stacks --first-stack=512)
$(CC_TESTS)/%: private SRC_FLAGS += -Itools/cc -Iuserlib/host -isystem $(CC_TESTS)
$(CC_TESTS)/embedded.o: $(CC_TESTS)/small_tls.kgmp.h $(CC_TESTS)/large_tls.kgmp.h
$(CC_TESTS)/first_stacks.o: $(CC_TESTS)/exact_stacks.kgmp.h $(CC_TESTS)/fixed_stacks.kgmp.h
$(CC_TESTS)/image.o: $(CC_TESTS)/small_tls.kgmp.h $(CC_TESTS)/sharded.kgmp.h
$(CC_TESTS)/image: $(call objects,selftests/cc/fuzz/exercise.c userlib/host/image.c userlib/host/unwind.c)

FIRST := 1
COUNT := 20
csmith_files = $(foreach image,$(shell selftests/cc/generate/csmith-ways $1 $2), \
	$(addprefix $(CC_TESTS)/csmith/,$(basename $(image)).expected $(image).kgmp))

# They take a minute to build, which a run of other areas' tests need not wait for.
ifneq ($(call is_chosen,cc),)
TEST_TARGETS += $(CC_IMAGES) $(call cc_ways,$(CC_NATIVE)) $(call csmith_files,1,20)
endif

.PHONY: csmith bench-load fuzz-image fuzz-lowering

csmith: ## Compare COUNT random programs with native builds [FIRST=1]
csmith: $(BUILD)/kgmp $$(call csmith_files,$$(FIRST),$$(COUNT))
	$(Q)selftests/vm/run --cpus 1 --timeout 0 --silence 600 -- selftests/cc/csmith.sh $(FIRST) $(COUNT)

$(CC_TESTS)/empty.kgmp: $$(TASK_DEPS)
	$(call show,KGMP)$(BUILD)/kgmp-cc build /dev/null -o $@

CC_LOADS := $(addprefix $(CC_TESTS)/,empty.kgmp large/50.kgmp large/330.kgmp large/3300.kgmp)
bench-load: ## Measure load times; VM=--icount counts instructions
bench-load: $(BUILD)/kgmp $(CC_TESTS)/helpers/load_time $(CC_LOADS)
	$(Q)selftests/vm/run $(VM) -- selftests/cc/measure $(CC_LOADS)

$(CC_TESTS)/fuzz-image: $(addprefix selftests/cc/fuzz/,image.c exercise.c) $(addprefix userlib/host/,image.c unwind.c)
$(CC_TESTS)/fuzz-lowering: selftests/cc/fuzz/lowering.c tools/cc/support.c \
	$(filter-out %/object.c,$(wildcard tools/cc/bpf/*.c))
$(CC_TESTS)/fuzz-image $(CC_TESTS)/fuzz-lowering:
	$(call show,CC)$(CLANG) $(HOST_FLAGS) -O1 -g -fsanitize=fuzzer,address,undefined \
		-fno-sanitize=pointer-overflow -fno-sanitize-recover=all $^ -o $@

# The compiler frees little, so its fuzzer goes on in a new process now and then.
SECONDS := 60
fuzz-image: $(CC_TESTS)/empty.kgmp $(CC_TESTS)/fixtures/faults.shards.kgmp ## Run libFuzzer for SECONDS on the code that reads images
fuzz-lowering: ## The same on the lowering passes
fuzz-lowering: private FUZZ_FLAGS := -fork=1 -detect_leaks=0
fuzz-image fuzz-lowering: %: $(CC_TESTS)/%
	$(Q)mkdir -p $<.corpus && for seed in $(filter %.kgmp,$^); do cp $$seed $<.corpus; done
	$(Q)$(if $(FUZZ_FLAGS),ASAN_OPTIONS=detect_leaks=0) $< $(FUZZ_FLAGS) -max_total_time=$(SECONDS) \
		-artifact_prefix=$<- $<.corpus
