// SPDX-License-Identifier: MIT
/*
 * Large blocks. A few freed runs are kept as spares, so that a loop that allocates and frees a
 * large block makes no trap. One word in a slot describes a spare, and the task that takes the word
 * out of the slot owns the run.
 */
#include "cache.h"
#include "large.h"
#include "pages.h"

#define SPARES 8U
#define MAX_SPARE_PAGES ((256UL << 10) / PAGE + 1)

struct large_totals __kgmp_large_totals[USERS];

/* Each slot is 0, or has key_of() in its high half and the link to a run in its low half. */
static uint64_t spares[SPARES];

static uint64_t key_of(size_t pages, enum user user)
{
	return pages * USERS + user;
}

static uint64_t peek(const uint64_t *slot)
{
	return __atomic_load_n(slot, __ATOMIC_RELAXED);
}

/*
 * Pairs with another task's replace() or evict(), so that the task that takes a run sees the last
 * writes of the task that freed it.
 */
static bool replace(uint64_t *slot, uint64_t old, uint64_t spare)
{
	return __atomic_compare_exchange_n(slot, &old, spare, false, __ATOMIC_ACQ_REL,
					   __ATOMIC_RELAXED);
}

/* Puts @spare in the slot, and gives the pool the run that was there. Ordered as replace() is. */
static __attribute__((noinline)) void evict(uint64_t *slot, uint64_t spare)
{
	uint64_t old = __atomic_exchange_n(slot, spare, __ATOMIC_ACQ_REL), key = old >> 32;

	if (old)
		pages_put(follow(old, slot), key / USERS * PAGE, key % USERS);
}

static void *take_spare(size_t pages, enum user user)
{
	for (uint64_t *slot = spares; slot < spares + SPARES; slot++) {
		uint64_t spare = peek(slot);

		if (spare >> 32 == key_of(pages, user) && replace(slot, spare, 0))
			return follow(spare, slot);
	}
	return NULL;
}

static void keep_spare(void *start, size_t pages, enum user user)
{
	static unsigned int evictions;
	uint64_t spare = key_of(pages, user) << 32 | link_to(start);

	for (uint64_t *slot = spares; slot < spares + SPARES; slot++) {
		if (!peek(slot) && replace(slot, 0, spare))
			return;
	}
	evict(&spares[__atomic_fetch_add(&evictions, 1, __ATOMIC_RELAXED) % SPARES], spare);
}

void __kgmp_spares_flush(void)
{
	for (uint64_t *slot = spares; slot < spares + SPARES; slot++)
		evict(slot, 0);
}

static void count(enum user user, size_t blocks, size_t bytes)
{
	__atomic_fetch_add(&__kgmp_large_totals[user].blocks, blocks, __ATOMIC_RELAXED);
	__atomic_fetch_add(&__kgmp_large_totals[user].bytes, bytes, __ATOMIC_RELAXED);
	count_use(user, bytes);
}

__attribute__((noinline)) struct block *__kgmp_large_take(size_t bytes, enum user user)
{
	size_t pages = howmany(bytes + ALIGNMENT, PAGE);
	struct block *block;
	struct run run;

	if (bytes > MAX_REQUEST)
		return NULL;
	run = (struct run){ .start = take_spare(pages, user) };
	if (!run.start)
		__kgmp_pages_get(&run, pages * PAGE, user);
	if (!run.start) {
		__kgmp_heap_flush();
		__kgmp_pages_get(&run, pages * PAGE, user);
		if (!run.start)
			return NULL;
	}
	count(user, 1, pages * PAGE);
	block = block_of(run.start + ALIGNMENT);
	block->tag = run.zeroed ? TAG_LARGE_ZEROED : TAG_LARGE;
	block->pages = pages;
	return block;
}

__attribute__((noinline)) void __kgmp_large_give(struct block *block, enum user user)
{
	size_t pages = block->pages;

	block->tag = TAG_FREE;
	count(user, -1, -(pages * PAGE));
	if (pages <= MAX_SPARE_PAGES)
		keep_spare(large_start(block), pages, user);
	else
		pages_put(large_start(block), pages * PAGE, user);
}

bool __kgmp_large_resize(struct block *block, size_t bytes)
{
	void *end = large_end(block);
	void *new_end = (void *)roundup((uintptr_t)memory_of(block) + bytes, PAGE);

	if (new_end > end && !pages_get_at(end, new_end - end, MALLOC))
		return false;
	if (new_end < end)
		pages_put(new_end, end - new_end, MALLOC);
	count(MALLOC, 0, new_end - end);
	block->pages = (new_end - large_start(block)) / PAGE;
	return true;
}

/* Takes enough pages to contain an aligned address, and returns the excess at both ends. */
struct block *__kgmp_large_take_aligned(size_t bytes, size_t alignment)
{
	struct block *whole = __kgmp_large_take(bytes + alignment - ALIGNMENT, MALLOC), *block;
	size_t lead;

	if (!whole)
		return NULL;
	block = block_of((void *)roundup((uintptr_t)memory_of(whole), alignment));
	lead = large_start(block) - large_start(whole);
	whole->tag = TAG_FREE;
	block->tag = TAG_LARGE;
	block->pages = whole->pages - lead / PAGE;
	if (lead) {
		pages_put(large_start(whole), lead, MALLOC);
		count(MALLOC, 0, -lead);
	}
	__kgmp_large_resize(block, bytes);
	return block;
}
