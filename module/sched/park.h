/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Parking, which is the only way in which a G waits. The G opens a wait, puts itself where its
 * wakers will find it, and ends its step with KGMP_PARK. Once the wait is open it must park; to
 * back out, it wakes itself first. In its next step g->wait_result says why it woke. It must then
 * make sure that no waker can still find it before it opens another wait.
 *
 * A waker first claims the G, which only one waker can do. It then hands over what it has for the
 * G, such as a value, and readies it. Deadlines, cancels and shutdown are wakers like any other.
 *
 * The state of all this is one word, g->wait.
 *
 * A G that opens a wait is still on its M, and a waker can come at once. So two
 * parties must be done before the G can run again: the M, which clears ON_M when
 * the step has returned, and the one waker that turned OPEN into CLAIMED, which
 * clears that when it has handed over what it brings. The later one queues the G.
 *
 * The upper bits count waits, so that an interruption aimed at one cannot hit the
 * next. Other wakers need no such care: the G withdraws from them, under their
 * lock, before it waits again.
 */
#ifndef _KGMP_SCHED_PARK_H
#define _KGMP_SCHED_PARK_H

#include <kgmp/ioctl.h>

#include "sched/group.h"

#define KGMP_G_OPEN BIT(0)
#define KGMP_G_CLAIMED BIT(1)
#define KGMP_G_ON_M BIT(2)
#define KGMP_G_INTERRUPTIBLE BIT(3)
#define KGMP_G_SERIAL BIT(4)

static __always_inline void __kgmp_wait_open(struct kgmp_g *g, enum kgmp_wait_reason reason,
					     ktime_t until, long flags)
{
	long serial = (atomic_long_read(&g->wait) | (KGMP_G_SERIAL - 1)) + 1;

	/* Busy Gs that take turns at a lock stay busy. */
	if (reason != KGMP_WAIT_MUTEX)
		WRITE_ONCE(g->used, 0);
	g->timer.expires = until;
	WRITE_ONCE(g->reason, reason);
	WRITE_ONCE(g->parked_at, jiffies);
	/* Pairs with the barrier in kgmp_interrupt(): it sees this wait, or the G sees its flag. */
	atomic_long_xchg(&g->wait, serial + KGMP_G_OPEN + KGMP_G_ON_M + flags);
}

/*
 * Opens a wait that ends with a waker's result, with -ETIME at @until (KTIME_MAX for never), or
 * with what kgmp_interrupted() would say. It takes no lock, and is a full barrier.
 */
static __always_inline void kgmp_wait_open(struct kgmp_g *self, enum kgmp_wait_reason reason,
					   ktime_t until)
{
	__kgmp_wait_open(self, reason, until, self->shielded ? 0 : KGMP_G_INTERRUPTIBLE);
}

/* Opens a wait that ends only with a waker's result, or with -ESHUTDOWN. */
static inline void kgmp_wait_open_uninterruptible(struct kgmp_g *self, enum kgmp_wait_reason reason)
{
	__kgmp_wait_open(self, reason, KTIME_MAX, 0);
}

static __always_inline bool kgmp_try_claim(struct kgmp_g *g, long *wait, int result)
{
	if (!atomic_long_try_cmpxchg(&g->wait, wait, *wait ^ (KGMP_G_OPEN | KGMP_G_CLAIMED)))
		return false;
	g->wait_result = result;
	return true;
}

/* Any context. If it returns true, the caller must ready the G, which cannot run until then. */
static __always_inline bool kgmp_claim(struct kgmp_g *g, int result)
{
	long wait = atomic_long_read(&g->wait);

	while (likely(wait & KGMP_G_OPEN)) {
		if (likely(kgmp_try_claim(g, &wait, result)))
			return true;
	}
	return false;
}

/*
 * Makes a claimed G runnable. With @self, the running G that calls this, @g runs next on the same
 * P. With NULL it works in any context, and @g goes to the inbox of its last P. The caller may hold
 * a spinlock in either case.
 */
void kgmp_ready(struct kgmp_g *self, struct kgmp_g *g);

static inline bool kgmp_g_cancelled(const struct kgmp_g *g)
{
	if (likely(READ_ONCE(g->cancelled_id) != g->id))
		return false;
	/* Pairs with the release in kgmp_cancel(). */
	smp_acquire__after_ctrl_dep();
	return true;
}

/* kgmp_interrupted(), inline. Reads the clock only if the G has a deadline. */
static inline int kgmp_g_interrupted(const struct kgmp_g *self)
{
	if (unlikely(READ_ONCE(self->group->stopping)))
		return -ESHUTDOWN;
	if (unlikely(kgmp_g_cancelled(self)) && !self->shielded)
		return -ECANCELED;
	if (unlikely(self->deadline != KTIME_MAX) && !self->shielded &&
	    ktime_get() >= self->deadline)
		return -ETIMEDOUT;
	return 0;
}

/* For the rest of the scheduler, and for those that list Gs. */
void kgmp_ready_on(struct kgmp_p *p, struct kgmp_g *g);
void kgmp_park_arm(struct kgmp_g *g);
void kgmp_interrupt(struct kgmp_g *g, s64 id, int result);
enum kgmp_task_state kgmp_g_state(const struct kgmp_g *g);
void kgmp_g_describe(const struct kgmp_g *g, struct kgmp_task_info *info);

/* Ends a claim. True if the caller must queue the G, and false if its M will. */
static __always_inline bool kgmp_ready_publish(struct kgmp_g *g)
{
	/* Pairs with the update in kgmp_park_commit(). */
	long wait = atomic_long_read_acquire(&g->wait);

	if (unlikely(wait & KGMP_G_ON_M))
		return !(atomic_long_fetch_andnot(KGMP_G_CLAIMED, &g->wait) & KGMP_G_ON_M);
	atomic_long_set(&g->wait, wait & ~KGMP_G_CLAIMED);
	return true;
}

/* The step has returned. False if the wait is over already, and @g still the M's. */
static __always_inline bool kgmp_park_commit(struct kgmp_g *g)
{
	if (WARN_ONCE(!(atomic_long_read(&g->wait) & KGMP_G_ON_M),
		      "kgmp: KGMP_PARK without kgmp_park_prepare()"))
		return false;
	if (unlikely(g->timer.expires != KTIME_MAX || g->deadline != KTIME_MAX ||
		     kgmp_g_cancelled(g) || READ_ONCE(g->group->stopping)))
		kgmp_park_arm(g);
	return atomic_long_fetch_sub(KGMP_G_ON_M, &g->wait) & (KGMP_G_OPEN | KGMP_G_CLAIMED);
}

#endif
