/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The channels of one runtime, and the handles that name them.
 *
 * A channel's memory stays a channel until the table goes, so a lookup needs no reference and no
 * RCU: it locks whatever is in the handle's slot, and then compares the handle. The bits above the
 * slot's number are KGMP_CHAN_HAS_RING and a count of its uses, so no handle is given out twice.
 */
#ifndef _KGMP_SYNC_CHAN_TABLE_H
#define _KGMP_SYNC_CHAN_TABLE_H

#include <kgmp/chan_ring.h>
#include <linux/mutex.h>
#include <linux/nospec.h>
#include <linux/spinlock.h>

#include "sync/fifo.h"

struct kgmp_chan_ring;
struct kgmp_g;

#define KGMP_CHAN_SLOT_BITS 24
#define KGMP_CHANS_MAX (1U << KGMP_CHAN_SLOT_BITS)
#define KGMP_CHAN_CAPACITY_MAX (1U << 27)

static_assert(KGMP_CHAN_HAS_RING == KGMP_CHANS_MAX);

/* Slots come in blocks, and blocks in shelves. Each fills a page. */
#define KGMP_BLOCK_CHANS 64
#define KGMP_SHELF_BLOCKS 512
#define KGMP_SHELF_CHANS (KGMP_SHELF_BLOCKS * KGMP_BLOCK_CHANS)

/* Where rings are, and the values of sized channels. Only a checked range is touched. */
struct kgmp_chan_memory {
	bool (*holds)(struct kgmp_g *self, u64 address, size_t size);
	void (*read)(struct kgmp_g *self, void *to, u64 address, size_t size);
	void (*write)(struct kgmp_g *self, u64 address, const void *from, size_t size);
	/* The kernel's address for a word, good for its whole page and for the table's life. */
	u64 *(*word)(struct kgmp_g *self, u64 address);
};

/* The buffer of a sized channel. Every value passes through it, so it has one slot to spare. */
struct kgmp_chan_store {
	const struct kgmp_chan_memory *memory;
	size_t size;
	u8 slots[];
};

/* One cache line. Live ops wait in @senders only if it is full, and in @receivers if empty. */
struct kgmp_chan {
	spinlock_t lock; /* for all of it, while it is in use */
	u32 capacity : 30;
	u32 closed : 1;
	u32 sized : 1;
	s64 handle; /* its complement while the slot is free */
	struct kgmp_fifo senders;
	struct kgmp_fifo receivers;
	union {
		u64 *values;
		struct kgmp_chan_store *store; /* if it is sized */
		struct kgmp_chan_ring *ring; /* if its handle says so */
	};
	union {
		struct {
			u32 oldest;
			u32 count;
		};
		struct kgmp_chan *next_free;
	};
};

struct kgmp_chan_table {
	struct kgmp_chan ***shelves;
	u32 nr_slots; /* only grows, with a release */
	u32 max_chans;
	u32 max_capacity;

	spinlock_t free_lock ____cacheline_aligned_in_smp; /* for @free */
	struct kgmp_chan *free;
	struct mutex grow_lock; /* serializes growth */
};

int kgmp_chan_table_init(struct kgmp_chan_table *table, u32 max_chans, u32 max_capacity);
void kgmp_chan_table_fini(struct kgmp_chan_table *table);
struct kgmp_chan *kgmp_chan_slot_get(struct kgmp_chan_table *table);
void kgmp_chan_slot_put(struct kgmp_chan_table *table, struct kgmp_chan *chan);

static inline struct kgmp_chan *kgmp_chan_slot(const struct kgmp_chan_table *table, u32 slot)
{
	struct kgmp_chan **shelf = table->shelves[slot / KGMP_SHELF_CHANS];

	return &shelf[slot % KGMP_SHELF_CHANS / KGMP_BLOCK_CHANS][slot % KGMP_BLOCK_CHANS];
}

/* The handle that a free slot gets next. It is negative once the slot has used them all. */
static inline s64 kgmp_chan_next_handle(const struct kgmp_chan *chan)
{
	return (u64)(~chan->handle | KGMP_CHAN_HAS_RING) + KGMP_CHAN_HAS_RING;
}

static inline bool kgmp_chan_has_ring(s64 handle)
{
	return handle & KGMP_CHAN_HAS_RING;
}

/* The channel that @handle names, locked; or NULL. */
static __always_inline struct kgmp_chan *kgmp_chan_lock(const struct kgmp_chan_table *table,
							s64 handle)
{
	/* Pairs with the release in add_block(). */
	u32 nr_slots = smp_load_acquire(&table->nr_slots);
	u32 slot = handle & (KGMP_CHANS_MAX - 1);
	struct kgmp_chan *chan;

	if (unlikely(handle < 0 || slot >= nr_slots))
		return NULL;
	chan = kgmp_chan_slot(table, array_index_nospec(slot, nr_slots));
	spin_lock(&chan->lock);
	if (likely(chan->handle == handle))
		return chan;
	spin_unlock(&chan->lock);
	return NULL;
}

static __always_inline void kgmp_chan_unlock(struct kgmp_chan *chan)
{
	spin_unlock(&chan->lock);
}

#endif
