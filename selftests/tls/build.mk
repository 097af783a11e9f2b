# SPDX-License-Identifier: GPL-2.0-only

TLS_TESTS := $(BUILD)/selftests/tls
TEST_TARGETS += $(TLS_TESTS)/pem/.complete $(TLS_TESTS)/kernels $(TLS_TESTS)/hello_tls.kgmp
# A cross build has no sanitizers.
TEST_TARGETS += $(if $(CROSS_FROM),,$(addprefix $(TLS_TESTS)/tasks/,cases.native peer.native))

$(TLS_TESTS)/tasks/cases.kgmp $(TLS_TESTS)/tasks/cases.native: selftests/lib/case.h \
	selftests/lib/check.h
$(TLS_TESTS)/tasks/%.native: private TASK_FLAGS += -D_GNU_SOURCE -fsanitize=address,undefined

$(TLS_TESTS)/pem/.complete: selftests/tls/make-certificates
	$(call show,PEM)$< $(@D) && touch $@

$(TLS_TESTS)/hello_tls.c: docs/tls.md
	$(extract_sample)

$(TLS_TESTS)/hello_tls.kgmp: $(TLS_TESTS)/hello_tls.c $(TASK_DEPS)
	$(call kgmp_build,--check -Wall -Werror,$<)

# Where a guest finds its kernel's modules.
$(TLS_TESTS)/kernels:
	$(call show,LN)source=$$(selftests/vm/kernel source) && ln -sfn "$$(dirname "$$source")" $@
