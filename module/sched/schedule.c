// SPDX-License-Identifier: GPL-2.0-only
/* What an M does while it holds a P: find a G, run it, put it away, and again. */
#include <linux/sched/signal.h>

#include "sched/g.h"

/* Returns how many Gs have joined the local queue. */
static noinline unsigned int collect_mail(struct kgmp_p *p)
{
	unsigned int count = 0;

	if (READ_ONCE(p->timers_due))
		count += kgmp_timers_run(p, p);
	if (kgmp_p_has_woken(p))
		count += kgmp_inbox_take(p, p);
	if (unlikely(p->busy.in_ring))
		kgmp_runq_sort_ring(p);
	return count;
}

static void begin_slice(struct kgmp_p *p, bool from_global)
{
	p->slice_start = READ_ONCE(p->ticks);
	p->from_global = from_global;
	if (p->until_global)
		p->until_global--;
}

/* Never twice in a row, or a long global queue would starve the P's own. */
static void look_at_global_first(struct kgmp_p *p)
{
	if (kgmp_global_length(p->sched) && !p->from_global)
		p->until_global = 0;
}

/* Charges the ticks since the last bill to @g. The tick cannot do that: the group might be gone. */
static void bill(struct kgmp_p *p, struct kgmp_g *g)
{
	unsigned long ticks = READ_ONCE(p->ticks);
	u64 ns = (u64)(ticks - p->billed) * KGMP_TICK_NS;

	if (!ns)
		return;
	/* Some of those ticks fell between Gs, and must not make this G busy. */
	WRITE_ONCE(g->used, min_t(int, g->used + min(ticks - p->billed, 2UL), KGMP_SLICE_TICKS));
	p->busy.in_ring |= kgmp_g_is_busy(g);
	p->billed = ticks;
	kgmp_group_on(g->group, p)->counts.cpu_ns += ns;
	kgmp_global_bill(p, g->group, ns);
	if (trace_kgmp_sample_enabled() && g->group->ops->sample)
		g->group->ops->sample(p->id, g, ns);
	else
		trace_kgmp_sample(p->id, g, ns, 0, 0);
}

static void plan_sharing(struct kgmp_p *p)
{
	unsigned long ticks = READ_ONCE(p->ticks);

	if (ticks - p->shared_at < KGMP_SLICE_TICKS)
		return;
	p->shared_at = ticks;
	p->share_due = atomic_read(&p->sched->nr_groups) > 1;
	p->favoured = NULL;
}

/* Answers m->attention, about once a tick, with the work that is too slow for every step. */
static void attend(struct kgmp_m *m)
{
	struct kgmp_p *p = m->p;

	/*
	 * Clear the flag before reading why it was raised. Pairs with the barriers in
	 * kgmp_p_kick(), kgmp_busy_recruit() and end_floor().
	 */
	smp_store_mb(m->attention, false);
	WRITE_ONCE(m->ignored_ticks, 0);
	/* An M that is never preempted would hold up Tasks RCU, and with it tracers and rmmod. */
	cond_resched_tasks_rcu_qs();
	kgmp_tick_start(p);
	plan_sharing(p);
	kgmp_busy_account(p);
	if (kgmp_slice_is_over(p)) {
		/* Gs that ready each other share one slice, and this ends it for them all. */
		kgmp_runq_demote_next(p);
		look_at_global_first(p);
	}
	if (kgmp_p_has_mail(p) && collect_mail(p))
		kgmp_wake_spinner(p->sched);
}

/* Calls attend() between two steps of @g, and returns whether @g may go on running. */
static noinline bool may_go_on(struct kgmp_m *m, struct kgmp_g *g)
{
	struct kgmp_p *p = m->p;

	attend(m);
	return READ_ONCE(p->active) && !kgmp_slice_is_over(p) && !signal_pending(current) &&
	       kgmp_busy_may_go_on(p, g);
}

/* Calls attend() between two Gs, and returns whether the M has to leave the scheduler. */
static noinline bool must_leave(struct kgmp_m *m)
{
	if (m->has_errand)
		return true;
	attend(m);
	return m->sched->ops->heed_kernel();
}

static noinline void pass_work_on(struct kgmp_p *p)
{
	struct kgmp_queue gs = {};

	collect_mail(p);
	kgmp_runq_drain(p, &gs);
	kgmp_global_put(p->sched, &gs);
	kgmp_backlog_give_up(p);
}

static noinline struct kgmp_g *find_elsewhere(struct kgmp_m *m, struct kgmp_p *p)
{
	struct kgmp_g *g = kgmp_global_take_batch(p);

	if (!g && !kgmp_p_has_runnable(p) && kgmp_m_start_spinning(m))
		g = kgmp_steal(p);
	return g;
}

/* The checks that are seldom due. */
static noinline struct kgmp_g *find_overdue(struct kgmp_p *p)
{
	struct kgmp_g *g = NULL;

	if (p->share_due) {
		p->share_due = false;
		g = kgmp_global_share(p);
	}
	if (!g && !p->until_global) {
		p->until_global = KGMP_GLOBAL_INTERVAL;
		g = kgmp_global_take_one(p);
		/* A spinner woken for this G may have missed it, and the P's own Gs too. */
		if (g && kgmp_p_has_runnable(p))
			kgmp_wake_spinner(p->sched);
	}
	return g;
}

static __always_inline struct kgmp_g *take_next(struct kgmp_p *p)
{
	return READ_ONCE(p->runnext) ? xchg(&p->runnext, NULL) : NULL;
}

/* The slow path of find_ready(), for a P that has busy Gs, or Gs with a priority. */
static noinline struct kgmp_g *find_ranked(struct kgmp_p *p)
{
	struct kgmp_g *g;

	if (kgmp_busy_floor_is_due(p))
		return NULL;
	g = take_next(p);
	if (g && !kgmp_rank_is_outranked(p, g))
		return g;
	if (g)
		kgmp_runq_put(p, g);
	p->timer_jumped = false;
	g = kgmp_rank_take_ready(p) ?: kgmp_global_take_ready(p);
	if (g)
		begin_slice(p, false);
	if (READ_ONCE(p->recruited)) {
		WRITE_ONCE(p->recruited, false);
		if (!g && !kgmp_p_has_ready(p))
			kgmp_steal_ready(p);
	}
	return g;
}

static noinline void take_in_mail(struct kgmp_p *p)
{
	bool had_work = kgmp_p_has_runnable(p);

	if (collect_mail(p) + had_work > 1)
		kgmp_wake_spinner(p->sched);
}

/* NULL does not mean that the P has no G left: it may have busy ones, or have just got some. */
static struct kgmp_g *find_ready(struct kgmp_m *m, struct kgmp_p *p)
{
	struct kgmp_g *g;

	if (unlikely(!READ_ONCE(p->active))) {
		pass_work_on(p);
		return NULL;
	}
	if (unlikely(kgmp_p_has_mail(p)))
		take_in_mail(p);
	g = unlikely(!p->until_global || p->share_due) ? find_overdue(p) : NULL;
	if (g) {
		begin_slice(p, true);
		return g;
	}
	if (unlikely(READ_ONCE(p->ranks.length)))
		return find_ranked(p);
	/* The G in runnext inherits the rest of the slice. */
	g = take_next(p);
	if (g)
		return g;
	p->timer_jumped = false;
	g = kgmp_ring_pop(&p->ring) ?: find_elsewhere(m, p);
	begin_slice(p, false);
	return g;
}

/* Puts away a G that is still runnable. @next says why it has stopped. */
static __always_inline void requeue(struct kgmp_p *p, struct kgmp_g *g, enum kgmp_next next)
{
	bool company;

	if (unlikely(!p)) {
		kgmp_global_offer_one(g);
		return;
	}
	company = kgmp_p_has_runnable(p);
	if (next == KGMP_AGAIN)
		kgmp_busy_put_stopped(p, g);
	else if (unlikely(g->priority || kgmp_p_has_busy(p)))
		kgmp_rank_put_last(p, g);
	else
		kgmp_runq_put_in_ring(p, g);
	look_at_global_first(p);
	if (company)
		kgmp_wake_spinner(p->sched);
}

/* Runs steps of @g until it parks, yields or exits. KGMP_AGAIN means that it was preempted. */
static __always_inline enum kgmp_next run(struct kgmp_m *m, struct kgmp_g *g)
{
	for (;;) {
		enum kgmp_next next = g->step(g);

		if (unlikely(READ_ONCE(g->turn_state) == KGMP_TURN_HELD))
			kgmp_turn_end(g);
		if (unlikely(READ_ONCE(m->attention)) && m->p)
			bill(m->p, g);
		if (likely(next != KGMP_AGAIN) || !m->p || (kgmp_m_wanted(m) && !may_go_on(m, g)))
			return next;
	}
}

/* Does what @next asks for. @p is the M's, or NULL. */
static __always_inline void put_away(struct kgmp_m *m, struct kgmp_p *p, struct kgmp_g *g,
				     enum kgmp_next next)
{
	switch (next) {
	case KGMP_PARK:
		kgmp_note(park, p, g);
		if (kgmp_park_commit(g))
			break;
		if (p)
			kgmp_runq_put_next(p, g);
		else
			kgmp_global_offer_one(g);
		break;
	case KGMP_EXIT:
		kgmp_g_end(p, g);
		break;
	case KGMP_YIELD:
		kgmp_note(yield, p, g);
		requeue(p, g, KGMP_YIELD);
		break;
	case KGMP_AGAIN:
		if (p) {
			kgmp_group_on(g->group, p)->counts.preempted++;
			kgmp_note(preempt, p, g);
			/* Make the M call heed_kernel(), which it can do only between two Gs. */
			kgmp_m_raise(m);
		}
		requeue(p, g, KGMP_AGAIN);
		break;
	}
}

/* Out of line, so that the common case tests for a P only once. */
static noinline void put_away_without_p(struct kgmp_m *m, struct kgmp_g *g, enum kgmp_next next)
{
	put_away(m, NULL, g, next);
}

static __always_inline void execute(struct kgmp_m *m, struct kgmp_p *p, struct kgmp_g *g)
{
	enum kgmp_next next;

	if (unlikely(READ_ONCE(g->group->held_back)) && kgmp_hold_back(g))
		return;
	if (g->timer_armed)
		kgmp_timer_remove(g);
	/* Pairs with the release in grant_turns(), after which it leaves @g alone. */
	if (unlikely(smp_load_acquire(&g->turn_state)))
		kgmp_turn_settle(g);
	WRITE_ONCE(g->m, m);
	WRITE_ONCE(g->proc, p->id);
	kgmp_group_on(g->group, p)->counts.runs++;
	kgmp_note(run, p, g);

	next = run(m, g);

	/* A blocking call may have left the M with another P, or none. */
	p = m->p;
	WRITE_ONCE(g->m, NULL);
	if (likely(p))
		put_away(m, p, g, next);
	else
		put_away_without_p(m, g, next);
}

/* execute() for callers other than kgmp_schedule(), which inlines it. */
noinline void kgmp_execute(struct kgmp_m *m, struct kgmp_g *g)
{
	execute(m, m->p, g);
}

/* Runs a busy G, unless a ready one turns up first. False if the P has no G at all. */
static noinline bool run_busy(struct kgmp_m *m, struct kgmp_p *p)
{
	struct kgmp_g *g;

	if (!kgmp_p_has_runnable(p))
		return false;
	if (!kgmp_p_has_busy(p))
		return true;
	if (m->spinning)
		kgmp_m_stop_spinning(m);
	g = kgmp_busy_begin(m, p);
	if (!g)
		return true;
	p->from_global = false;
	kgmp_execute(m, g);
	if (m->p)
		kgmp_busy_end(m->p);
	return true;
}

/* Runs Gs. On return the M is a resident or a spare; or it still holds a P, if it has to leave. */
void kgmp_schedule(struct kgmp_m *m)
{
	struct kgmp_p *p = m->p;

	do {
		struct kgmp_g *g;

		if (unlikely(kgmp_m_wanted(m)) && must_leave(m))
			return;
		g = find_ready(m, p);
		if (likely(g)) {
			if (unlikely(m->spinning))
				kgmp_m_stop_spinning(m);
			execute(m, p, g);
		} else if (!run_busy(m, p)) {
			kgmp_m_go_idle(m);
			return;
		}
		p = m->p;
	} while (p);
	kgmp_m_go_spare(m);
}

/**
 * kgmp_should_yield() - whether a long step should return now
 * @self: The running G.
 *
 * Nothing can stop a step, so one that loops asks this, and returns KGMP_AGAIN
 * when it is true. That is about once a millisecond.
 */
bool kgmp_should_yield(struct kgmp_g *self)
{
	return kgmp_m_wanted(self->m);
}
EXPORT_SYMBOL_GPL(kgmp_should_yield);
