// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sending, receiving and closing.
 *
 * Whoever comes second does the work for both: it claims the waiting G, moves the value and readies
 * the G, which wakes with its op complete and need not lock the channel again. A queue can also
 * hold dead ops, whose G has been claimed for something else and has yet to take them out. They
 * are dropped as they reach the front.
 */
#include <kgmp/trap_sync.h>
#include <kunit/visibility.h>
#include <linux/slab.h>

#include "sync/chan.h"

/* Waiters that a close wakes before it lets go of the lock and the CPU. */
#define CLOSE_BATCH 64

static struct kgmp_chan_op *op_of(struct hlist_node *link)
{
	return hlist_entry_safe(link, struct kgmp_chan_op, link);
}

/* Claims the G of the oldest live op in @queue. The caller readies it. */
static __always_inline struct kgmp_chan_op *claim_oldest(struct kgmp_fifo *queue, int status)
{
	struct kgmp_chan_op *op;

	while ((op = op_of(queue->head.first))) {
		kgmp_fifo_remove(queue, &op->link);
		if (likely(kgmp_claim(op->g, op->ticket))) {
			op->status = status;
			return op;
		}
	}
	return NULL;
}

static __always_inline void buffer_push(struct kgmp_chan *chan, u64 value)
{
	u32 i = chan->oldest + chan->count++;

	chan->values[i < chan->capacity ? i : i - chan->capacity] = value;
}

static __always_inline u64 buffer_pop(struct kgmp_chan *chan)
{
	u64 value = chan->values[chan->oldest];

	if (++chan->oldest == chan->capacity)
		chan->oldest = 0;
	chan->count--;
	return value;
}

static __always_inline int try_send(struct kgmp_chan *chan, u64 value, struct kgmp_chan_op **peer)
{
	if (unlikely(chan->closed || chan->sized))
		return chan->sized ? -EINVAL : -EPIPE;
	*peer = claim_oldest(&chan->receivers, 0);
	if (*peer)
		(*peer)->value = value;
	else if (chan->count < chan->capacity)
		buffer_push(chan, value);
	else
		return -EAGAIN;
	return 0;
}

static __always_inline int try_recv(struct kgmp_chan *chan, u64 *value, struct kgmp_chan_op **peer)
{
	/* Senders that a close has yet to wake have failed already. */
	if (likely(!chan->closed && !chan->sized))
		*peer = claim_oldest(&chan->senders, 0);
	else if (chan->sized)
		return -EINVAL;
	if (chan->count) {
		*value = buffer_pop(chan);
		if (*peer)
			buffer_push(chan, (*peer)->value);
	} else if (*peer) {
		*value = (*peer)->value;
	} else {
		return chan->closed ? -EPIPE : -EAGAIN;
	}
	return 0;
}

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

/* An op is queued only after this has passed its address, so a peer's copy cannot fail. */
static int try_copy(struct kgmp_chan *chan, struct kgmp_g *self, u64 address, bool send,
		    struct kgmp_chan_op **peer)
{
	if (!chan->sized)
		return -EINVAL;
	if (!chan->store->memory->holds(self, address, chan->store->size))
		return -EFAULT;
	if (!chan->closed)
		*peer = claim_oldest(send ? &chan->receivers : &chan->senders, 0);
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

static __always_inline struct kgmp_fifo *queue_for(struct kgmp_chan *chan, bool send)
{
	return send ? &chan->senders : &chan->receivers;
}

static __always_inline void enqueue(struct kgmp_chan *chan, struct kgmp_g *self,
				    struct kgmp_chan_op *op, bool send, int ticket)
{
	op->g = self;
	op->chan = chan;
	op->ticket = ticket;
	op->send = send;
	kgmp_fifo_push(queue_for(chan, send), &op->link);
}

/* Inlined with all its parts, so that each caller keeps only its own branches. */
static __always_inline int transfer(struct kgmp_chan_table *table, struct kgmp_g *self,
				    struct kgmp_chan_op *op, bool send, bool wait, bool sized)
{
	struct kgmp_chan *chan = kgmp_chan_lock(table, op->handle);
	struct kgmp_chan_op *peer = NULL;
	int err;

	if (unlikely(!chan))
		return -EBADF;
	if (sized)
		err = try_copy(chan, self, op->value, send, &peer);
	else
		err = send ? try_send(chan, op->value, &peer) : try_recv(chan, &op->value, &peer);
	if (err == -EAGAIN && wait) {
		kgmp_wait_open(self, send ? KGMP_WAIT_SEND : KGMP_WAIT_RECV, KTIME_MAX);
		enqueue(chan, self, op, send, 0);
		err = -EINPROGRESS;
	}
	kgmp_chan_unlock(chan);
	if (peer)
		kgmp_ready(self, peer->g);
	return err;
}

int kgmp_chan_send(struct kgmp_chan_table *table, struct kgmp_g *self, struct kgmp_chan_op *op)
{
	return kgmp_g_interrupted(self) ?: transfer(table, self, op, true, true, false);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_send);

int kgmp_chan_recv(struct kgmp_chan_table *table, struct kgmp_g *self, struct kgmp_chan_op *op)
{
	return kgmp_g_interrupted(self) ?: transfer(table, self, op, false, true, false);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_recv);

static noinline int transfer_sized(struct kgmp_chan_table *table, struct kgmp_g *self,
				   struct kgmp_chan_op *op, bool wait)
{
	op->kind = KGMP_CHAN_SIZED;
	return transfer(table, self, op, op->send, wait, true);
}

int kgmp_chan_copy(struct kgmp_chan_table *table, struct kgmp_g *self, struct kgmp_chan_op *op)
{
	return kgmp_g_interrupted(self) ?: transfer_sized(table, self, op, true);
}

/* Does @op now, or gives -EAGAIN. */
int kgmp_chan_try(struct kgmp_chan_table *table, struct kgmp_g *self, struct kgmp_chan_op *op)
{
	int err = transfer(table, self, op, op->send, false, false);

	if (unlikely(err == -EINVAL) && op->kind != KGMP_CHAN_PLAIN)
		return transfer_sized(table, self, op, false);
	return err;
}

/* A G cannot meet itself. A dead op counts: the next try drops it. */
static bool may_be_ready(struct kgmp_chan *chan, struct kgmp_g *self, bool send)
{
	struct kgmp_chan_op *peer;

	if (chan->closed || (send ? chan->count < chan->capacity : chan->count))
		return true;
	hlist_for_each_entry(peer, &queue_for(chan, !send)->head, link) {
		if (peer->g != self)
			return true;
	}
	return false;
}

static bool is_last_in(struct kgmp_fifo *queue, struct kgmp_g *self)
{
	struct kgmp_chan_op *last = op_of(kgmp_fifo_last(queue));

	return last && last->g == self;
}

/*
 * Queues @op for the wait that @self has open, which a peer may then end with @ticket. If it
 * returns false, it has not, and @op is worth another try.
 */
bool kgmp_chan_watch(struct kgmp_chan_table *table, struct kgmp_g *self, struct kgmp_chan_op *op,
		     int ticket)
{
	struct kgmp_chan *chan = kgmp_chan_lock(table, op->handle);
	bool ready;

	if (!chan)
		return false;
	op->chan = NULL;
	ready = may_be_ready(chan, self, op->send);
	/* An op right behind its twin could never happen, and would lengthen the search above. */
	if (!ready && !is_last_in(queue_for(chan, op->send), self))
		enqueue(chan, self, op, op->send, ticket);
	kgmp_chan_unlock(chan);
	return !ready;
}

/* The channel may have been freed since, but then the op is off its queue. */
void kgmp_chan_unwatch(struct kgmp_chan_op *op)
{
	if (!op->chan)
		return;
	spin_lock(&op->chan->lock);
	if (!hlist_unhashed(&op->link))
		kgmp_fifo_remove(queue_for(op->chan, op->send), &op->link);
	spin_unlock(&op->chan->lock);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_unwatch);

/* With a @size of 0, a plain channel. */
static s64 make(struct kgmp_chan_table *table, u32 capacity, size_t size,
		const struct kgmp_chan_memory *memory)
{
	struct kgmp_chan *chan = kgmp_chan_slot_get(table);
	size_t bytes = size ? struct_size(chan->store, slots, (capacity + 1) * size) :
			      capacity * sizeof(*chan->values);
	void *buffer;
	s64 handle;

	if (IS_ERR(chan))
		return PTR_ERR(chan);
	buffer = bytes ? kvmalloc(bytes, KGMP_GFP) : NULL;
	if (bytes && !buffer) {
		kgmp_chan_slot_put(table, chan);
		return -ENOMEM;
	}

	spin_lock(&chan->lock);
	handle = kgmp_chan_next_handle(chan);
	chan->handle = handle;
	chan->capacity = capacity;
	chan->closed = false;
	chan->sized = !!size;
	chan->values = buffer;
	if (size)
		*chan->store = (struct kgmp_chan_store){ .memory = memory, .size = size };
	chan->oldest = 0;
	chan->count = 0;
	spin_unlock(&chan->lock);
	return handle;
}

s64 kgmp_chan_make_sized(struct kgmp_chan_table *table, u64 capacity, u64 size,
			 const struct kgmp_chan_memory *memory)
{
	if (!size || size > KGMP_VALUE_MAX ||
	    capacity > table->max_capacity / DIV_ROUND_UP(size, KGMP_VALUE_UNIT))
		return -EINVAL;
	return make(table, capacity, size, memory);
}

s64 kgmp_chan_make(struct kgmp_chan_table *table, u64 capacity)
{
	return capacity > table->max_capacity ? -EINVAL : make(table, capacity, 0, NULL);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_make);

/* Returns whether that was all of them. */
static bool fail_some_waiters(struct kgmp_chan *chan, struct kgmp_g *self)
{
	for (int i = 0; i < CLOSE_BATCH; i++) {
		struct kgmp_chan_op *op = claim_oldest(&chan->receivers, -EPIPE) ?:
						  claim_oldest(&chan->senders, -EPIPE);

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
		chan = kgmp_chan_lock(table, handle);
	}
	return chan;
}

int kgmp_chan_close(struct kgmp_chan_table *table, struct kgmp_g *self, s64 handle)
{
	struct kgmp_chan *chan = kgmp_chan_lock(table, handle);
	int err = 0;

	if (!chan)
		return -EBADF;
	if (chan->closed)
		err = -EPIPE;
	else
		chan = close_locked(table, self, chan);
	if (chan)
		kgmp_chan_unlock(chan);
	return err;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_close);

int kgmp_chan_free(struct kgmp_chan_table *table, struct kgmp_g *self, s64 handle)
{
	struct kgmp_chan *chan = kgmp_chan_lock(table, handle);
	u64 *values;

	if (chan)
		chan = close_locked(table, self, chan);
	if (!chan)
		return -EBADF;
	values = chan->values;
	chan->values = NULL;
	chan->handle = ~handle;
	kgmp_chan_unlock(chan);

	kvfree(values);
	kgmp_chan_slot_put(table, chan);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_chan_free);
