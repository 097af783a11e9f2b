# SPDX-License-Identifier: GPL-2.0-only
#
# httpd under sanitizers, for the tests that run on the host.

WEB_TESTS := $(BUILD)/selftests/web
WEB_SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

TEST_TARGETS += $(if $(call is_chosen,web),$(WEB_TESTS)/httpd \
	$(addprefix $(BUILD)/selftests/tls/,pem/.complete kernels))

$(WEB_TESTS)/httpd: $(wildcard examples/httpd/*.[ch]) $$(TASK_DEPS)
	$(call kgmp_build,--native $(WEB_SANITIZE),$(filter %.c,$^))
