# SPDX-License-Identifier: MIT
#
# What "kgmp build" finds in lib/kgmp: the headers for tasks, and libtask.a, an
# archive of bitcode from which it takes only what a program reaches.

TASK_LIB := $(BUILD)/lib/kgmp
TASK_UPSTREAM := $(BUILD)/userlib/task/upstream
TASK_HEADER_DIRS := uapi userlib/task/include userlib/task/libc/include
TASK_HEADERS := $(wildcard $(TASK_HEADER_DIRS:=/*.h) $(TASK_HEADER_DIRS:=/*/*.h))
TASK_LIB_SOURCES := $(wildcard userlib/task/*/*.c)

# As tools/cc compiles a user's source. It optimises later, with the whole program in view.
TASK_TARGET_FLAGS := -target bpfel -mcpu=v4 -nostdlibinc -D__KGMP__
TASK_CFLAGS := $(TASK_TARGET_FLAGS) -O2 -g -ffp-contract=off -fno-jump-tables -fno-math-errno \
	-Xclang -disable-llvm-passes -emit-llvm
TASK_SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE $(WARNINGS) $(TASK_HEADER_DIRS:%=-I%) \
	-iquote userlib/task -isystem $(TASK_UPSTREAM)/include
TASK_TIDY_FLAGS := $(TASK_TARGET_FLAGS) $(TASK_SOURCE_FLAGS)

TASK_SOURCES += $(TASK_LIB_SOURCES)
TASK_DEPS += $(TASK_LIB)/libtask.a $(TASK_LIB)/include/.complete
TARGETS += $(TASK_LIB)/libtask.a $(TASK_LIB)/include/.complete

TASK_UPSTREAM_CHOICE := $(call choice,libc,$(MUSL_SOURCE):$(COMPILER_RT_SOURCE))
$(TASK_UPSTREAM_CHOICE):
	$(record_choice)

$(TASK_UPSTREAM)/.complete: $(addprefix userlib/task/libc/upstream/,prepare sources files.sh) \
		$(wildcard userlib/task/libc/upstream/port/*) $(TASK_UPSTREAM_CHOICE) $(LLVM_CHOICE)
	$(call show,LIBC)cache=$$($< $(CLANG) $(LLVM_AR) $(TASK_CFLAGS)) && \
		rm -rf $(@D) && cp -r "$$cache" $(@D)

$(TASK_LIB)/include/.complete: $(TASK_UPSTREAM)/.complete $(TASK_HEADERS)
	$(call show,COPY)rm -r $(@D) && cp -r $(TASK_UPSTREAM)/include $(TASK_UPSTREAM)/licenses $(TASK_LIB)
	$(Q)cp -r $(wildcard $(TASK_HEADER_DIRS:=/*)) $(@D) && touch $@

$(BUILD)/userlib/task/libc/%: private SRC_FLAGS += -isystem $(TASK_UPSTREAM)/internal
# Or the optimiser would turn memcpy into a call of memcpy.
$(BUILD)/userlib/task/libc/memory.bc: private SRC_FLAGS += -ffreestanding
$(BUILD)/userlib/task/libc/malloc.bc: private SRC_FLAGS += -ffreestanding -Os
# Every image carries the heap.
$(BUILD)/userlib/task/heap/%.bc: private SRC_FLAGS += -Os

# Stack traces name the library's files from the top of the tree, not by where it was built.
$(BUILD)/userlib/task/%.bc: userlib/task/%.c $(TASK_UPSTREAM)/.complete
	$(call show,TASKCC)$(CCACHE) $(CLANG) $(TASK_CFLAGS) $(TASK_SOURCE_FLAGS) $(SRC_FLAGS) \
		-fdebug-prefix-map="$$PWD"=. -MMD -MP -c -o $@ $<

$(TASK_LIB)/libtask.a: $(TASK_LIB_SOURCES:%.c=$(BUILD)/%.bc) $(TASK_UPSTREAM)/.complete
	$(call show,AR)cp $(TASK_UPSTREAM)/upstream.a $@ && $(LLVM_AR) qs $@ $(filter %.bc,$^)
