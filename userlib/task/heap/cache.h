/* SPDX-License-Identifier: MIT */
/*
 * The fast path for small blocks: a set of caches, which all tasks share.
 *
 * A task claims a cache for one push or pop. If another task has claimed it, the task does not
 * wait: it moves on to another cache, and tries that one first from then on. So tasks that run at
 * the same time end up on different caches, and a task that waits or ends holds no cache.
 *
 * There is no loop and no trap between a claim and its release, so the scheduler never stops a task
 * there. selftests/model/heap_cache.pml models this protocol.
 */
#ifndef KGMP_HEAP_CACHE_H
#define KGMP_HEAP_CACHE_H

#include <kgmp/trap.h>

#include "block.h"

#define CACHES 32U
#define CACHE_HINTS 1024U
/*
 * A block's weight is its size plus this. The surcharge limits the number of cached blocks, since
 * each can keep a whole span from going back to the page pool.
 */
#define BLOCK_SURCHARGE 256U

/**
 * struct cache - lists of free blocks
 * @claimed: A try-lock, which guards the other fields.
 * @weight: The total weight of its blocks, and of those that a flush is returning to their spans.
 * @limit: The weight past which the cache is flushed.
 * @lists: One list for each class. A flush reads these and @weight without a claim, as hints.
 */
struct cache {
	_Alignas(64) uint32_t claimed;
	uint32_t weight, limit;
	uint32_t lists[CLASSES];
};

extern struct cache __kgmp_caches[CACHES];
/* The index of the cache that a task tries first, by a hash of the task's id. */
extern uint8_t __kgmp_cache_hints[CACHE_HINTS];

struct cache *__kgmp_cache_claim_another(void);
/* Takes a block of class @index from the spans, and caches some more. NULL without memory. */
struct block *__kgmp_cache_refill(size_t index);
void __kgmp_cache_flush(struct cache *cache);
/* Empties all caches and spares, so that every page with no block in use goes back to the pool. */
void __kgmp_heap_flush(void);

static inline uint8_t *cache_hint(void)
{
	return &__kgmp_cache_hints[(unsigned long)__kgmp_self() % CACHE_HINTS];
}

/* Pairs with cache_release(). */
static inline bool cache_try_claim(struct cache *cache)
{
	return !__atomic_exchange_n(&cache->claimed, 1, __ATOMIC_ACQUIRE);
}

/* Pairs with cache_try_claim(). */
static inline void cache_release(struct cache *cache)
{
	__atomic_store_n(&cache->claimed, 0, __ATOMIC_RELEASE);
}

static inline __attribute__((always_inline)) struct cache *cache_claim(void)
{
	struct cache *cache = &__kgmp_caches[__atomic_load_n(cache_hint(), __ATOMIC_RELAXED)];

	return likely(cache_try_claim(cache)) ? cache : __kgmp_cache_claim_another();
}

static inline void cache_set_list(struct cache *cache, size_t index, uint32_t list)
{
	__atomic_store_n(&cache->lists[index], list, __ATOMIC_RELAXED);
}

static inline void cache_set_weight(struct cache *cache, uint32_t weight)
{
	__atomic_store_n(&cache->weight, weight, __ATOMIC_RELAXED);
}

/* Adds the blocks from @first to @last to a claimed cache, and releases it. */
static inline __attribute__((always_inline)) void cache_push(struct cache *cache, size_t index,
							     uint32_t first, struct block *last,
							     uint32_t weight)
{
	uint32_t total = cache->weight + weight;
	bool too_heavy = total > cache->limit;

	last->next = cache->lists[index];
	cache_set_list(cache, index, first);
	cache_set_weight(cache, total);
	cache_release(cache);
	if (unlikely(too_heavy))
		__kgmp_cache_flush(cache);
}

/* Takes a block of class @index. NULL without memory. */
static inline __attribute__((always_inline)) struct block *small_take(size_t index)
{
	struct cache *cache = cache_claim();
	uint32_t first = cache->lists[index];
	struct block *block;

	if (unlikely(!first)) {
		cache_release(cache);
		return __kgmp_cache_refill(index);
	}
	block = follow(first, cache);
	block->tag = TAG_SMALL + index;
	cache_set_weight(cache, cache->weight - block->size - BLOCK_SURCHARGE);
	cache_set_list(cache, index, block->next);
	cache_release(cache);
	return block;
}

static inline __attribute__((always_inline)) void small_give(struct block *block)
{
	size_t index = block->tag - TAG_SMALL;
	uint32_t weight = block->size + BLOCK_SURCHARGE;

	block->tag = TAG_FREE;
	cache_push(cache_claim(), index, link_to(block), block, weight);
}

#endif
