# SPDX-License-Identifier: MIT
#
# What "kgmp build --native" finds in lib/kgmp/native. It compiles these sources
# with each program, so that they have the program's sanitizers.

NATIVE_LIB := $(BUILD)/lib/kgmp/native
NATIVE_SOURCES := $(wildcard userlib/native/*.[ch] userlib/host/bind.[ch]) userlib/host/hostcall/dial.h
# The parts of the task library that need nothing but traps.
NATIVE_SHARED := $(addprefix userlib/task/host/,call.h address.h address.c dial.c exports.c \
		forward.h forward.c listen.c splice.c) userlib/task/sched/spawn_wide.c \
	$(filter-out %/chan.c %/ring.c %/ring.h,$(wildcard userlib/task/sync/*.[ch]))
NATIVE_HEADERS := $(wildcard $(addsuffix /kgmp/*.h,uapi userlib/task/include userlib/host/include))

TASK_DEPS += $(NATIVE_LIB)/link.args
TARGETS += $(NATIVE_LIB)/link.args

$(BUILD)/userlib/native/%: private CC := $(if $(CROSS_FROM),$(CC),$(CLANG))
$(BUILD)/userlib/native/%: private SRC_FLAGS += -Iuserlib/task/include -Iuserlib/host/include \
	-iquote userlib/host -iquote userlib/host/hostcall
$(BUILD)/userlib/native/host.%: private SRC_FLAGS += -Wno-unused-parameter

# TLS is built ahead, so that no program needs OpenSSL's headers. It is one object, with only the
# API's names and the hooks global. Its relay thread must not become a task.
NATIVE_TLS := $(BUILD)/userlib/native/tls
$(NATIVE_TLS)/%: private SRC_FLAGS += -fPIC
$(call objects,$(wildcard userlib/native/tls/*.c)): $(LLVM_CHOICE)
$(NATIVE_TLS)/task.o: userlib/task/host/tls.c $(LLVM_CHOICE)
	$(compile)
$(NATIVE_TLS)/libtls.a: $(NATIVE_TLS)/task.o \
		$(call objects,$(wildcard userlib/native/tls/*.c userlib/host/tls/*.c))
	$(call show,AR)$(LD) -r -o $(@:.a=.o) $^ && $(OBJCOPY) --localize-hidden \
		--redefine-sym pthread_create=__real_pthread_create $(@:.a=.o) && $(AR) rcsD $@ $(@:.a=.o)

$(NATIVE_LIB)/link.args: $(NATIVE_TLS)/libtls.a $(NATIVE_SOURCES) $(NATIVE_SHARED) $(NATIVE_HEADERS)
	$(call show,COPY)rm -r $(@D) && mkdir -p $(@D)/include/kgmp $(@D)/shared
	$(Q)cp $(NATIVE_SOURCES) $(NATIVE_TLS)/libtls.a $(@D)
	$(Q)cp $(NATIVE_SHARED) $(@D)/shared
	$(Q)cp $(NATIVE_HEADERS) $(@D)/include/kgmp
	$(Q)sed -n 's/^[a-z].* __wrap_\([^(]*\).*/-Wl,--wrap=\1/p' $(filter %.c,$(NATIVE_SOURCES)) >$@
