// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tick of a P that an M holds. It ends steps, counts the time slice, and takes the P from an M
 * that has stalled in a call. It runs in an interrupt: without full preemption, a thread would wait
 * behind the very step that it has to stop.
 */
#include "compat.h"
#include "sched/sched.h"

/* Only the tick stops its timer, so a P that is idle only briefly never reprograms the hardware. */
static bool stop_if_idle(struct kgmp_p *p)
{
	guard(raw_spinlock)(&p->sched->lock);
	if (p->m)
		return false;
	WRITE_ONCE(p->ticking, false);
	return true;
}

/* Gets help for Gs that were queued without a wake-up: an idle P, else one that runs a busy G. */
static void advertise(struct kgmp_p *p)
{
	u64 runs = kgmp_peek(p->events[KGMP_EVENT_run]);
	unsigned int quiet = READ_ONCE(p->quiet_ticks);

	if (kgmp_p_has_queued(p) || (runs == p->runs_at_tick && READ_ONCE(p->runnext)))
		kgmp_wake_spinner(p->sched);
	if (!READ_ONCE(p->preemptible) && !READ_ONCE(p->sched->nr_idle) &&
	    (kgmp_ring_length(&p->ring) || READ_ONCE(p->ranks.ready.length) || kgmp_p_has_mail(p)))
		kgmp_busy_recruit(p->sched);
	p->runs_at_tick = runs;
	if (quiet)
		WRITE_ONCE(p->quiet_ticks, quiet - 1);
	else
		WRITE_ONCE(p->offer_next, true);
}

/* Whether @m sleeps in @call, or has run in it for a whole slice. */
static bool has_stalled(struct kgmp_p *p, const struct kgmp_m *m, long call)
{
	if (call != p->call_at_tick) {
		p->call_at_tick = call;
		p->call_ticks = 0;
	}
	if (m->task != current && !task_is_running(m->task))
		return true;
	/* If the M is on another CPU, the tick cannot see whether it runs, and assumes so. */
	if (m->task == current || task_cpu(m->task) != smp_processor_id())
		p->call_ticks++;
	return p->call_ticks > KGMP_SLICE_TICKS;
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct kgmp_p *p = container_of(timer, struct kgmp_p, tick);
	/* Pairs with kgmp_m_begin_call(). Read first: while @call is unchanged, so is p->m. */
	long call = atomic_long_read_acquire(&p->call);
	struct kgmp_m *m = READ_ONCE(p->m);
	u64 periods;

	if (time_after_eq(jiffies, READ_ONCE(p->sched->sysmon.review_at)))
		kgmp_sysmon_ask_review(p->sched);
	if (!m && stop_if_idle(p))
		return HRTIMER_NORESTART;
	periods = hrtimer_forward_now(timer, KGMP_TICK_NS);
	WRITE_ONCE(p->tick_cpu, smp_processor_id());
	if (!m)
		return HRTIMER_RESTART;

	if (m->task == current) {
		WRITE_ONCE(p->ticks, p->ticks + periods);
		if (READ_ONCE(m->attention) && !in_serving_softirq())
			WRITE_ONCE(m->ignored_ticks, m->ignored_ticks + 1);
	}
	kgmp_m_interrupt_step(m);
	if ((call & 1) && has_stalled(p, m, call))
		kgmp_retake(p, m, call);
	else
		advertise(p);
	return HRTIMER_RESTART;
}

void kgmp_tick_init(struct kgmp_p *p)
{
	hrtimer_setup(&p->tick, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
}

/* Makes sure that the tick runs, on the CPU of the calling M, which holds @p. */
void kgmp_tick_start(struct kgmp_p *p)
{
	unsigned int cpu = raw_smp_processor_id();

	if (likely(READ_ONCE(p->ticking) && READ_ONCE(p->tick_cpu) == cpu))
		return;
	hrtimer_cancel(&p->tick);
	WRITE_ONCE(p->ticking, true);
	WRITE_ONCE(p->tick_cpu, cpu);
	hrtimer_start(&p->tick, KGMP_TICK_NS, HRTIMER_MODE_REL_PINNED_HARD);
}
