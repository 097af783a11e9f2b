/* SPDX-License-Identifier: MIT */
/* What a jmp_buf holds. tools/cc/ir/long_jumps.c says how a jump works. */
#ifndef KGMP_RT_JUMP_H
#define KGMP_RT_JUMP_H

#include <stdint.h>

struct block;

/* In the frame of each function with alloca() blocks, in a program that can leave frames early. */
struct block_owner {
	struct block_owner *outer;
	struct block **list;
};

struct jump {
	/* As in struct kgmp_step. */
	uint64_t self, sp, limit, pc;

	/* The innermost function with blocks, and its newest. Both are null if there is none. */
	struct block_owner *owner;
	struct block *newest;
};

/* The compiler expands it in place. */
_Noreturn void __kgmp_long_jump(const struct jump *jump, long value);

/* The compiler expands this too. It frees the blocks of all the task's frames, so the task must end. */
void __kgmp_release_all_blocks(void);

#endif
