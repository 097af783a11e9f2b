/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The channels of one runtime, and the handles that name them.
 *
 * A lookup takes no reference: it locks whatever is in the handle's slot, and then compares the
 * handle. The bits above the slot's number are KGMP_CHAN_HAS_RING and a count of its uses, so no
 * handle is given out twice. A block whose slots are all free can be freed, after an RCU grace
 * period.
 */
#ifndef _KGMP_SYNC_CHAN_TABLE_H
#define _KGMP_SYNC_CHAN_TABLE_H

#include <kgmp/chan_ring.h>
#include <linux/cleanup.h>
#include <linux/rcupdate.h>
#include <linux/spinlock.h>

#include "sched/budget.h"
#include "sync/fifo.h"

struct kgmp_chan_ring;
struct kgmp_g;

#define KGMP_CHAN_SLOT_BITS 24
#define KGMP_CHANS_MAX (1U << KGMP_CHAN_SLOT_BITS)
#define KGMP_CHAN_CAPACITY_MAX (1U << 27)

static_assert(KGMP_CHAN_HAS_RING == KGMP_CHANS_MAX);

/* A block is a page of slots, and a shelf is an array of pointers to blocks. */
#define KGMP_BLOCK_CHANS 64
#define KGMP_SHELF_BLOCKS 512
#define KGMP_SHELF_CHANS (KGMP_SHELF_BLOCKS * KGMP_BLOCK_CHANS)

/* Access to the memory that holds rings and sized values. Check a range with @holds first. */
struct kgmp_chan_memory {
	bool (*holds)(struct kgmp_g *self, u64 address, size_t size);
	void (*read)(struct kgmp_g *self, void *to, u64 address, size_t size);
	void (*write)(struct kgmp_g *self, u64 address, const void *from, size_t size);
	/* The kernel's address for a word, good for its whole page until the step ends. */
	u64 *(*word)(struct kgmp_g *self, u64 address);
};

/* Where a channel keeps its values. */
enum kgmp_chan_buffer {
	KGMP_IN_VALUES,
	KGMP_IN_RING,
	KGMP_IN_STORE,
};

/* The buffer of a sized channel. Every value passes through it, so it has one slot to spare. */
struct kgmp_chan_store {
	const struct kgmp_chan_memory *memory;
	size_t size;
	u8 slots[];
};

/* One cache line. Live ops wait in @senders only if it is full, and in @receivers only if empty. */
struct kgmp_chan {
	spinlock_t lock; /* for all fields, while the slot is in use */
	u32 capacity : 30;
	u32 closed : 1;
	u32 sized : 1;
	s64 handle; /* holds the complement of the last handle while the slot is free */
	struct kgmp_fifo senders;
	struct kgmp_fifo receivers;
	union {
		struct {
			union {
				u64 *values;
				struct kgmp_chan_store *store; /* if it is sized */
				struct kgmp_chan_ring *ring; /* if its handle says so */
			};
			u32 oldest;
			u32 count;
		};
		struct hlist_node free; /* under the table's lock */
	};
};

struct kgmp_chan_shelf {
	struct kgmp_chan *blocks[KGMP_SHELF_BLOCKS];
	u8 nr_free[KGMP_SHELF_BLOCKS];
	u32 nr_blocks;
};

struct kgmp_chan_table {
	/* A shelf or a block that is missing has a stand-in, whose slots match no handle. */
	struct kgmp_chan_shelf *shelves[KGMP_CHANS_MAX / KGMP_SHELF_CHANS];
	struct kgmp_budget *budget;
	u32 max_chans;
	u32 max_capacity;

	spinlock_t lock ____cacheline_aligned_in_smp; /* for the rest, and for writing to shelves */
	struct hlist_head free;
	u32 nr_taken; /* slots */
	u32 nr_blocks;
	u32 nr_empty; /* blocks whose slots are all free */
	u32 vacant; /* every block below this one exists */
	u32 end; /* no block from this one on exists */
	s64 worn; /* the highest count of uses of any freed slot, shifted as in a handle */
	atomic_long_t ring_pages; /* references that rings hold; needs no lock */
};

/* An RCU read section. Disabling preemption is cheaper, but PREEMPT_RT allows no spinlock then. */
#ifdef CONFIG_PREEMPT_RT
#define kgmp_keep_chan_slots() guard(rcu)()
#else
#define kgmp_keep_chan_slots() guard(preempt)()
#endif

void kgmp_chan_table_init(struct kgmp_chan_table *table, struct kgmp_budget *budget, u32 max_chans,
			  u32 max_capacity);
void kgmp_chan_table_fini(struct kgmp_chan_table *table);
void kgmp_chan_table_shrink(struct kgmp_chan_table *table, bool all);
u64 kgmp_chan_table_spare_bytes(struct kgmp_chan_table *table);
struct kgmp_chan *kgmp_chan_slot_get(struct kgmp_chan_table *table);
void kgmp_chan_slot_put(struct kgmp_chan_table *table, struct kgmp_chan *chan);
void kgmp_chan_buffer_free(struct kgmp_chan_table *table, enum kgmp_chan_buffer buffer,
			   void *memory, u32 capacity);

/* The handle that a free slot gets next. It is negative once the slot has used them all. */
static inline s64 kgmp_chan_next_handle(const struct kgmp_chan *chan)
{
	return (u64)(~chan->handle | KGMP_CHAN_HAS_RING) + KGMP_CHAN_HAS_RING;
}

static inline bool kgmp_chan_has_ring(s64 handle)
{
	return handle & KGMP_CHAN_HAS_RING;
}

static inline enum kgmp_chan_buffer kgmp_chan_buffer_of(const struct kgmp_chan *chan)
{
	if (kgmp_chan_has_ring(chan->handle))
		return KGMP_IN_RING;
	return chan->sized ? KGMP_IN_STORE : KGMP_IN_VALUES;
}

static inline size_t kgmp_chan_store_size(u64 capacity, size_t value_size)
{
	return sizeof(struct kgmp_chan_store) + (capacity + 1) * value_size;
}

/* The channel that @handle names, locked; or NULL. */
static __always_inline struct kgmp_chan *kgmp_chan_lock(const struct kgmp_chan_table *table,
							s64 handle)
{
	u32 slot = handle & (KGMP_CHANS_MAX - 1);
	const struct kgmp_chan_shelf *shelf;
	struct kgmp_chan *chan;

	if (unlikely(handle < 0))
		return NULL;
	kgmp_keep_chan_slots();
	/* Both loads pair with the releases in install(), by their address dependency. */
	shelf = READ_ONCE(table->shelves[slot / KGMP_SHELF_CHANS]);
	chan = READ_ONCE(shelf->blocks[slot % KGMP_SHELF_CHANS / KGMP_BLOCK_CHANS]) +
	       slot % KGMP_BLOCK_CHANS;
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
