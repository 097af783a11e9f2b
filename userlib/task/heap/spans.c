// SPDX-License-Identifier: MIT
/*
 * Spans: the runs of pages that small blocks are cut from. Each size class has a lock. A span goes
 * back to the page pool as soon as all its blocks have been returned to it.
 */
#include <kgmp/task.h>

#include "pages.h"
#include "spans.h"

/*
 * This is large enough to spread the cost of the two traps that get and return a span. It is small
 * enough that a few long-lived blocks do not pin much memory.
 */
#define USUAL_SPAN (16UL << 10)
/* At most 1/16 of a span is left over at its end, where no block fits. */
#define MAX_LEFTOVER_PART 16

/**
 * struct span - the start of a span. Its blocks follow.
 * @next: The next span of the same class that has a free block.
 * @link: The pointer to this span in that list.
 * @free: The link to its first free block.
 * @taken: How many of its blocks are in use or in a cache.
 * @pages: Its size in pages.
 */
struct span {
	struct span *next, **link;
	uint32_t free;
	uint16_t taken, pages;
};

_Static_assert((sizeof(struct span) + HEADER) % ALIGNMENT == 0, "the first block is aligned");

static struct size_class {
	struct kgmp_mutex lock; /* also guards the class's spans and their free blocks */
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

/* The new span is as small as possible if it is the class's first, or if memory is short. */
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
