// SPDX-License-Identifier: MIT
/* The part of setjmp() that the compiler does not expand in place: filling in the jmp_buf. */
#include <kgmp/trap.h>

#include "jump.h"

/* @jump is null after a longjmp(), and @innermost in a program without alloca() blocks. */
void __kgmp_jump_save(struct jump *jump, uint64_t sp, uint64_t limit, uint64_t pc,
		      struct block_owner **innermost)
{
	if (!jump)
		return;
	jump->self = __kgmp_self();
	jump->sp = sp;
	jump->limit = limit;
	jump->pc = pc;
	jump->owner = innermost ? *innermost : 0;
	jump->newest = jump->owner ? *jump->owner->list : 0;
}
