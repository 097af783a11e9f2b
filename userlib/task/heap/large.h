/* SPDX-License-Identifier: MIT */
/* Large blocks: each is a run of pages. */
#ifndef KGMP_HEAP_LARGE_H
#define KGMP_HEAP_LARGE_H

#include "block.h"

/* The number and the size of the large blocks that are in use. */
extern struct large_totals {
	size_t blocks, bytes;
} __kgmp_large_totals[USERS];

/* NULL without memory. */
struct block *__kgmp_large_take(size_t bytes, enum user user);
void __kgmp_large_give(struct block *block, enum user user);
/* Gives the pool the spares: freed runs that were kept for the next block of their size. */
void __kgmp_spares_flush(void);

/* These two are only for malloc()'s blocks. A resize never moves the block, so it may fail. */
struct block *__kgmp_large_take_aligned(size_t bytes, size_t alignment);
bool __kgmp_large_resize(struct block *block, size_t bytes);

static inline void *large_start(const struct block *block)
{
	return (void *)((uintptr_t)block & -PAGE);
}

static inline void *large_end(const struct block *block)
{
	return large_start(block) + block->pages * PAGE;
}

#endif
