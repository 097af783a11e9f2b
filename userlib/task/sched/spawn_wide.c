// SPDX-License-Identifier: MIT
/*
 * Spawns a function that returns a struct, and so needs memory for its result. Native builds share
 * this file.
 */
#include <errno.h>
#include <kgmp/task.h>
#include <stddef.h>
#include <stdlib.h>

typedef void wide_fn(void *result, long a0, long a1, long a2, long a3);

struct wide_call {
	wide_fn *fn;
	long args[4];
	max_align_t result[];
};

#ifdef __aarch64__
/* In a native build for arm64 the result's address goes in x8, which C has no way to set. */
static __attribute__((naked)) void invoke(wide_fn *fn, void *result, const long *args)
{
	__asm__("mov x16, x0\n"
		"mov x8, x1\n"
		"ldp x0, x1, [x2]\n"
		"ldp x2, x3, [x2, #16]\n"
		"br x16");
}
#else
/* The function's real type differs from wide_fn, but it is called in the same way. */
static __attribute__((no_sanitize("undefined"))) void invoke(wide_fn *fn, void *result,
							     const long *args)
{
	fn(result, args[0], args[1], args[2], args[3]);
}
#endif

static void call_wide(struct wide_call *call)
{
	invoke(call->fn, call->result, call->args);
	free(call);
}

/* Inlined for the same reason as __kgmp_spawn(). */
__attribute__((always_inline)) long __kgmp_spawn_wide(unsigned long size, void (*fn)(void), long a0,
						      long a1, long a2, long a3)
{
	struct wide_call *call = malloc(sizeof(*call) + size);
	long task;

	if (!call)
		return -ENOMEM;
	*call = (struct wide_call){ (wide_fn *)fn, { a0, a1, a2, a3 } };
	task = kgmp_go(call_wide, call);
	if (task < 0)
		free(call);
	return task;
}
