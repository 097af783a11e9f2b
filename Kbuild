# SPDX-License-Identifier: GPL-2.0-only

ccflags-y += -I$(src)/module -I$(src)/module/include -I$(src)/uapi

# Outside the kernel's tree nothing reads Kconfig. The suites are then a module even if KUnit
# itself is built in.
ifdef KBUILD_EXTMOD
CONFIG_KGMP := m
CONFIG_KGMP_KUNIT_TEST := $(if $(CONFIG_KUNIT),m)
endif

obj-$(CONFIG_KGMP) += kgmp.o

# Each directory includes only from those before it: see docs/architecture.md.
directories := sched sync io runtime trap dev debug
sources := $(sort $(wildcard $(directories:%=$(src)/module/%/*.c)))
kgmp-y := module/main.o $(sources:$(src)/%.c=%.o)

obj-$(CONFIG_KGMP_KUNIT_TEST) += kgmp_test.o

kgmp_test-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/module/tests/*.c)))
