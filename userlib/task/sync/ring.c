// SPDX-License-Identifier: MIT
/*
 * Memory for channels' rings. A task that was stopped may still look at an old ring, so none goes
 * back to the heap: it waits for the next channel of its size.
 */
#include <stdlib.h>

#include "ring.h"

#define SIZES 15
_Static_assert(1U << (SIZES - 1) == KGMP_CHAN_RING_SLOTS_MAX, "one for each power of two");

/* The most that they take from the heap. Further channels keep their values in the module. */
#define BUDGET (16UL << 20)

/* For what tasks load without the lock. */
#define publish(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)

struct ring *__kgmp_ring_buckets[RING_BUCKETS];
long __kgmp_ring_permits[KGMP_CHAN_PERMITS];

static struct {
	struct kgmp_mutex lock; /* also for writing to the buckets */
	size_t spent;
	struct ring *spares[SIZES];
} pool;

static void *allocate(size_t size)
{
	int saved = errno;
	void *memory = size <= BUDGET - pool.spent ? malloc(size) : NULL;

	errno = saved;
	if (memory)
		pool.spent += size;
	return memory;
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

	if (ring) {
		pool.spares[order] = ring->next;
		return ring;
	}
	ring = allocate(sizeof(*ring) + (sizeof(*ring->slots) << order));
	if (ring)
		*ring = (struct ring){ .mask = (1U << order) - 1, .state = KGMP_CHAN_RING_HELD };
	return ring;
}

static void put_ring(struct ring *ring)
{
	struct ring **spares = &pool.spares[order_of(ring->mask + 1)];

	ring->next = *spares;
	*spares = ring;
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
	if (c > 0) {
		ring->next = ring_of(c);
		publish(&ring->chan, c);
		publish(ring_bucket(c), ring);
	} else {
		put_ring(ring);
	}
	kgmp_unlock(&pool.lock);
	return c == -ENOSYS ? 0 : c;
}

void __kgmp_ring_recycle(kgmp_chan c)
{
	struct ring **link = ring_bucket(c), *ring;

	kgmp_lock(&pool.lock);
#pragma nounroll
	while ((ring = *link) && ring->chan != c)
		link = &ring->next;
	if (ring) {
		publish(link, ring->next);
		publish(&ring->chan, 0);
		put_ring(ring);
	}
	kgmp_unlock(&pool.lock);
}
