// SPDX-License-Identifier: MIT
/* Giving back the alloca() blocks of the frames and scopes that a longjmp() leaves. */
#include "jump.h"

void __kgmp_alloca_release(struct block **list, struct block *mark);

void __kgmp_jump_release_blocks(const struct jump *jump, struct block_owner **innermost)
{
	for (; *innermost != jump->owner; *innermost = (*innermost)->outer)
		__kgmp_alloca_release((*innermost)->list, 0);
	if (jump->owner)
		__kgmp_alloca_release(jump->owner->list, jump->newest);
}

void __kgmp_jump_release_all(struct block_owner **innermost)
{
	__kgmp_jump_release_blocks(&(struct jump){}, innermost);
}
