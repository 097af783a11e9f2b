/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sending and receiving. These are the commonest traps, so they are inline.
 *
 * Of a sender and a receiver, whoever comes second does the work for both: it claims the waiting G,
 * moves the value and readies that G, which wakes with its op complete and need not lock the
 * channel again. A queue can also hold dead ops, whose G has been claimed for something else and
 * has yet to take them out. They are dropped as they reach the front.
 *
 * A channel with a ring works in the same way while the module holds the ring. The tasks have it
 * only while both queues are empty, so they pass no waiter and need wake none.
 */
#ifndef _KGMP_SYNC_CHAN_TRANSFER_H
#define _KGMP_SYNC_CHAN_TRANSFER_H

#include "sync/chan.h"
#include "sync/chan_ring.h"

int kgmp_chan_try_copy(struct kgmp_chan *chan, struct kgmp_g *self, u64 address, bool send,
		       struct kgmp_chan_op **peer);
int kgmp_chan_transfer_ringed(struct kgmp_chan_table *table, struct kgmp_g *self,
			      struct kgmp_chan_op *op, bool send, bool wait);

/* As kgmp_chan_lock(), and holds the ring too. @ringed must be kgmp_chan_has_ring(@handle). */
static __always_inline struct kgmp_chan *kgmp_chan_lock_and_hold(struct kgmp_chan_table *table,
								 s64 handle, bool ringed)
{
	struct kgmp_chan *chan = kgmp_chan_lock(table, handle);

	if (ringed && chan)
		kgmp_chan_ring_hold(chan);
	return chan;
}

static __always_inline void kgmp_chan_lend_and_unlock(struct kgmp_chan *chan, bool ringed)
{
	if (ringed && hlist_empty(&chan->senders.head) && hlist_empty(&chan->receivers.head))
		kgmp_chan_ring_lend(chan);
	kgmp_chan_unlock(chan);
}

static inline struct kgmp_chan_op *kgmp_chan_op_of(struct hlist_node *link)
{
	return hlist_entry_safe(link, struct kgmp_chan_op, link);
}

/* Claims the G of the oldest live op in @queue. The caller readies it. */
static __always_inline struct kgmp_chan_op *kgmp_chan_claim_oldest(struct kgmp_fifo *queue,
								   int status)
{
	struct kgmp_chan_op *op;

	while ((op = kgmp_chan_op_of(queue->head.first))) {
		/* Claim first: a G whose op is off the queue may wait again without the lock. */
		bool claimed = kgmp_claim(op->g, op->ticket);

		kgmp_fifo_remove(queue, &op->link);
		if (likely(claimed)) {
			op->status = status;
			return op;
		}
	}
	return NULL;
}

static __always_inline void kgmp_chan_push(struct kgmp_chan *chan, u64 value, bool ringed)
{
	u32 i;

	if (ringed) {
		kgmp_chan_ring_push(chan, value);
		return;
	}
	i = chan->oldest + chan->count++;
	chan->values[i < chan->capacity ? i : i - chan->capacity] = value;
}

static __always_inline u64 kgmp_chan_pop(struct kgmp_chan *chan, bool ringed)
{
	u64 value;

	if (ringed)
		return kgmp_chan_ring_pop(chan);
	value = chan->values[chan->oldest];
	if (++chan->oldest == chan->capacity)
		chan->oldest = 0;
	chan->count--;
	return value;
}

static __always_inline int kgmp_chan_try_send(struct kgmp_chan *chan, u64 value,
					      struct kgmp_chan_op **peer, bool ringed)
{
	if (unlikely(chan->closed || chan->sized))
		return chan->sized ? -EINVAL : -EPIPE;
	*peer = kgmp_chan_claim_oldest(&chan->receivers, 0);
	if (*peer)
		(*peer)->value = value;
	else if (chan->count < chan->capacity)
		kgmp_chan_push(chan, value, ringed);
	else
		return -EAGAIN;
	return 0;
}

static __always_inline int kgmp_chan_try_recv(struct kgmp_chan *chan, u64 *value,
					      struct kgmp_chan_op **peer, bool ringed)
{
	/* Senders that a close has yet to wake have failed already. */
	if (likely(!chan->closed && !chan->sized))
		*peer = kgmp_chan_claim_oldest(&chan->senders, 0);
	else if (chan->sized)
		return -EINVAL;
	if (chan->count) {
		*value = kgmp_chan_pop(chan, ringed);
		if (*peer)
			kgmp_chan_push(chan, (*peer)->value, ringed);
	} else if (*peer) {
		*value = (*peer)->value;
	} else {
		return chan->closed ? -EPIPE : -EAGAIN;
	}
	return 0;
}

static __always_inline struct kgmp_fifo *kgmp_chan_queue(struct kgmp_chan *chan, bool send)
{
	return send ? &chan->senders : &chan->receivers;
}

static __always_inline void kgmp_chan_enqueue(struct kgmp_chan *chan, struct kgmp_g *self,
					      struct kgmp_chan_op *op, bool send, int ticket)
{
	op->g = self;
	op->chan = chan;
	op->ticket = ticket;
	op->send = send;
	kgmp_fifo_push(kgmp_chan_queue(chan, send), &op->link);
}

/* Inlined with all its parts, so that each caller keeps only its own branches. */
static __always_inline int kgmp_chan_transfer(struct kgmp_chan_table *table, struct kgmp_g *self,
					      struct kgmp_chan_op *op, bool send, bool wait,
					      enum kgmp_chan_buffer buffer)
{
	bool ringed = buffer == KGMP_IN_RING;
	struct kgmp_chan *chan = kgmp_chan_lock_and_hold(table, op->handle, ringed);
	struct kgmp_chan_op *peer = NULL;
	int err;

	if (unlikely(!chan))
		return -EBADF;
	if (buffer == KGMP_IN_STORE)
		err = kgmp_chan_try_copy(chan, self, op->value, send, &peer);
	else if (send)
		err = kgmp_chan_try_send(chan, op->value, &peer, ringed);
	else
		err = kgmp_chan_try_recv(chan, &op->value, &peer, ringed);
	if (err == -EAGAIN && wait) {
		kgmp_wait_open(self, send ? KGMP_WAIT_SEND : KGMP_WAIT_RECV, KTIME_MAX);
		kgmp_chan_enqueue(chan, self, op, send, 0);
		err = -EINPROGRESS;
	}
	kgmp_chan_lend_and_unlock(chan, ringed);
	if (peer)
		kgmp_ready(self, peer->g);
	return err;
}

static __always_inline int kgmp_chan_transfer_plain(struct kgmp_chan_table *table,
						    struct kgmp_g *self, struct kgmp_chan_op *op,
						    bool send, bool wait)
{
	if (unlikely(kgmp_chan_has_ring(op->handle)))
		return kgmp_chan_transfer_ringed(table, self, op, send, wait);
	return kgmp_chan_transfer(table, self, op, send, wait, KGMP_IN_VALUES);
}

/*
 * These give 0, -EPIPE, -EBADF, -EINVAL on the wrong kind of channel, or an interruption. Or
 * -EINPROGRESS: the wait is open, so the G parks and then has its result from kgmp_chan_finish().
 */
static __always_inline int kgmp_chan_send(struct kgmp_chan_table *table, struct kgmp_g *self,
					  struct kgmp_chan_op *op)
{
	return kgmp_g_interrupted(self) ?: kgmp_chan_transfer_plain(table, self, op, true, true);
}

static __always_inline int kgmp_chan_recv(struct kgmp_chan_table *table, struct kgmp_g *self,
					  struct kgmp_chan_op *op)
{
	return kgmp_g_interrupted(self) ?: kgmp_chan_transfer_plain(table, self, op, false, true);
}

#endif
