/* SPDX-License-Identifier: MIT */
/* The spans of each size class, from which caches take blocks and to which they return them. */
#ifndef KGMP_HEAP_SPANS_H
#define KGMP_HEAP_SPANS_H

#include "block.h"

/* A list of free blocks of one class. The link in @last means nothing. */
struct batch {
	struct block *first, *last;
	size_t count;
};

/* Takes from 1 to @most blocks, or returns false. It makes a new span only if @may_grow. */
bool __kgmp_spans_take(struct batch *batch, size_t index, size_t most, bool may_grow);
/* Puts each block of @list, which ends in 0, back in its span. Returns the number of blocks. */
size_t __kgmp_spans_return(size_t index, uint32_t list);
/* Adds the bytes of the class's spans to @held, and those of the blocks taken from them to @taken. */
void __kgmp_spans_measure(size_t index, size_t *held, size_t *taken);

#endif
