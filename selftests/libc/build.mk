# SPDX-License-Identifier: GPL-2.0-only
#
# Each task program is also built natively, for the results that it must equal.

LIBC_TESTS := $(BUILD)/selftests/libc
LIBC_NATIVE := $(patsubst %.c,$(BUILD)/%.native,$(wildcard selftests/libc/tasks/*.c))
# In a directory of their own: the rest of /usr/include is the system's C library.
LIBC_PACKAGED := $(addprefix /usr/include/,stb/stb_image.h jsmn.h uthash.h xxhash.h)
LIBC_TEST_FLAGS := -D_GNU_SOURCE -isystem $(LIBC_TESTS)/packaged

TEST_TARGETS += $(if $(call is_chosen,libc),$(LIBC_NATIVE))

$(LIBC_TESTS)/tasks/%: private TASK_FLAGS += $(LIBC_TEST_FLAGS)
$(LIBC_TESTS)/tasks/%: private SRC_FLAGS += -DSTBI_NO_THREAD_LOCALS -isystem $(LIBC_TESTS)/packaged

$(LIBC_TESTS)/packaged:
	$(call show,LINK)mkdir $@ && ln -s $(LIBC_PACKAGED) $@

$(foreach name,images documents,$(addprefix $(LIBC_TESTS)/tasks/$(name),.kgmp .native .c.tidy)): \
	| $(LIBC_TESTS)/packaged

$(BUILD)/%.native: %.c $$(wildcard $$(dir $$*)*.h) $$(TASK_DEPS)
	$(call kgmp_build,--native -O1 $(TASK_FLAGS),$<)

LIBC_EXAMPLES := $(EXAMPLES:%=$(LIBC_TESTS)/examples/%)
TEST_TARGETS += $(if $(call is_chosen,libc),$(LIBC_EXAMPLES))

# A host program includes its image, though natively it has no use for it.
$(LIBC_EXAMPLES): $(LIBC_TESTS)/examples/%: $(BUILD)/examples/%.kgmp \
		$$(if $$(wildcard examples/$$*/host.c),$(BUILD)/examples/obj/$$*/image.h)
	$(call kgmp_build,--native -O1 -I$(BUILD)/examples/obj/$*,$(wildcard examples/$*/*.c))

TEST_TARGETS += $(if $(call is_chosen,libc),$(LIBC_TESTS)/wordcount.out)

$(LIBC_TESTS)/wordcount.out: $(LIBC_TESTS)/examples/wordcount
	$(call show,RUN)$< /usr/share/common-licenses/GPL-3 >$@
