/* SPDX-License-Identifier: MIT */
/*
 * Heap blocks for alloca() and large locals. tools/cc/ir/frames.c adds the calls, and renames the
 * functions __kgmp_alloca() and __kgmp_alloca_release().
 */
#ifndef KGMP_HEAP_LOCALS_H
#define KGMP_HEAP_LOCALS_H

/* The start of such a block. Each function has a list of its blocks, the newest first. */
struct local {
	struct local *next;
};

void *__kgmp_locals_take(struct local **list, unsigned long size, unsigned long alignment);
/* Frees the blocks that are newer than @mark. */
void __kgmp_locals_release(struct local **list, struct local *mark);

#endif
