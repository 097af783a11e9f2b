// SPDX-License-Identifier: MIT
/* Loads OpenSSL with dlopen(), and finds its functions. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "openssl.h"

#define SONAME "libssl.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION)
#define SYMBOL(name) { #name, offsetof(struct openssl, name) },

static const struct symbol {
	const char *name;
	size_t offset;
} symbols[] = { OPENSSL_FUNCTIONS(SYMBOL) };

struct openssl openssl;
static char failure[200];

static bool find_functions(void *library)
{
	for (size_t i = 0; i < sizeof(symbols) / sizeof(*symbols); i++) {
		void *function = dlsym(library, symbols[i].name);

		if (!function)
			return false;
		memcpy((char *)&openssl + symbols[i].offset, (void *)&function, sizeof(function));
	}
	return true;
}

static void load(void)
{
	void *library = dlopen(SONAME, RTLD_NOW | RTLD_LOCAL);

	if (!library || !find_functions(library))
		snprintf(failure, sizeof(failure), "%s", dlerror());
	/* OpenSSL's atexit() handler would free what other threads are still using. */
	else if (!openssl.OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL))
		snprintf(failure, sizeof(failure), "%s", openssl_reason());
}

const char *openssl_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return *failure ? failure : NULL;
}

const char *openssl_reason(void)
{
	unsigned long error = openssl.ERR_peek_error();

	if (ERR_SYSTEM_ERROR(error))
		return strerror(ERR_GET_REASON(error));
	return openssl.ERR_reason_error_string(error) ?: "OpenSSL gives no reason";
}
