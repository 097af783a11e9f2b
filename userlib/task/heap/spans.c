// SPDX-License-Identifier: MIT
/* Spans. Each class has a lock, and a span goes back to the pool with its last block. */
#include <kgmp/task.h>

#include "pages.h"
#include "spans.h"

/* Large enough to spread the cost of two traps, and small enough that few survivors keep little. */
#define USUAL_SPAN (16UL << 10)
/* The end of a span that no block fits in is at most this part of it. */
#define MAX_LEFTOVER_PART 16

/**
 * struct span - the start of a span. Its blocks follow.
 * @next: Among those of its class that have a free block.
 * @link: What points to it there.
 * @free: Its list of free blocks.
 * @taken: How many are in use or in a cache.
 * @pages: Its size.
 */
struct span {
	struct span *next, **link;
	uint32_t free;
	uint16_t taken, pages;
};

_Static_assert((sizeof(struct span) + HEADER) % ALIGNMENT == 0, "the first block is aligned");

static struct size_class {
	struct kgmp_mutex lock; /* also for the spans, and the blocks on their lists */
	struct span *with_room;
	uint32_t pages, taken; /* of all its spans */
} classes[CLASSES];

static void list_span(struct size_class *owner, struct span *span)
{
	span->link = &owner->with_room;
	span->next = owner->with_room;
	if (span->next)
		span->next->link = &span->next;
	owner->with_room = span;
}

static void unlist_span(struct span *span)
{
	*span->link = span->next;
	if (span->next)
		span->next->link = span->link;
}

static size_t usual_span_size(size_t block_size)
{
	size_t size = USUAL_SPAN;

	while ((size - sizeof(struct span)) % block_size > size / MAX_LEFTOVER_PART)
		size += PAGE;
	return size;
}

static void cut_into_blocks(struct span *span, size_t size, size_t block_size)
{
	uint32_t *link = &span->free;

	for (size_t at = sizeof(*span); at + block_size <= size; at += block_size) {
		struct block *block = (void *)span + at;

		block->tag = TAG_FREE;
		block->size = block_size;
		block->words_into_span = at / sizeof(long);
		*link = link_to(block);
		link = &block->next;
	}
	*link = 0;
}

/* A class's first span is the smallest that holds a block. So is one for which memory is short. */
static __attribute__((noinline)) void add_span(size_t index)
{
	struct size_class *owner = &classes[index];
	size_t block_size = size_of_class(index);
	size_t least = roundup(sizeof(struct span) + block_size, PAGE);
	size_t size = owner->pages ? usual_span_size(block_size) : least;
	struct span *span;
	struct run run;

	for (;; size = least) {
		__kgmp_pages_get(&run, size, user_of_class(index));
		if (run.start)
			break;
		if (size == least)
			return;
	}
	span = run.start;
	span->taken = 0;
	span->pages = size / PAGE;
	owner->pages += size / PAGE;
	cut_into_blocks(span, size, block_size);
	list_span(owner, span);
}

static void take_from(struct span *span, struct batch *batch, size_t most)
{
	struct block *last = follow(span->free, span);
	size_t count = 1;

	batch->first = last;
	for (; count < most && last->next; count++)
		last = follow(last->next, span);
	batch->last = last;
	batch->count = count;
	span->taken += count;
	span->free = last->next;
	if (!span->free)
		unlist_span(span);
}

bool __kgmp_spans_take(struct batch *batch, size_t index, size_t most, bool may_grow)
{
	struct size_class *owner = &classes[index];
	struct span *span;

	kgmp_lock(&owner->lock);
	if (!owner->with_room && may_grow)
		add_span(index);
	span = owner->with_room;
	if (span) {
		take_from(span, batch, most);
		owner->taken += batch->count;
		count_use(user_of_class(index), batch->count * batch->first->size);
	}
	kgmp_unlock(&owner->lock);
	return span;
}

static void return_block(size_t index, struct block *block)
{
	struct span *span = (void *)block - block->words_into_span * sizeof(long);
	struct size_class *owner = &classes[index];

	if (!span->free)
		list_span(owner, span);
	block->next = span->free;
	span->free = link_to(block);
	if (--span->taken)
		return;
	unlist_span(span);
	owner->pages -= span->pages;
	pages_put(span, span->pages * PAGE, user_of_class(index));
}

__attribute__((noinline)) size_t __kgmp_spans_return(size_t index, uint32_t list)
{
	struct size_class *owner = &classes[index];
	size_t count = 0;

	kgmp_lock(&owner->lock);
	for (; list; count++) {
		struct block *block = follow(list, owner);

		list = block->next;
		return_block(index, block);
	}
	owner->taken -= count;
	count_use(user_of_class(index), -(count * size_of_class(index)));
	kgmp_unlock(&owner->lock);
	return count;
}

void __kgmp_spans_measure(size_t index, size_t *held, size_t *taken)
{
	struct size_class *owner = &classes[index];

	kgmp_lock(&owner->lock);
	*held += owner->pages * PAGE;
	*taken += owner->taken * size_of_class(index);
	kgmp_unlock(&owner->lock);
}
