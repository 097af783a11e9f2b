/* SPDX-License-Identifier: MIT */
/* What select needs of channels. Every function here needs the lock. */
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

/* A flag in a case's op, like KGMP_SELECT_PLAIN: the case fails unless its channel is sized. */
#define NATIVE_SELECT_SIZED (KGMP_SELECT_PLAIN << 1)

static inline int native_op(const struct kgmp_case *wanted)
{
	return wanted->op & ~(KGMP_SELECT_PLAIN | NATIVE_SELECT_SIZED);
}

/* Whether a send or a receive would end at once, if only with an error. */
bool native_chan_ready(const struct kgmp_case *wanted);
/* Carries out a send or a receive that is ready, and returns its status. */
int native_chan_transfer(struct kgmp_case *wanted);
/* Tells ThreadSanitizer that the caller's case was completed by another task. */
void native_chan_observe(const struct kgmp_case *done);
void native_chan_enqueue(struct waiter *waiter, struct kgmp_case *wanted);
void native_chan_dequeue(struct waiter *waiter);

#endif
