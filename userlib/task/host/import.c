// SPDX-License-Identifier: MIT
/* The host call behind each KGMP_IMPORT. The compiler makes the function that calls this. */
#include <kgmp/task.h>

#include "call.h"

__attribute__((noinline)) __u64 __kgmp_call_import(const char *name, struct kgmp_host_import *call,
						   unsigned long floating)
{
	call->error = errno;
	if (host_call(KGMP_HOST_IMPORT, name, call, floating) == 0) {
		errno = call->error;
		return call->result;
	}
	/* Any result could be the import's own, so the failure cannot be returned. */
	kgmp_panic(
		"the owner could not call an import: it has no thread to spare, or an old libkgmp");
}
