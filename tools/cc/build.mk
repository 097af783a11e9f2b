# SPDX-License-Identifier: MIT

LLVM_CONFIG ?= llvm-config-19

CC_SOURCES := $(wildcard tools/cc/*.c tools/cc/*/*.c)
CC_FLAGS = -Itools/cc -Iuserlib/host -Iuserlib/task -isystem $(shell $(LLVM_CONFIG) --includedir) \
	-DKGMP_CLANG='"$(CLANG)"'
CC_LDLIBS = $(shell $(LLVM_CONFIG) --ldflags --libs) -lelf

$(BUILD)/tools/cc/%: private SRC_FLAGS += $(CC_FLAGS)
$(BUILD)/kgmp-cc: private LDLIBS += $(CC_LDLIBS)
$(BUILD)/kgmp-cc: $(call objects,$(CC_SOURCES) userlib/host/image.c)
	$(link)

TARGETS += $(BUILD)/kgmp-cc
TASK_DEPS += $(BUILD)/kgmp-cc

# The task library holds all of these, so their archives are empty. Build systems look for them.
CC_EMPTY_LIBRARIES := $(patsubst %,$(BUILD)/lib/kgmp/lib/lib%.a,atomic c dl m pthread rt util)

$(CC_EMPTY_LIBRARIES):
	$(call show,AR)echo '!<arch>' >$@
$(BUILD)/lib/kgmp/toolchain.cmake: tools/cc/driver/toolchain.cmake
	$(call show,COPY)cp $< $@

TARGETS += $(BUILD)/lib/kgmp/toolchain.cmake
$(BUILD)/kgmp-cc: | $(CC_EMPTY_LIBRARIES)
