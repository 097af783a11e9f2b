# SPDX-License-Identifier: MIT

CC_SOURCES := $(wildcard tools/cc/*.c tools/cc/*/*.c)
CC_FLAGS = -Itools/cc -Iuserlib/host -Iuserlib/task -isystem $(shell $(LLVM_CONFIG) --includedir) \
	-DKGMP_CLANG='"$(CLANG)"'
# An LLVM that is no part of the system may be static, or where the dynamic linker does not look.
CC_LDLIBS = $(shell $(LLVM_CONFIG) --ldflags --libs --system-libs) -lelf \
	$(if $(filter static,$(shell $(LLVM_CONFIG) --shared-mode)),-lstdc++) \
	$(addprefix -Xlinker -rpath=,$(filter-out /usr/lib% /lib%,$(shell $(LLVM_CONFIG) --libdir)))

$(BUILD)/tools/cc/%: private SRC_FLAGS += $(CC_FLAGS)
$(call objects,$(CC_SOURCES)): $(LLVM_CHOICE)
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
