# SPDX-License-Identifier: GPL-2.0-only

ccflags-y += -I$(src)/module -I$(src)/module/include -I$(src)/uapi

obj-m += kgmp.o

# Each directory includes only from those before it: see docs/architecture.md.
directories := sched sync io runtime trap dev debug
sources := $(sort $(wildcard $(directories:%=$(src)/module/%/*.c)))
kgmp-y := module/main.o $(sources:$(src)/%.c=%.o)

# KUnit itself may be built in, but its suites are always a module.
obj-$(if $(CONFIG_KUNIT),m) += kgmp_test.o

kgmp_test-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/module/tests/*.c)))
