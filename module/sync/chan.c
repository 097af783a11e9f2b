// SPDX-License-Identifier: GPL-2.0-only
/* Making and closing channels, and the transfers that chan_transfer.h leaves out of line. */
#include <kgmp/trap_sync.h>
#include <kunit/visibility.h>

#include "sync/chan_transfer.h"

/* Waiters that a close wakes before it lets go of the lock and the CPU. */
#define CLOSE_BATCH 64

static void store_push(struct kgmp_chan *chan, struct kgmp_g *self, u64 address)
{
	struct kgmp_chan_store *store = chan->store;
	u32 slot = (chan->oldest + chan->count++) % (chan->capacity + 1);

	store->memory->read(self, store->slots + slot * store->size, address, store->size);
}

static void store_pop(struct kgmp_chan *chan, struct kgmp_g *self, u64 address)
{
	struct kgmp_chan_store *store = chan->store;

	store->memory->write(self, address, store->slots + chan->oldest * store->size, store->size);
	chan->oldest = (chan->oldest + 1) % (chan->capacity + 1);
	chan->count--;
}

/*
 * Transfers a value on a sized channel. An op is queued only after its address has passed the check
 * here, so a peer's copy cannot fail.
 */
int kgmp_chan_try_copy(struct kgmp_chan *chan, struct kgmp_g *self, u64 address, bool send,
		       struct kgmp_chan_op **peer)
{
	if (!chan->sized)
		return -EINVAL;
	if (!chan->store->memory->holds(self, address, chan->store->size))
		return -EFAULT;
	if (!chan->closed)
		*peer = kgmp_chan_claim_oldest(send ? &chan->receivers : &chan->senders, 0);
	else if (send || !chan->count)
		return -EPIPE;
	if (!*peer && chan->count == (send ? chan->capacity : 0))
		return -EAGAIN;

	if (send || *peer)
		store_push(chan, self, send ? address : (*peer)->value);
	if (!send || *peer)
		store_pop(chan, self, send ? (*peer)->value : address);
	return 0;
}

int kgmp_chan_transfer_ringed(struct kgmp_chan_table *table, struct kgmp_g *self,
			      struct kgmp_chan_op *op, bool send, bool wait)
{
	return kgmp_chan_transfer(table, self, op, send, wait, KGMP_IN_RING);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_transfer_ringed);

static noinline int transfer_sized(struct kgmp_chan_table *table, struct kgmp_g *self,
				   struct kgmp_chan_op *op, bool wait)
{
	op->kind = KGMP_CHAN_SIZED;
	return kgmp_chan_transfer(table, self, op, op->send, wait, KGMP_IN_STORE);
}

int kgmp_chan_copy(struct kgmp_chan_table *table, struct kgmp_g *self, struct kgmp_chan_op *op)
{
	return kgmp_g_interrupted(self) ?: transfer_sized(table, self, op, true);
}

/* Does @op now, or gives -EAGAIN. */
int kgmp_chan_try(struct kgmp_chan_table *table, struct kgmp_g *self, struct kgmp_chan_op *op)
{
	int err = kgmp_chan_transfer_plain(table, self, op, op->send, false);

	if (unlikely(err == -EINVAL) && op->kind != KGMP_CHAN_PLAIN)
		return transfer_sized(table, self, op, false);
	return err;
}

/* @self cannot be its own peer, so its ops do not count. A dead op does: the next try drops it. */
static bool may_be_ready(struct kgmp_chan *chan, struct kgmp_g *self, bool send)
{
	struct kgmp_chan_op *peer;

	if (chan->closed || (send ? chan->count < chan->capacity : chan->count))
		return true;
	hlist_for_each_entry(peer, &kgmp_chan_queue(chan, !send)->head, link) {
		if (peer->g != self)
			return true;
	}
	return false;
}

static bool is_last_in(struct kgmp_fifo *queue, struct kgmp_g *self)
{
	struct kgmp_chan_op *last = kgmp_chan_op_of(kgmp_fifo_last(queue));

	return last && last->g == self;
}

/*
 * Queues @op for the wait that @self has open, which a peer may then end with @ticket. Returns
 * false, with nothing queued, if @op may be ready and is worth another try.
 */
bool kgmp_chan_watch(struct kgmp_chan_table *table, struct kgmp_g *self, struct kgmp_chan_op *op,
		     int ticket)
{
	bool ringed = kgmp_chan_has_ring(op->handle);
	struct kgmp_chan *chan = kgmp_chan_lock_and_hold(table, op->handle, ringed);
	bool ready;

	if (!chan)
		return false;
	op->link.pprev = NULL;
	ready = may_be_ready(chan, self, op->send);
	/* An op right behind one of the same G could never win, and would slow may_be_ready(). */
	if (!ready && !is_last_in(kgmp_chan_queue(chan, op->send), self))
		kgmp_chan_enqueue(chan, self, op, op->send, ticket);
	kgmp_chan_lend_and_unlock(chan, ringed);
	return !ready;
}

/* The channel may have been freed since, but then the op is off its queue. */
void kgmp_chan_unwatch(struct kgmp_chan_op *op)
{
	kgmp_keep_chan_slots();
	__kgmp_chan_unwatch(op);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_unwatch);

/* The channel takes over @memory, which is of the kind that @buffer says. */
static s64 make(struct kgmp_chan_table *table, u32 capacity, enum kgmp_chan_buffer buffer,
		void *memory)
{
	struct kgmp_chan *chan = kgmp_chan_slot_get(table);
	s64 handle;

	if (IS_ERR(chan)) {
		kgmp_chan_buffer_free(table, buffer, memory, capacity);
		return PTR_ERR(chan);
	}
	spin_lock(&chan->lock);
	handle = kgmp_chan_next_handle(chan) | (buffer == KGMP_IN_RING ? KGMP_CHAN_HAS_RING : 0);
	chan->handle = handle;
	chan->capacity = capacity;
	chan->closed = false;
	chan->sized = buffer == KGMP_IN_STORE;
	chan->values = memory;
	chan->oldest = 0;
	chan->count = 0;
	kgmp_chan_lend_and_unlock(chan, buffer == KGMP_IN_RING);
	return handle;
}

s64 kgmp_chan_make_sized(struct kgmp_chan_table *table, u64 capacity, u64 size,
			 const struct kgmp_chan_memory *memory)
{
	struct kgmp_chan_store *store;

	if (!size || size > KGMP_VALUE_MAX ||
	    capacity > table->max_capacity / DIV_ROUND_UP(size, KGMP_VALUE_UNIT))
		return -EINVAL;
	store = kgmp_budget_alloc(table->budget, KGMP_MEMORY_CHANNELS,
				  kgmp_chan_store_size(capacity, size), 0);
	if (!store)
		return -ENOMEM;
	*store = (struct kgmp_chan_store){ .memory = memory, .size = size };
	return make(table, capacity, KGMP_IN_STORE, store);
}

s64 kgmp_chan_make_ring(struct kgmp_chan_table *table, struct kgmp_g *self, u64 capacity,
			u64 address, u64 slots, const struct kgmp_chan_memory *memory)
{
	struct kgmp_chan_ring *ring;

	if (!capacity || capacity > table->max_capacity || capacity > slots ||
	    slots > KGMP_CHAN_RING_SLOTS_MAX || !is_power_of_2(slots))
		return -EINVAL;
	ring = kgmp_chan_ring_create(table, self, address, slots, memory);
	return IS_ERR(ring) ? PTR_ERR(ring) : make(table, capacity, KGMP_IN_RING, ring);
}

s64 kgmp_chan_make(struct kgmp_chan_table *table, u64 capacity)
{
	u64 *values;

	if (capacity > table->max_capacity)
		return -EINVAL;
	if (!capacity)
		return make(table, 0, KGMP_IN_VALUES, NULL);
	values = kgmp_budget_alloc(table->budget, KGMP_MEMORY_CHANNELS, capacity * sizeof(*values),
				   0);
	return !values ? -ENOMEM : make(table, capacity, KGMP_IN_VALUES, values);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_make);

/* Returns whether no waiter is left. */
static bool fail_some_waiters(struct kgmp_chan *chan, struct kgmp_g *self)
{
	for (int i = 0; i < CLOSE_BATCH; i++) {
		struct kgmp_chan_op *op = kgmp_chan_claim_oldest(&chan->receivers, -EPIPE) ?:
						  kgmp_chan_claim_oldest(&chan->senders, -EPIPE);

		if (!op)
			return true;
		kgmp_ready(self, op->g);
	}
	return false;
}

/*
 * Closes a locked channel and wakes its waiters. Returns it, locked; or NULL if another G freed it
 * meanwhile, which has then woken the rest.
 */
static struct kgmp_chan *close_locked(struct kgmp_chan_table *table, struct kgmp_g *self,
				      struct kgmp_chan *chan)
{
	s64 handle = chan->handle;

	chan->closed = true;
	while (chan && !fail_some_waiters(chan, self)) {
		kgmp_chan_unlock(chan);
		cond_resched();
		chan = kgmp_chan_lock_and_hold(table, handle, kgmp_chan_has_ring(handle));
	}
	return chan;
}

int kgmp_chan_close(struct kgmp_chan_table *table, struct kgmp_g *self, s64 handle)
{
	struct kgmp_chan *chan = kgmp_chan_lock_and_hold(table, handle, kgmp_chan_has_ring(handle));
	int err = 0;

	if (!chan)
		return -EBADF;
	if (chan->closed)
		err = -EPIPE;
	else
		chan = close_locked(table, self, chan);
	if (chan)
		kgmp_chan_lend_and_unlock(chan, kgmp_chan_has_ring(handle));
	return err;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_close);

int kgmp_chan_free(struct kgmp_chan_table *table, struct kgmp_g *self, s64 handle)
{
	struct kgmp_chan *chan = kgmp_chan_lock_and_hold(table, handle, kgmp_chan_has_ring(handle));
	enum kgmp_chan_buffer buffer;

	if (chan)
		chan = close_locked(table, self, chan);
	if (!chan)
		return -EBADF;
	buffer = kgmp_chan_buffer_of(chan);
	chan->handle = ~handle;
	/* A ring stays held, so that a task with the stale handle traps. */
	kgmp_chan_unlock(chan);

	kgmp_chan_buffer_free(table, buffer, chan->values, chan->capacity);
	kgmp_chan_slot_put(table, chan);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_free);
