// SPDX-License-Identifier: GPL-2.0-only
/* Making, reusing and freeing the slots that channels live in. */
#include <kunit/visibility.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "sync/chan_ring.h"
#include "sync/chan_table.h"

#define BLOCK_BYTES (KGMP_BLOCK_CHANS * sizeof(struct kgmp_chan))
#define EMPTY_BLOCKS_KEPT 4
/* The bits of a handle that count its slot's uses. */
#define USES (S64_MAX & ~(s64)(2 * KGMP_CHAN_HAS_RING - 1))
/* New slots start from the highest count of any freed slot, so a block past this is never freed. */
#define TOO_WORN (S64_MAX / 2)

/* These stand in for what is missing from any table, which spares each lookup two branches. */
static struct kgmp_chan no_block[KGMP_BLOCK_CHANS] = {
	[0 ... KGMP_BLOCK_CHANS - 1] = { .lock = __SPIN_LOCK_UNLOCKED(no_block.lock),
					 .handle = -1 },
};

static struct kgmp_chan_shelf no_shelf = { .blocks = { [0 ... KGMP_SHELF_BLOCKS - 1] = no_block } };

/* @table starts as zero. */
void kgmp_chan_table_init(struct kgmp_chan_table *table, struct kgmp_budget *budget, u32 max_chans,
			  u32 max_capacity)
{
	for (int i = 0; i < ARRAY_SIZE(table->shelves); i++)
		table->shelves[i] = &no_shelf;
	table->budget = budget;
	table->max_chans = min(max_chans, KGMP_CHANS_MAX);
	table->max_capacity = min(max_capacity, KGMP_CHAN_CAPACITY_MAX);
	spin_lock_init(&table->lock);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_table_init);

/* @memory is of the kind that @buffer says, and no channel has it any more. */
void kgmp_chan_buffer_free(struct kgmp_chan_table *table, enum kgmp_chan_buffer buffer,
			   void *memory, u32 capacity)
{
	const struct kgmp_chan_store *store = memory;

	if (buffer == KGMP_IN_RING)
		kgmp_chan_ring_destroy(table, memory);
	else
		kgmp_budget_free(table->budget, KGMP_MEMORY_CHANNELS, memory,
				 buffer == KGMP_IN_STORE ?
					 kgmp_chan_store_size(capacity, store->size) :
					 capacity * sizeof(u64));
}

static struct kgmp_chan_shelf **shelf_for(struct kgmp_chan_table *table, u32 number)
{
	return &table->shelves[number / KGMP_SHELF_BLOCKS];
}

/* NULL if the table has no block of that @number. */
static struct kgmp_chan *block_at(struct kgmp_chan_table *table, u32 number)
{
	struct kgmp_chan *block = (*shelf_for(table, number))->blocks[number % KGMP_SHELF_BLOCKS];

	return block == no_block ? NULL : block;
}

static u8 *nr_free_in(struct kgmp_chan_table *table, u32 number)
{
	return &(*shelf_for(table, number))->nr_free[number % KGMP_SHELF_BLOCKS];
}

static u32 block_of_free(const struct kgmp_chan *chan)
{
	return (~chan->handle & (KGMP_CHANS_MAX - 1)) / KGMP_BLOCK_CHANS;
}

/* No G may be left. A table that is all zero is fine. */
void kgmp_chan_table_fini(struct kgmp_chan_table *table)
{
	for (u32 number = 0; number < table->end; number++) {
		struct kgmp_chan *block = block_at(table, number);

		for (struct kgmp_chan *chan = block; block && chan < block + KGMP_BLOCK_CHANS;
		     chan++) {
			if (chan->handle > 0)
				kgmp_chan_buffer_free(table, kgmp_chan_buffer_of(chan),
						      chan->values, chan->capacity);
		}
		kvfree(block);
		cond_resched();
	}
	for (int i = 0; i < ARRAY_SIZE(table->shelves); i++) {
		if (table->shelves[i] != &no_shelf)
			kvfree(table->shelves[i]);
	}
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_table_fini);

/* A slot, -EMFILE, or NULL if the table has to grow. */
static struct kgmp_chan *take_free(struct kgmp_chan_table *table)
{
	struct kgmp_chan *chan;

	guard(spinlock)(&table->lock);
	if (table->nr_taken == table->max_chans)
		return ERR_PTR(-EMFILE);
	chan = hlist_entry_safe(table->free.first, struct kgmp_chan, free);
	if (!chan)
		return NULL;
	__hlist_del(&chan->free);
	table->nr_taken++;
	if ((*nr_free_in(table, block_of_free(chan)))-- == KGMP_BLOCK_CHANS)
		table->nr_empty--;
	return chan;
}

static void list_slots(struct kgmp_chan_table *table, struct kgmp_chan *block, u32 number)
{
	for (int i = KGMP_BLOCK_CHANS - 1; i >= 0; i--) {
		spin_lock_init(&block[i].lock);
		kgmp_fifo_init(&block[i].senders);
		kgmp_fifo_init(&block[i].receivers);
		block[i].handle = ~(table->worn | (number * KGMP_BLOCK_CHANS + i));
		hlist_add_head(&block[i].free, &table->free);
	}
	*nr_free_in(table, number) = KGMP_BLOCK_CHANS;
	table->nr_empty++;
}

/*
 * Puts *@block in the lowest free place, unless a slot has become free meanwhile. Sets *@block and
 * *@shelf to NULL if it has used them. False if it needs a shelf, and *@shelf is NULL.
 */
static bool install(struct kgmp_chan_table *table, struct kgmp_chan **block,
		    struct kgmp_chan_shelf **shelf)
{
	struct kgmp_chan_shelf **place;

	guard(spinlock)(&table->lock);
	if (!hlist_empty(&table->free) || table->nr_taken == table->max_chans)
		return true;
	while (block_at(table, table->vacant))
		table->vacant++;
	place = shelf_for(table, table->vacant);
	if (*place == &no_shelf) {
		if (!*shelf)
			return false;
		**shelf = no_shelf;
		/* Pairs with the first load in kgmp_chan_lock(). */
		smp_store_release(place, *shelf);
		*shelf = NULL;
	}
	list_slots(table, *block, table->vacant);
	/* Pairs with the second load in kgmp_chan_lock(). */
	smp_store_release(&(*place)->blocks[table->vacant % KGMP_SHELF_BLOCKS], *block);
	*block = NULL;
	(*place)->nr_blocks++;
	table->nr_blocks++;
	table->end = max(table->end, table->vacant + 1);
	return true;
}

/* Allocates with no lock held, since an allocation may shrink this very table. */
static bool grow(struct kgmp_chan_table *table)
{
	struct kgmp_budget *budget = table->budget;
	struct kgmp_chan *block = kgmp_budget_alloc(budget, KGMP_MEMORY_CHANNELS, BLOCK_BYTES,
						    __GFP_ZERO);
	struct kgmp_chan_shelf *shelf = NULL;
	bool grown = block && install(table, &block, &shelf);

	if (block && !grown) {
		shelf = kgmp_budget_alloc(budget, KGMP_MEMORY_CHANNELS, sizeof(*shelf), 0);
		grown = install(table, &block, &shelf);
	}
	kgmp_budget_free(budget, KGMP_MEMORY_CHANNELS, shelf, sizeof(*shelf));
	kgmp_budget_free(budget, KGMP_MEMORY_CHANNELS, block, BLOCK_BYTES);
	return grown;
}

/* A free slot, -EMFILE or -ENOMEM. May sleep. */
struct kgmp_chan *kgmp_chan_slot_get(struct kgmp_chan_table *table)
{
	struct kgmp_chan *chan;

	while (!(chan = take_free(table))) {
		if (!grow(table))
			return take_free(table) ?: ERR_PTR(-ENOMEM);
	}
	return chan;
}

void kgmp_chan_slot_put(struct kgmp_chan_table *table, struct kgmp_chan *chan)
{
	if (unlikely(kgmp_chan_next_handle(chan) < 0))
		return;
	guard(spinlock)(&table->lock);
	hlist_add_head(&chan->free, &table->free);
	table->nr_taken--;
	if (++*nr_free_in(table, block_of_free(chan)) == KGMP_BLOCK_CHANS &&
	    ++table->nr_empty > EMPTY_BLOCKS_KEPT)
		kgmp_budget_review_soon(table->budget);
}

static s64 most_uses(const struct kgmp_chan *empty_block)
{
	s64 uses = 0;

	for (int i = 0; i < KGMP_BLOCK_CHANS; i++)
		uses = max(uses, ~empty_block[i].handle & USES);
	return uses;
}

/* Takes out block @number if it is empty, and returns it. An emptied shelf goes to *@shelf. */
static struct kgmp_chan *detach(struct kgmp_chan_table *table, u32 number,
				struct kgmp_chan_shelf **shelf)
{
	struct kgmp_chan_shelf **place = shelf_for(table, number);
	struct kgmp_chan *block = block_at(table, number);
	s64 uses;

	lockdep_assert_held(&table->lock);
	if (!block || *nr_free_in(table, number) != KGMP_BLOCK_CHANS)
		return NULL;
	uses = most_uses(block);
	if (uses > TOO_WORN)
		return NULL;
	table->worn = max(table->worn, uses);
	for (int i = 0; i < KGMP_BLOCK_CHANS; i++)
		__hlist_del(&block[i].free);
	WRITE_ONCE((*place)->blocks[number % KGMP_SHELF_BLOCKS], no_block);
	if (!--(*place)->nr_blocks)
		*shelf = xchg(place, &no_shelf);
	table->nr_empty--;
	table->nr_blocks--;
	table->vacant = min(table->vacant, number);
	return block;
}

/* Frees the empty blocks, the highest first, and keeps a few unless @all is set. May sleep. */
void kgmp_chan_table_shrink(struct kgmp_chan_table *table, bool all)
{
	struct kgmp_budget *budget = table->budget;
	u32 number;

	scoped_guard(spinlock, &table->lock)
		number = table->end;
	while (number--) {
		struct kgmp_chan_shelf *shelf = NULL;
		struct kgmp_chan *block;

		scoped_guard(spinlock, &table->lock) {
			if (table->nr_empty <= (all ? 0 : EMPTY_BLOCKS_KEPT))
				return;
			block = detach(table, number, &shelf);
			if (table->end == number + 1 && !block_at(table, number))
				table->end = number;
		}
		kgmp_budget_free_rcu(budget, KGMP_MEMORY_CHANNELS, block, BLOCK_BYTES);
		kgmp_budget_free_rcu(budget, KGMP_MEMORY_CHANNELS, shelf, sizeof(*shelf));
		cond_resched();
	}
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_table_shrink);

/* The bytes that the free slots take. */
u64 kgmp_chan_table_spare_bytes(struct kgmp_chan_table *table)
{
	guard(spinlock)(&table->lock);
	return (u64)(table->nr_blocks * KGMP_BLOCK_CHANS - table->nr_taken) *
	       (kmalloc_size_roundup(BLOCK_BYTES) / KGMP_BLOCK_CHANS);
}
