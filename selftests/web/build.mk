# SPDX-License-Identifier: GPL-2.0-only
#
# httpd under sanitizers, for the tests that run on the host, and a fuzzer for each example's parsers.

WEB_TESTS := $(BUILD)/selftests/web
WEB_FUZZERS := $(addprefix $(WEB_TESTS)/fuzz-,httpd dns)
WEB_SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

TEST_TARGETS += $(if $(call is_chosen,web),$(WEB_TESTS)/httpd $(WEB_FUZZERS) \
	$(addprefix $(BUILD)/selftests/tls/,pem/.complete kernels))

$(WEB_TESTS)/httpd: $(wildcard examples/httpd/*.[ch]) $$(TASK_DEPS)
	$(call kgmp_build,--native $(WEB_SANITIZE),$(filter %.c,$^))

$(WEB_TESTS)/%: private SRC_FLAGS += -Iexamples
$(WEB_TESTS)/fuzz-httpd: $(addprefix examples/httpd/,body.c conditions.c date.c request.c syntax.c target.c)
$(WEB_TESTS)/fuzz-dns: $(addprefix examples/dns/,hosts.c message.c zone.c)
$(WEB_FUZZERS): $(WEB_TESTS)/fuzz-%: selftests/web/fuzz/%.c $$(wildcard examples/$$*/*.h)
	$(call show,CC)scripts/memo -t $(CLANG) -o $@ $^ -- \
		$(CLANG) $(HOST_FLAGS) $(WEB_SANITIZE) -fsanitize=fuzzer -fdebug-prefix-map="$$PWD"=. \
		$(filter %.c,$^) -lresolv -o $@

.PHONY: fuzz-web

fuzz-web: $(WEB_FUZZERS) ## Fuzz the parsers of httpd and dns with INPUTS inputs each [SEED=1]
	$(Q)selftests/web/fuzz.sh $(or $(INPUTS),10000000) $(SEED)
