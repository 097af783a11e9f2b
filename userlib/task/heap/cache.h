/* SPDX-License-Identifier: MIT */
/*
 * The fast path for small blocks: caches that belong to no task and no P.
 *
 * A task claims a cache for one push or pop. If it finds the cache claimed, it does not wait: it
 * moves to another, and starts there from then on. So tasks that run at the same time drift apart,
 * and a task that parks or ends keeps nothing.
 *
 * Between a claim and its release there is no loop and no trap, so no step ends there.
 * selftests/model/heap_cache.pml follows this protocol.
 */
#ifndef KGMP_HEAP_CACHE_H
#define KGMP_HEAP_CACHE_H

#include <kgmp/trap.h>

#include "block.h"

#define CACHES 32U
#define CACHE_HINTS 1024U
/* A cached block can keep a whole span from the pool, so each weighs this much more than its size. */
#define BLOCK_SURCHARGE 256U

/**
 * struct cache - free blocks
 * @claimed: Guards the rest.
 * @weight: Of its blocks, and of those that a flush is returning.
 * @limit: The weight past which it is flushed.
 * @lists: One for each class. A flush looks at them before it claims the cache.
 */
struct cache {
	_Alignas(64) uint32_t claimed;
	uint32_t weight, limit;
	uint32_t lists[CLASSES];
};

extern struct cache __kgmp_caches[CACHES];
/* By task id, the cache to try first. */
extern uint8_t __kgmp_cache_hints[CACHE_HINTS];

struct cache *__kgmp_cache_claim_another(void);
/* Takes a block from the spans, and caches some more. NULL without memory. */
struct block *__kgmp_cache_refill(size_t index);
void __kgmp_cache_flush(struct cache *cache);
/* Gives the pool all pages that only caches and spares keep from it. */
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

/* NULL without memory. */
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
