// SPDX-License-Identifier: MIT
/*
 * The caches' slow paths. A cache that grows past its limit is flushed: all its blocks go back to
 * their spans, and its limit drops. Each refill raises the limit again. So a program that only
 * frees leaves little in the caches.
 */
#include <kgmp/task.h>

#include "cache.h"
#include "large.h"
#include "spans.h"

#define MIN_LIMIT (32U << 10)
#define MAX_LIMIT (256U << 10)
#define REFILL_WEIGHT 4096U
#define CACHES_PER_P 2U

struct cache __kgmp_caches[CACHES];
uint8_t __kgmp_cache_hints[CACHE_HINTS];

__attribute__((noinline)) struct cache *__kgmp_cache_claim_another(void)
{
	unsigned int wanted = CACHES_PER_P * kgmp_maxprocs(), count = MIN(wanted, CACHES);
	unsigned int index = __atomic_load_n(cache_hint(), __ATOMIC_RELAXED);

	do
		index = (index + 1) % count;
	while (!cache_try_claim(&__kgmp_caches[index]));
	__atomic_store_n(cache_hint(), index, __ATOMIC_RELAXED);
	return &__kgmp_caches[index];
}

/* Spinning is safe: the task that has the claim is running, and about to release it. */
static __attribute__((noinline)) void claim_this(struct cache *cache)
{
	while (!cache_try_claim(cache))
		;
}

static __attribute__((noinline)) void flush_list(struct cache *cache, size_t index)
{
	uint32_t list, weight;

	claim_this(cache);
	list = cache->lists[index];
	cache_set_list(cache, index, 0);
	cache_release(cache);

	weight = __kgmp_spans_return(index, list) * (size_of_class(index) + BLOCK_SURCHARGE);

	claim_this(cache);
	cache_set_weight(cache, cache->weight - weight);
	cache->limit = MIN_LIMIT;
	cache_release(cache);
}

__attribute__((noinline)) void __kgmp_cache_flush(struct cache *cache)
{
	for (size_t index = 0; index < CLASSES; index++) {
		if (unlikely(__atomic_load_n(&cache->lists[index], __ATOMIC_RELAXED)))
			flush_list(cache, index);
	}
}

__attribute__((noinline)) void __kgmp_heap_flush(void)
{
	for (struct cache *cache = __kgmp_caches; cache < __kgmp_caches + CACHES; cache++) {
		if (__atomic_load_n(&cache->weight, __ATOMIC_RELAXED))
			__kgmp_cache_flush(cache);
	}
	__kgmp_spares_flush();
}

/* When the pool has no page left, a block of a larger class is better than none. */
static __attribute__((noinline)) struct block *take_last_resort(size_t wanted)
{
	struct batch batch;
	size_t index = wanted;

	__kgmp_heap_flush();
	while (!__kgmp_spans_take(&batch, index, 1, index == wanted)) {
		if (++index % CLASSES_PER_USER == 0)
			return NULL;
	}
	batch.first->tag = TAG_SMALL + index;
	return batch.first;
}

__attribute__((noinline)) struct block *__kgmp_cache_refill(size_t index)
{
	uint32_t weight = size_of_class(index) + BLOCK_SURCHARGE;
	struct cache *cache;
	struct batch batch;

	if (!__kgmp_spans_take(&batch, index, REFILL_WEIGHT / weight, true))
		return take_last_resort(index);
	batch.first->tag = TAG_SMALL + index;

	cache = cache_claim();
	cache->limit = MIN(2 * cache->limit + MIN_LIMIT, MAX_LIMIT);
	if (batch.count > 1)
		cache_push(cache, index, batch.first->next, batch.last, (batch.count - 1) * weight);
	else
		cache_release(cache);
	return batch.first;
}
