# SPDX-License-Identifier: MIT
#
# examples/NAME/NAME.c is a task program. With any other C files beside it, it
# becomes $(BUILD)/examples/NAME.kgmp. But host.c is a host program, which becomes
# $(BUILD)/examples/NAME and holds the image as the array NAME_image.
# A directory with a Kbuild is a kernel module, and not built here.

EXAMPLE_DIRS := $(filter-out $(dir $(wildcard examples/*/Kbuild)),$(wildcard examples/*/))
EXAMPLES := $(foreach name,$(EXAMPLE_DIRS:examples/%/=%),$(if $(wildcard examples/$(name)/$(name).c),$(name)))
EXAMPLE_IMAGES := $(EXAMPLES:%=$(BUILD)/examples/%.kgmp)
EXAMPLE_HOSTS := $(patsubst %/host.c,$(BUILD)/%,$(wildcard examples/*/host.c))
example_tasks = $(filter-out %/host.c,$(wildcard examples/$1/*.c))

TARGETS += $(EXAMPLE_IMAGES) $(EXAMPLE_HOSTS)
TASK_SOURCES += $(foreach name,$(EXAMPLES),$(call example_tasks,$(name)))

$(EXAMPLE_IMAGES): $(BUILD)/examples/%.kgmp: $$(wildcard examples/$$*/*.[ch]) $(TASK_DEPS)
	$(call kgmp_build,,$(call example_tasks,$*))

.PRECIOUS: $(BUILD)/examples/obj/%/image.h
$(BUILD)/examples/obj/%/image.h: $$(wildcard examples/$$*/*.[ch]) $(TASK_DEPS)
	$(call kgmp_build,--embed=$*_image,$(call example_tasks,$*))

$(BUILD)/examples/obj/%: private SRC_FLAGS += -Iuserlib/host/include -isystem $(@D)
$(BUILD)/examples/obj/%/host.o: examples/%/host.c $(BUILD)/examples/obj/%/image.h
	$(compile)

$(EXAMPLE_HOSTS): private LDLIBS += $(LIBKGMP_LDLIBS)
$(EXAMPLE_HOSTS): $(BUILD)/examples/%: $(BUILD)/examples/obj/%/host.o $(BUILD)/libkgmp.a
	$(link)
