/* SPDX-License-Identifier: MIT */
/* For tools/cc/ir/frames.c, which renames them __kgmp_alloca() and __kgmp_alloca_release(). */
#ifndef KGMP_HEAP_LOCALS_H
#define KGMP_HEAP_LOCALS_H

/* The start of a block on a function's list, which has the newest first. */
struct local {
	struct local *next;
};

void *__kgmp_locals_take(struct local **list, unsigned long size, unsigned long alignment);
/* Frees the blocks that are newer than @mark. */
void __kgmp_locals_release(struct local **list, struct local *mark);

#endif
