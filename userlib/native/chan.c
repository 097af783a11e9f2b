// SPDX-License-Identifier: MIT
/*
 * Channels. A task that finds another waiting at the channel's other end completes that task's send
 * or receive for it.
 */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "chan.h"

TAILQ_HEAD(waiters, waiter);

struct chan {
	kgmp_chan id;
	bool closed, sized;
	struct waiters senders, receivers;
	size_t size, capacity, first, count;
	char values[];
};

static void *chans;

static struct chan *find(kgmp_chan id)
{
	struct chan **found = tfind(&id, &chans, native_compare_ids);

	return found ? *found : NULL;
}

/* Returns the native_publish() key of a channel's senders or receivers. It outlives the channel. */
static void *side_of(kgmp_chan id, int op)
{
	static long keys[1 << 16][2];

	return &keys[(uint16_t)id][op == KGMP_SEND];
}

void native_chan_observe(const struct kgmp_case *done)
{
	native_observe(side_of(done->chan, native_op(done) == KGMP_SEND ? KGMP_RECV : KGMP_SEND));
}

void native_chan_enqueue(struct waiter *waiter, struct kgmp_case *wanted)
{
	struct chan *chan = find(wanted->chan);

	native_publish(side_of(wanted->chan, native_op(wanted)));
	waiter->task = native_task;
	waiter->wanted = wanted;
	waiter->queue = native_op(wanted) == KGMP_SEND ? &chan->senders : &chan->receivers;
	TAILQ_INSERT_TAIL(waiter->queue, waiter, link);
}

void native_chan_dequeue(struct waiter *waiter)
{
	if (waiter->queue)
		TAILQ_REMOVE(waiter->queue, waiter, link);
	waiter->queue = NULL;
}

/* Drops waiters whose select another channel has ended. */
static struct waiter *first_waiter(struct waiters *queue)
{
	struct waiter *waiter;

	while ((waiter = TAILQ_FIRST(queue)) && waiter->task->chosen) {
		TAILQ_REMOVE(queue, waiter, link);
		waiter->queue = NULL;
	}
	return waiter;
}

static struct kgmp_case *complete(struct waiter *waiter, int status)
{
	waiter->task->chosen = waiter->wanted;
	waiter->wanted->status = status;
	native_wake(waiter->task);
	return waiter->wanted;
}

/* Returns the error if @wanted can never work on @chan, and otherwise 0. */
static int misfit(const struct chan *chan, const struct kgmp_case *wanted)
{
	if (!chan)
		return -EBADF;
	if (wanted->op & (chan->sized ? KGMP_SELECT_PLAIN : NATIVE_SELECT_SIZED))
		return -EINVAL;
	return chan->sized && native_is_null(wanted->value) ? -EFAULT : 0;
}

bool native_chan_ready(const struct kgmp_case *wanted)
{
	struct chan *chan = find(wanted->chan);

	if (misfit(chan, wanted) || chan->closed)
		return true;
	if (native_op(wanted) == KGMP_SEND)
		return chan->count < chan->capacity || first_waiter(&chan->receivers);
	return chan->count || first_waiter(&chan->senders);
}

static void *value_of(const struct chan *chan, struct kgmp_case *wanted)
{
	return chan->sized ? (void *)wanted->value : &wanted->value;
}

static void push(struct chan *chan, struct kgmp_case *from)
{
	size_t slot = (chan->first + chan->count++) % (chan->capacity + 1);

	memcpy(chan->values + slot * chan->size, value_of(chan, from), chan->size);
}

static void pop(struct chan *chan, struct kgmp_case *to)
{
	memcpy(value_of(chan, to), chan->values + chan->first * chan->size, chan->size);
	chan->first = (chan->first + 1) % (chan->capacity + 1);
	chan->count--;
}

static int fail(const struct chan *chan, struct kgmp_case *wanted, int err)
{
	if (native_op(wanted) == KGMP_RECV && !(chan && chan->sized))
		wanted->value = 0;
	return err;
}

/* Every value passes through the buffer, which has one slot more than the capacity for that. */
int native_chan_transfer(struct kgmp_case *wanted)
{
	struct chan *chan = find(wanted->chan);
	int err = misfit(chan, wanted);
	struct waiter *peer;

	native_publish(side_of(wanted->chan, native_op(wanted)));
	native_chan_observe(wanted);
	if (err)
		return fail(chan, wanted, err);
	if (chan->closed && (native_op(wanted) == KGMP_SEND || !chan->count))
		return fail(chan, wanted, -EPIPE);
	if (native_op(wanted) == KGMP_SEND) {
		push(chan, wanted);
		peer = first_waiter(&chan->receivers);
		if (peer)
			pop(chan, complete(peer, 0));
	} else {
		peer = first_waiter(&chan->senders);
		if (peer)
			push(chan, complete(peer, 0));
		pop(chan, wanted);
	}
	return 0;
}

static kgmp_chan make(size_t size, unsigned int capacity, bool sized)
{
	struct chan *chan = calloc(1, sizeof(*chan) + (capacity + 1UL) * size);
	static kgmp_chan last_id;
	kgmp_chan id;

	if (!chan)
		return -ENOMEM;
	chan->sized = sized;
	chan->size = size;
	chan->capacity = capacity;
	TAILQ_INIT(&chan->senders);
	TAILQ_INIT(&chan->receivers);
	native_lock();
	chan->id = ++last_id;
	id = tsearch(chan, &chans, native_compare_ids) ? chan->id : -ENOMEM;
	native_unlock();
	if (id < 0)
		free(chan);
	return id;
}

kgmp_chan kgmp_chan_make(unsigned int capacity)
{
	return make(sizeof(long), capacity, false);
}

kgmp_chan kgmp_chan_make_sized(size_t size, unsigned int capacity)
{
	return size && size <= KGMP_VALUE_MAX ? make(size, capacity, true) : -EINVAL;
}

static int close_chan(struct chan *chan)
{
	struct waiter *waiter;

	if (!chan)
		return -EBADF;
	if (chan->closed)
		return -EPIPE;
	chan->closed = true;
	native_publish(side_of(chan->id, KGMP_SEND));
	native_publish(side_of(chan->id, KGMP_RECV));
	while ((waiter = first_waiter(&chan->senders) ?: first_waiter(&chan->receivers)))
		fail(chan, complete(waiter, -EPIPE), -EPIPE);
	return 0;
}

int kgmp_chan_close(kgmp_chan c)
{
	int err;

	native_lock();
	err = close_chan(find(c));
	native_unlock();
	return err;
}

int kgmp_chan_free(kgmp_chan c)
{
	struct chan *chan;

	native_lock();
	chan = find(c);
	close_chan(chan);
	tdelete(&c, &chans, native_compare_ids);
	native_unlock();
	if (!chan)
		return -EBADF;
	free(chan);
	return 0;
}
