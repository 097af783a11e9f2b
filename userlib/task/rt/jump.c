// SPDX-License-Identifier: MIT
/* longjmp() and its kin. Tasks have no signal mask, so the three are the same. */
#include <kgmp/task.h>
#include <kgmp/trap.h>
#include <setjmp.h>

#include "jump.h"

_Static_assert(sizeof(struct jump) <= sizeof(jmp_buf), "a jmp_buf holds a jump");

void longjmp(jmp_buf buffer, int value)
{
	/* The buffer may be a copy in one of the alloca() blocks that the jump gives back. */
	struct jump jump = *(const struct jump *)buffer;

	if (jump.self != (uint64_t)__kgmp_self())
		kgmp_panic("a jump to a jmp_buf that this task has not set");
	__kgmp_long_jump(&jump, value ?: 1);
}

void _longjmp(jmp_buf buffer, int value) __attribute__((weak, alias("longjmp")));
void siglongjmp(sigjmp_buf buffer, int value) __attribute__((weak, alias("longjmp")));
