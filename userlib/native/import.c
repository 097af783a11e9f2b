// SPDX-License-Identifier: MIT
/* Binds the functions that KGMP_IMPORT declares: in a host's kgmp_load(), or else before main(). */
#include <kgmp/kgmp.h>
#include <unistd.h>

#include "bind.h"
#include "native.h"

int native_bind_imports(const struct kgmp_options *given)
{
	struct kgmp_options options = given ? *given : (struct kgmp_options){};

	options.libraries = options.libraries ?: __kgmp_native_imports.libraries;
	return __kgmp_bind(__kgmp_native_imports.imports, &options);
}

__attribute__((constructor(101))) static void bind_before_main(void)
{
	char log[KGMP_LOG_SIZE];
	const struct kgmp_options options = { .log = log, .log_size = sizeof(log) };

	if (__kgmp_native_imports.has_host || !native_bind_imports(&options))
		return;
	fprintf(stderr, "kgmp: %s\n", log);
	_exit(1);
}
