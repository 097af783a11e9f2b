// SPDX-License-Identifier: MIT
/*
 * Allocates channels' rings. A freed channel's ring goes back to the heap, except that a few are
 * kept as spares.
 *
 * A task that was stopped in a send or a receive may resume after its channel has been freed. There
 * are three cases. If the task has not yet checked the bucket's owner, it only loads from the ring,
 * and the check then fails. If it has set WRITING, it will store to the ring, so the ring is kept
 * until WRITING is clear. Between those two points, its only write is a compare-exchange that
 * expects the old state. That fails whatever the memory is used for by then, because each ring's
 * head starts at an arbitrary 46-bit number and only grows.
 */
#include <stdlib.h>

#include "ring.h"

#define SIZES 15
_Static_assert(1U << (SIZES - 1) == KGMP_CHAN_RING_SLOTS_MAX, "one for each power of two");

/* The most that all rings take from the heap. Further channels keep their values in the module. */
#define BUDGET (16UL << 20)
#define SPARE_BYTES_MAX (32UL << 10)

/* The distance between new rings' heads: 2^64 over the golden ratio, which spreads them best. */
#define HEAD_STRIDE 0x9e3779b97f4a7c15ULL
#define HEAD_BITS (~0ULL << KGMP_CHAN_RING_HEAD_SHIFT)

/*
 * Stores a word that tasks load without the lock. Pairs with ring_still_serves(): a task that sees
 * the new value also sees that the previous channel no longer owns its bucket.
 */
#define publish(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)

struct ring_bucket __kgmp_ring_buckets[RING_BUCKETS];
long __kgmp_ring_permits[KGMP_CHAN_PERMITS];

static struct {
	struct kgmp_mutex lock; /* also guards writes to the buckets */
	size_t spent, spare_bytes;
	uint64_t heads;
	struct ring *spares[SIZES];
	struct ring *unfinished; /* each has a sender that may still store to it */
} pool;

static size_t size_for(unsigned int slots)
{
	return sizeof(struct ring) + slots * sizeof(long);
}

static struct ring *new_ring(unsigned int slots)
{
	int saved = errno;
	struct ring *ring = size_for(slots) <= BUDGET - pool.spent ? malloc(size_for(slots)) : NULL;

	errno = saved;
	if (!ring)
		return NULL;
	pool.spent += size_for(slots);
	pool.heads += HEAD_STRIDE;
	store_relaxed(&ring->mask, slots - 1);
	publish(&ring->state, (pool.heads & HEAD_BITS) | KGMP_CHAN_RING_HELD);
	return ring;
}

static unsigned int order_of(unsigned int capacity)
{
	unsigned int order = 0;

	while (1U << order < capacity)
		order++;
	return order;
}

static struct ring *take_ring(unsigned int order)
{
	struct ring *ring = pool.spares[order];

	if (!ring)
		return new_ring(1U << order);
	pool.spares[order] = ring->next;
	pool.spare_bytes -= size_for(1U << order);
	return ring;
}

static void push(struct ring **list, struct ring *ring)
{
	ring->next = *list;
	*list = ring;
}

/* The module has set HELD for good on these rings, so WRITING cannot be set again. */
static void free_finished(void)
{
	struct ring **link = &pool.unfinished, *ring;

#pragma nounroll
	while ((ring = *link)) {
		/* Pairs with the addition in ring_send_once(), which follows its store. */
		if (load_acquire(&ring->state) & KGMP_CHAN_RING_WRITING) {
			link = &ring->next;
			continue;
		}
		*link = ring->next;
		pool.spent -= size_for(ring->mask + 1);
		free(ring);
	}
}

static void put_ring(struct ring *ring)
{
	size_t size = size_for(ring->mask + 1);

	if (pool.spare_bytes + size <= SPARE_BYTES_MAX) {
		pool.spare_bytes += size;
		push(&pool.spares[order_of(ring->mask + 1)], ring);
	} else {
		push(&pool.unfinished, ring);
	}
	free_finished();
}

static void list_ring(struct ring *ring, kgmp_chan c)
{
	struct ring_bucket *bucket = ring_bucket(c);

	ring->chan = c;
	if (bucket->owner) {
		push(&bucket->first->next, ring);
		return;
	}
	ring->next = bucket->first;
	publish(&bucket->first, ring);
	/* Other tasks get the handle only after the unlock that follows. */
	store_relaxed(&bucket->owner, c);
}

kgmp_chan __kgmp_ring_make(unsigned int capacity)
{
	struct ring *ring;
	kgmp_chan c;

	kgmp_lock(&pool.lock);
	ring = take_ring(order_of(capacity));
	kgmp_unlock(&pool.lock);
	if (!ring)
		return 0;

	publish(&ring->capacity, capacity);
	c = __kgmp_trap(KGMP_TRAP_CHAN_MAKE_RING, capacity, &ring->state, ring->mask + 1,
			__kgmp_ring_permits);

	kgmp_lock(&pool.lock);
	if (c > 0)
		list_ring(ring, c);
	else
		put_ring(ring);
	kgmp_unlock(&pool.lock);
	return c == -ENOSYS ? 0 : c;
}

void __kgmp_ring_recycle(kgmp_chan c)
{
	struct ring_bucket *bucket = ring_bucket(c);
	struct ring **link = &bucket->first, *ring;

	kgmp_lock(&pool.lock);
	if (bucket->owner == c) {
		store_relaxed(&bucket->owner, 0);
		/* Keeps that store before any reuse of the ring. Pairs with ring_still_serves(). */
		__atomic_thread_fence(__ATOMIC_RELEASE);
	}
#pragma nounroll
	while ((ring = *link) && ring->chan != c)
		link = &ring->next;
	if (ring) {
		publish(link, ring->next);
		put_ring(ring);
	}
	kgmp_unlock(&pool.lock);
}
