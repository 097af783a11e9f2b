/* SPDX-License-Identifier: MIT */
/* What select needs of channels. All of it needs the lock. */
#ifndef KGMP_NATIVE_CHAN_H
#define KGMP_NATIVE_CHAN_H

#include "native.h"

/* One case of a parked select, in its channel's @queue until a peer or its task takes it out. */
struct waiter {
	struct task *task;
	struct kgmp_case *wanted;
	struct waiters *queue;

	TAILQ_ENTRY(waiter) link;
};

/* Beside KGMP_SELECT_PLAIN in a case's op: it is for a sized channel, and fails on a plain one. */
#define NATIVE_SELECT_SIZED (KGMP_SELECT_PLAIN << 1)

static inline int native_op(const struct kgmp_case *wanted)
{
	return wanted->op & ~(KGMP_SELECT_PLAIN | NATIVE_SELECT_SIZED);
}

/* Whether a send or a receive would end at once, if only with an error. */
bool native_chan_ready(const struct kgmp_case *wanted);
/* Makes one that is ready, and gives its status. */
int native_chan_transfer(struct kgmp_case *wanted);
/* For a case that a peer has completed. */
void native_chan_observe(const struct kgmp_case *done);
void native_chan_enqueue(struct waiter *waiter, struct kgmp_case *wanted);
void native_chan_dequeue(struct waiter *waiter);

#endif
