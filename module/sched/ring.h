/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A P's lock-free ring of runnable Gs.
 *
 * Only the P's holder writes slots and moves the tail. The holder and thieves, which are other Ps
 * that steal, all consume: they copy slots out, then move the head with a cmpxchg. If that fails,
 * the slots may have been overwritten and the copies are thrown away.
 *
 * The release of the tail pairs with a thief's acquire of it, so the thief sees
 * the slots and the Gs. The cmpxchg of the head pairs with the holder's acquire
 * of it, so the holder overwrites no slot that a winner has yet to read.
 */
#ifndef _KGMP_SCHED_RING_H
#define _KGMP_SCHED_RING_H

#include <linux/atomic.h>
#include <linux/types.h>

/* The tests include this file with a tiny size, at which every race is common. */
#ifndef KGMP_RING_SIZE
#define KGMP_RING_SIZE 256
#endif

struct kgmp_g;

struct kgmp_ring {
	u32 head;
	u32 tail;
	struct kgmp_g *slots[KGMP_RING_SIZE];
};

/* Only a hint, since a thief may take Gs at any moment. */
static inline u32 kgmp_ring_length(const struct kgmp_ring *ring)
{
	/* Pairs with the cmpxchg of the head, so that the tail read below is not behind it. */
	u32 head = smp_load_acquire(&ring->head);

	return min_t(u32, READ_ONCE(ring->tail) - head, KGMP_RING_SIZE);
}

/* Holder only. False if the ring is full. */
static inline bool kgmp_ring_push(struct kgmp_ring *ring, struct kgmp_g *g)
{
	u32 tail = ring->tail;

	/* Pairs with the cmpxchg in kgmp_ring_take_half(). */
	if (tail - smp_load_acquire(&ring->head) == KGMP_RING_SIZE)
		return false;
	WRITE_ONCE(ring->slots[tail % KGMP_RING_SIZE], g);
	/* Pairs with the acquire in kgmp_ring_take_half(). */
	smp_store_release(&ring->tail, tail + 1);
	return true;
}

/* Holder only. */
static inline struct kgmp_g *kgmp_ring_pop(struct kgmp_ring *ring)
{
	u32 head = READ_ONCE(ring->head);
	struct kgmp_g *g;

	do {
		if (head == ring->tail)
			return NULL;
		g = ring->slots[head % KGMP_RING_SIZE];
	} while (!try_cmpxchg(&ring->head, &head, head + 1));
	return g;
}

/* Anyone. Moves the older half, rounded up, to @batch and returns how many that is. */
static inline u32 kgmp_ring_take_half(struct kgmp_ring *ring,
				      struct kgmp_g *batch[KGMP_RING_SIZE / 2])
{
	for (;;) {
		/* Ordered before the tail, as in kgmp_ring_length(). */
		u32 head = smp_load_acquire(&ring->head);
		/* Pairs with the release in kgmp_ring_push(). */
		u32 length = smp_load_acquire(&ring->tail) - head;
		u32 count = length - length / 2;

		if (!length)
			return 0;
		/* The head was already stale when the tail was read. */
		if (length > KGMP_RING_SIZE)
			continue;
		for (u32 i = 0; i < count; i++)
			batch[i] = READ_ONCE(ring->slots[(head + i) % KGMP_RING_SIZE]);
		if (try_cmpxchg(&ring->head, &head, head + count))
			return count;
	}
}

#endif
