/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Channels: bounded queues of values between Gs. A sender waits while its channel is full, and a
 * receiver while it is empty. A plain channel carries 64-bit words, and a sized one copies of
 * larger values. An op is one send or receive, and its peer is the op on the other side.
 */
#ifndef _KGMP_SYNC_CHAN_H
#define _KGMP_SYNC_CHAN_H

#include "sched/step.h"
#include "sync/chan_table.h"

enum kgmp_chan_kind {
	KGMP_CHAN_EITHER,
	KGMP_CHAN_PLAIN,
	KGMP_CHAN_SIZED,
};

/**
 * struct kgmp_chan_op - one send or receive, which is also its place in a channel's queue
 * @link: Under the channel's lock. Unhashed unless the op is queued.
 * @g: Whose op it is.
 * @chan: Where it was queued.
 * @handle: In. The channel.
 * @value: In for a send. Out for a receive, if that works. On a sized channel, an address.
 * @ticket: The result that @g's wait ends with if a peer completes the op.
 * @status: Set by the peer: 0 or -EPIPE.
 * @send: True for a send, false for a receive. In for kgmp_chan_try() and kgmp_chan_watch().
 * @kind: In for kgmp_chan_try(): the kind of channel that the op is for. Out: KGMP_CHAN_EITHER
 *	becomes KGMP_CHAN_SIZED on a sized channel.
 */
struct kgmp_chan_op {
	struct hlist_node link;
	struct kgmp_g *g;
	struct kgmp_chan *chan;
	s64 handle;
	u64 value;
	int ticket;
	s16 status;
	bool send;
	u8 kind;
};

s64 kgmp_chan_make(struct kgmp_chan_table *table, u64 capacity);
s64 kgmp_chan_make_sized(struct kgmp_chan_table *table, u64 capacity, u64 size,
			 const struct kgmp_chan_memory *memory);
s64 kgmp_chan_make_ring(struct kgmp_chan_table *table, struct kgmp_g *self, u64 capacity,
			u64 address, u64 slots, const struct kgmp_chan_memory *memory);
int kgmp_chan_close(struct kgmp_chan_table *table, struct kgmp_g *self, s64 handle);
int kgmp_chan_free(struct kgmp_chan_table *table, struct kgmp_g *self, s64 handle);

/* As kgmp_chan_send() or kgmp_chan_recv(), as @op says, on a sized channel. Also -EFAULT. */
int kgmp_chan_copy(struct kgmp_chan_table *table, struct kgmp_g *self, struct kgmp_chan_op *op);

/* The separate stages of a transfer, for a G that waits for several ops. */
int kgmp_chan_try(struct kgmp_chan_table *table, struct kgmp_g *self, struct kgmp_chan_op *op);
bool kgmp_chan_watch(struct kgmp_chan_table *table, struct kgmp_g *self, struct kgmp_chan_op *op,
		     int ticket);
void kgmp_chan_unwatch(struct kgmp_chan_op *op);

/* kgmp_chan_unwatch() under kgmp_keep_chan_slots(). The slot of a queued op still exists. */
static __always_inline void __kgmp_chan_unwatch(struct kgmp_chan_op *op)
{
	struct kgmp_chan *chan = op->chan;

	if (!kgmp_fifo_holds(&op->link))
		return;
	spin_lock(&chan->lock);
	if (!hlist_unhashed(&op->link))
		kgmp_fifo_remove(op->send ? &chan->senders : &chan->receivers, &op->link);
	spin_unlock(&chan->lock);
}

static inline int kgmp_chan_finish(struct kgmp_g *self, struct kgmp_chan_op *op)
{
	if (likely(self->wait_result >= 0))
		return op->status;
	kgmp_chan_unwatch(op);
	return self->wait_result;
}

#endif
