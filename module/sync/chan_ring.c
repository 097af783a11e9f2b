// SPDX-License-Identifier: GPL-2.0-only
/*
 * Taking a channel's ring from the tasks, and lending it back. selftests/model/chan_ring.pml
 * checks the protocol.
 *
 * One atomic addition sets HELD, after which no task can complete a send or a receive. The module
 * then owns the head and the count that it found, until a store of the state lends the ring back.
 *
 * That addition may overtake a sender that has set WRITING. The sender will find HELD and start
 * over with a trap, but before that it may store its value, at any time. Nobody waits for it: a
 * spare word in the module stands in for its slot, and the ring stays held until WRITING is clear.
 *
 * The arena can hold anything. A count is cut to the capacity and a position to the ring's size,
 * and no loop depends on either, so garbage only makes the channel deliver garbage.
 */
#include <linux/atomic.h>
#include <linux/mm.h>

#include "sync/chan_ring.h"

#define PAGE_WORDS (PAGE_SIZE / sizeof(u64))
#define NO_SLOT U32_MAX

static u64 *slot_in_arena(const struct kgmp_chan_ring *ring, u32 slot)
{
	u32 word = ring->first + slot;

	return &ring->pages[word / PAGE_WORDS][word % PAGE_WORDS];
}

static u64 *place_of(struct kgmp_chan_ring *ring, u64 position)
{
	u32 slot = position & ring->mask;

	return unlikely(slot == ring->unsafe) ? &ring->spare : slot_in_arena(ring, slot);
}

static void take_over(struct kgmp_chan_ring *ring, u64 state)
{
	ring->held = true;
	ring->head = state >> KGMP_CHAN_RING_HEAD_SHIFT;
	if (unlikely(state & KGMP_CHAN_RING_WRITING))
		ring->unsafe = (ring->head + (state & KGMP_CHAN_RING_COUNT)) & ring->mask;
}

static u32 count_pages(u32 first, u32 slots)
{
	return DIV_ROUND_UP(first + slots, PAGE_WORDS);
}

void kgmp_chan_ring_destroy(struct kgmp_chan_table *table, struct kgmp_chan_ring *ring)
{
	u32 nr_pages = count_pages(ring->first, ring->mask + 1);

	for (u32 i = 0; i < nr_pages; i++)
		put_page(virt_to_page(ring->pages[i]));
	atomic_long_sub(nr_pages, &table->ring_pages);
	kgmp_budget_free(table->budget, KGMP_MEMORY_CHANNELS, ring,
			 struct_size(ring, pages, nr_pages));
}

/*
 * A program can put the pages of a live ring back in the pool. The ring's references then keep
 * them, uncharged. To bound that, all rings together may refer to at most the runtime's limit on
 * memory. Past that, channels do without a ring.
 */
static struct kgmp_chan_ring *alloc_ring(struct kgmp_chan_table *table, u32 nr_pages)
{
	u64 pages = atomic_long_add_return(nr_pages, &table->ring_pages);
	struct kgmp_budget *budget = table->budget;
	struct kgmp_chan_ring *ring = ERR_PTR(-ENOSYS);

	if (!budget->limit || pages <= PFN_DOWN(budget->limit))
		ring = kgmp_budget_alloc(budget, KGMP_MEMORY_CHANNELS,
					 struct_size(ring, pages, nr_pages), 0);
	if (IS_ERR_OR_NULL(ring))
		atomic_long_sub(nr_pages, &table->ring_pages);
	return ring ?: ERR_PTR(-ENOMEM);
}

/* An empty ring that is held, or an error. @slots is a power of two. May sleep. */
struct kgmp_chan_ring *kgmp_chan_ring_create(struct kgmp_chan_table *table, struct kgmp_g *self,
					     u64 address, u32 slots,
					     const struct kgmp_chan_memory *memory)
{
	u32 first = offset_in_page(address) / sizeof(u64) + 1;
	u32 nr_pages = count_pages(first, slots);
	struct kgmp_chan_ring *ring;

	if (!IS_ALIGNED(address, sizeof(u64)) ||
	    !memory->holds(self, address, (1 + slots) * sizeof(u64)))
		return ERR_PTR(-EFAULT);
	ring = alloc_ring(table, nr_pages);
	if (IS_ERR(ring))
		return ring;
	*ring = (struct kgmp_chan_ring){ .unsafe = NO_SLOT, .mask = slots - 1, .first = first };
	for (u32 i = 0; i < nr_pages; i++) {
		ring->pages[i] = memory->word(self, (address & PAGE_MASK) + i * PAGE_SIZE);
		get_page(virt_to_page(ring->pages[i]));
	}
	ring->state = &ring->pages[0][first - 1];

	/* A sender on the ring's last channel may still be under way. Pairs with its addition. */
	take_over(ring, smp_load_acquire(ring->state));
	ring->head++;
	return ring;
}

void kgmp_chan_ring_hold(struct kgmp_chan *chan)
{
	struct kgmp_chan_ring *ring = chan->ring;
	u64 state;

	if (ring->held)
		return;
	/*
	 * Pairs with the tasks' atomic updates of the state. It adds, since on x86 an OR that
	 * returns the old value is a cmpxchg loop, which a task could keep failing.
	 */
	state = atomic64_fetch_add(KGMP_CHAN_RING_HELD, (atomic64_t *)ring->state);
	take_over(ring, state);
	chan->count = min_t(u32, state & KGMP_CHAN_RING_COUNT, chan->capacity);
}

void kgmp_chan_ring_lend(struct kgmp_chan *chan)
{
	struct kgmp_chan_ring *ring = chan->ring;
	u64 state = ring->head << KGMP_CHAN_RING_HEAD_SHIFT | chan->count;

	if (unlikely(ring->unsafe != NO_SLOT)) {
		/* Pairs with the sender's addition, which follows its store. */
		if (smp_load_acquire(ring->state) & KGMP_CHAN_RING_WRITING)
			return;
		WRITE_ONCE(*slot_in_arena(ring, ring->unsafe), ring->spare);
		ring->unsafe = NO_SLOT;
	}
	ring->held = false;
	/* Pairs with a task's load of the state. */
	smp_store_release(ring->state, chan->closed ? state | KGMP_CHAN_RING_CLOSED : state);
}

void kgmp_chan_ring_push(struct kgmp_chan *chan, u64 value)
{
	u64 *place = place_of(chan->ring, chan->ring->head + chan->count++);

	WRITE_ONCE(*place, value);
}

u64 kgmp_chan_ring_pop(struct kgmp_chan *chan)
{
	const u64 *place = place_of(chan->ring, chan->ring->head++);

	chan->count--;
	return READ_ONCE(*place);
}
