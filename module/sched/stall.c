// SPDX-License-Identifier: GPL-2.0-only
/*
 * An M stalls when it sleeps, or runs for a slice, in a call that was expected to be quick. The
 * tick then gives its P to another M.
 *
 * Whatever stalled one call of a group, such as a frozen file system or a memory limit, will
 * stall its next one too, and could use up every M. So stalls are counted against the group, and
 * at MAX_STALLS its Gs are held back until one of the calls has returned.
 */
#include "sched/sched.h"

#define MAX_STALLS 64

/* Takes @p from @m, unless @call has just ended. Called by the tick. */
void kgmp_retake(struct kgmp_p *p, struct kgmp_m *m, long call)
{
	struct kgmp_sched *sched = p->sched;

	/* An M that loses the race takes this lock next, so its group exists until the unlock. */
	scoped_guard(raw_spinlock_irqsave, &sched->lock) {
		/* This races with kgmp_m_end_call(), and the winner holds the P. */
		if (!atomic_long_try_cmpxchg(&p->call, &call, call + 1))
			return;
		m->stalled = true;
		WRITE_ONCE(sched->nr_stalled, sched->nr_stalled + 1);
		if (m->caller && ++m->caller->nr_stalled >= MAX_STALLS)
			WRITE_ONCE(m->caller->held_back, true);
	}
	kgmp_note_thread(retake, sched, p, m->task);
	kgmp_p_hand_off(p);
}

/* Ends the count of a stall, if there was one. The M is back from a call, and has lost its P. */
void kgmp_stall_end(struct kgmp_m *m)
{
	struct kgmp_sched *sched = m->sched;

	scoped_guard(raw_spinlock_irqsave, &sched->lock) {
		if (!m->stalled)
			return;
		m->stalled = false;
		WRITE_ONCE(sched->nr_stalled, sched->nr_stalled - 1);
		if (!m->caller || m->caller->nr_stalled-- != MAX_STALLS)
			return;
	}
	kgmp_release_held(m->caller);
}

/* Takes a runnable @g whose group is held back. False if it may run after all. */
bool kgmp_hold_back(struct kgmp_g *g)
{
	struct kgmp_group *group = g->group;

	guard(raw_spinlock_irqsave)(&group->sched->lock);
	/* A G of a group that has stopped only exits. */
	if (group->nr_stalled < MAX_STALLS || READ_ONCE(group->stopping))
		return false;
	kgmp_queue_push(&group->held, g);
	return true;
}

void kgmp_release_held(struct kgmp_group *group)
{
	struct kgmp_sched *sched = group->sched;
	struct kgmp_queue gs = {};

	scoped_guard(raw_spinlock_irqsave, &sched->lock) {
		WRITE_ONCE(group->held_back, group->nr_stalled >= MAX_STALLS);
		swap(gs, group->held);
	}
	if (gs.length)
		kgmp_global_offer(sched, &gs);
}
