// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each P's timers, one for each G that waits with a time limit. A single hrtimer, the alarm, fires
 * for the earliest and only sets a flag. So Ms never poll the clock, and an interrupt never has to
 * expire a million timers.
 */
#include "compat.h"
#include "sched/runq.h"

/* Bounds the time for which the lock is held. */
#define EXPIRE_BATCH 64

static enum hrtimer_restart ring(struct hrtimer *alarm)
{
	struct kgmp_p *p = container_of(alarm, struct kgmp_p, timers.alarm);

	WRITE_ONCE(p->timers_due, true);
	kgmp_p_kick(p);
	return HRTIMER_NORESTART;
}

void kgmp_timers_init(struct kgmp_p *p)
{
	struct kgmp_timers *timers = &p->timers;

	spin_lock_init(&timers->lock);
	timerqueue_init_head(&timers->queue);
	timers->alarm_at = KTIME_MAX;
	hrtimer_setup(&timers->alarm, ring, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
}

static void set_alarm(struct kgmp_timers *timers, ktime_t when)
{
	lockdep_assert_held(&timers->lock);
	timers->alarm_at = when;
	if (when != KTIME_MAX)
		hrtimer_start(&timers->alarm, when, HRTIMER_MODE_ABS_PINNED_HARD);
}

/* Only @g's own M adds and removes its timer, whether or not it still holds that P. */
void kgmp_timer_add(struct kgmp_g *g, ktime_t when)
{
	struct kgmp_timers *timers = &kgmp_p_at(g->group->sched, g->proc)->timers;

	g->timer.expires = when;
	WRITE_ONCE(g->timer_armed, true);
	guard(spinlock)(&timers->lock);
	timerqueue_add(&timers->queue, &g->timer);
	if (when < timers->alarm_at)
		set_alarm(timers, when);
}

/* Leaves the alarm set: one needless interrupt is cheaper than moving the alarm each time. */
void kgmp_timer_remove(struct kgmp_g *g)
{
	struct kgmp_timers *timers = &kgmp_p_at(g->group->sched, g->proc)->timers;

	WRITE_ONCE(g->timer_armed, false);
	guard(spinlock)(&timers->lock);
	if (timerqueue_node_queued(&g->timer))
		timerqueue_del(&timers->queue, &g->timer);
}

static void expire(struct kgmp_p *p, struct kgmp_g *g, struct kgmp_queue *woken)
{
	bool deadline = g->timer.expires == g->deadline && !g->shielded;

	kgmp_note(timer, p, g);
	if (READ_ONCE(g->blocked)) {
		kgmp_block_interrupt(g, g->id);
	} else if (kgmp_claim(g, deadline ? -ETIMEDOUT : -ETIME)) {
		kgmp_note(wake, p, g, NULL);
		if (kgmp_ready_publish(g))
			kgmp_queue_push(woken, g);
	}
}

static void expire_due(struct kgmp_p *p, struct kgmp_p *from, struct kgmp_queue *woken)
{
	struct kgmp_timers *timers = &from->timers;
	struct timerqueue_node *node;
	int budget = EXPIRE_BATCH;
	ktime_t now;

	guard(spinlock)(&timers->lock);
	/*
	 * Clear the flag before reading the clock. If that undoes a store of ring(), the timer that
	 * rang is expired below, or its alarm is set again.
	 */
	smp_store_mb(from->timers_due, false);
	now = ktime_get();
	while ((node = timerqueue_getnext(&timers->queue)) && node->expires <= now) {
		if (!budget--) {
			WRITE_ONCE(from->timers_due, true);
			return;
		}
		timerqueue_del(&timers->queue, node);
		expire(p, container_of(node, struct kgmp_g, timer), woken);
	}
	set_alarm(timers, node ? node->expires : KTIME_MAX);
}

/* Readies the due Gs of @from on the caller's @p, and returns how many. */
unsigned int kgmp_timers_run(struct kgmp_p *p, struct kgmp_p *from)
{
	struct kgmp_queue woken = {};
	unsigned int count;

	expire_due(p, from, &woken);
	/* @from may have gone idle while timers_due was clear. */
	if (from != p && READ_ONCE(from->timers_due))
		kgmp_p_kick(from);
	count = woken.length;
	/* The earliest G goes ahead of the ring, but at most once for each G that the ring runs. */
	if (count && !p->timer_jumped && !READ_ONCE(p->runnext) &&
	    kgmp_queue_first(&woken)->priority >= 0) {
		p->timer_jumped = true;
		/* Pairs with the cmpxchg in steal_next(). */
		smp_store_release(&p->runnext, kgmp_queue_pop(&woken));
	}
	kgmp_runq_put_all(p, &woken);
	return count;
}
