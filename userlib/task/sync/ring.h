/* SPDX-License-Identifier: MIT */
/* Sending and receiving without a trap, by the protocol in <kgmp/chan_ring.h>. */
#ifndef KGMP_SYNC_RING_H
#define KGMP_SYNC_RING_H

#include <kgmp/chan_ring.h>

#include "word.h"

/* The results of a try, besides 0 and -EAGAIN. After either of these it has done nothing. */
enum {
	RING_ASK_MODULE = 1,
	RING_RACED, /* with another task */
};

#define RING_FLAGS (KGMP_CHAN_RING_HELD | KGMP_CHAN_RING_CLOSED | KGMP_CHAN_RING_WRITING)

struct ring {
	kgmp_chan chan;
	struct ring *next; /* in its bucket, or among the spares */
	uint32_t capacity;
	uint32_t mask;
	uint64_t state;
	long slots[];
};

/*
 * A hash table finds a channel's ring by the channel's handle. A new channel whose bucket has no
 * owner becomes the owner, until it is freed. Other channels in that bucket always trap.
 *
 * A ring may be freed at any moment. So a task first reads @first and that ring's state and
 * capacity, and then @owner. If @owner is still the task's channel, what it read was that
 * channel's.
 */
struct ring_bucket {
	struct ring *first;
	kgmp_chan owner; /* the channel of the first ring, or 0 */
};

#define RING_BUCKETS 4096
extern struct ring_bucket __kgmp_ring_buckets[RING_BUCKETS];
extern long __kgmp_ring_permits[KGMP_CHAN_PERMITS];

/* As kgmp_chan_make(), but it gives 0 if the channel has to do without a ring. */
kgmp_chan __kgmp_ring_make(unsigned int capacity);
/* Takes back the ring of a channel that the caller has freed. */
void __kgmp_ring_recycle(kgmp_chan c);

static inline struct ring_bucket *ring_bucket(kgmp_chan c)
{
	return &__kgmp_ring_buckets[(unsigned long)c % RING_BUCKETS];
}

/* The result may be NULL, another channel's ring, or freed memory: see ring_still_serves(). */
static inline struct ring *ring_of(kgmp_chan c)
{
	return load_relaxed(&ring_bucket(c)->first);
}

/*
 * Whether what the caller has loaded from ring_of(@c) so far was channel @c's.
 *
 * The fence keeps those loads before that of the owner, and pairs with the fence in
 * __kgmp_ring_recycle() and with publish(). It also keeps the load of the state before that of a
 * slot, and pairs with the sender's addition and with the module's kgmp_chan_ring_lend().
 */
static inline bool ring_still_serves(kgmp_chan c)
{
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return load_relaxed(&ring_bucket(c)->owner) == c;
}

/*
 * Whether the calling task has a permit, which says that it is not cancelled and has no deadline.
 * The load can be relaxed, since a permit publishes no data.
 */
static inline bool ring_has_permit(void)
{
	unsigned long self = __kgmp_self();

	return load_relaxed(&__kgmp_ring_permits[self % KGMP_CHAN_PERMITS]) == (long)self;
}

static inline __attribute__((always_inline)) int ring_send_once(kgmp_chan c, long value)
{
	struct ring *ring = ring_of(c);
	uint32_t capacity, tail;
	uint64_t state;

	if (!ring)
		return RING_ASK_MODULE;
	state = load_relaxed(&ring->state);
	capacity = load_relaxed(&ring->capacity);
	if (!ring_still_serves(c))
		return RING_ASK_MODULE;
	/* The flags are higher bits than any capacity or mask has, so one test covers them too. */
	if (__builtin_expect((state & (RING_FLAGS | KGMP_CHAN_RING_COUNT)) >= capacity, 0)) {
		if (state & (KGMP_CHAN_RING_HELD | KGMP_CHAN_RING_CLOSED))
			return RING_ASK_MODULE;
		return state & KGMP_CHAN_RING_WRITING ? RING_RACED : -EAGAIN;
	}
	tail = (state >> KGMP_CHAN_RING_HEAD_SHIFT) + state;
	if (__builtin_expect(!replace(&ring->state, &state, state | KGMP_CHAN_RING_WRITING), 0))
		return RING_RACED;
	store_relaxed(&ring->slots[tail & ring->mask], value);
	/* Publishes the value. Pairs with ring_still_serves(), free_finished() and the module. */
	state = fetch_add(&ring->state, 1 - KGMP_CHAN_RING_WRITING);
	return state & KGMP_CHAN_RING_HELD ? RING_ASK_MODULE : 0;
}

/* It may write to @value even if it fails. */
static inline __attribute__((always_inline)) int ring_recv_once(kgmp_chan c, long *value)
{
	struct ring *ring = ring_of(c);
	uint64_t state, slot, next;

	if (!ring)
		return RING_ASK_MODULE;
	state = load_relaxed(&ring->state);
	if (!ring_still_serves(c))
		return RING_ASK_MODULE;
	/* HELD is the sign bit of the low 16 bits, so this tests for held or empty. */
	if (__builtin_expect((int16_t)state <= 0, 0))
		return state & (KGMP_CHAN_RING_HELD | KGMP_CHAN_RING_CLOSED) ? RING_ASK_MODULE :
									       -EAGAIN;
	slot = state >> KGMP_CHAN_RING_HEAD_SHIFT & load_relaxed(&ring->mask);
	*value = load_relaxed(&ring->slots[slot]);
	next = state + (1 << KGMP_CHAN_RING_HEAD_SHIFT) - 1;
	/* Frees the slot. Pairs with the replace() of the sender that fills it next. */
	return __builtin_expect(replace(&ring->state, &state, next), 1) ? 0 : RING_RACED;
}

#endif
