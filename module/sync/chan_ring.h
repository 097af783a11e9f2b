/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's side of a channel's ring in the arena. <kgmp/chan_ring.h> has the tasks' side. */
#ifndef _KGMP_SYNC_CHAN_RING_H
#define _KGMP_SYNC_CHAN_RING_H

#include <kgmp/chan_ring.h>

#include "sync/chan_table.h"

/* All under the channel's lock. */
struct kgmp_chan_ring {
	u64 *state;
	u64 head; /* valid only while the ring is held, like the channel's count */
	u64 spare; /* stands in for @unsafe */
	u32 unsafe; /* the slot that an overtaken sender may still write to, or U32_MAX */
	u32 mask;
	u32 first; /* slot 0, in words from the start of pages[0] */
	bool held;
	u64 *pages[]; /* with a reference to each */
};

struct kgmp_chan_ring *kgmp_chan_ring_create(struct kgmp_chan_table *table, struct kgmp_g *self,
					     u64 address, u32 slots,
					     const struct kgmp_chan_memory *memory);
void kgmp_chan_ring_destroy(struct kgmp_chan_table *table, struct kgmp_chan_ring *ring);

/* Takes the ring from the tasks, if they have it, and brings the channel's count up to date. */
void kgmp_chan_ring_hold(struct kgmp_chan *chan);
/* Lends the ring to the tasks again, unless an overtaken sender has yet to finish. */
void kgmp_chan_ring_lend(struct kgmp_chan *chan);

/* For a ring that is held. */
void kgmp_chan_ring_push(struct kgmp_chan *chan, u64 value);
u64 kgmp_chan_ring_pop(struct kgmp_chan *chan);

#endif
