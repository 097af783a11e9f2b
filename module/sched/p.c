// SPDX-License-Identifier: GPL-2.0-only
/*
 * A scheduler's Ps, and which of them are active. It has a P for every possible CPU throughout
 * its life, so timers and mail left on an inactive one need no moving.
 */
#include "sched/sched.h"

static void p_init(struct kgmp_sched *sched, unsigned int id)
{
	struct kgmp_p *p = kgmp_p_at(sched, id);

	p->sched = sched;
	p->id = id;
	p->tick_cpu = id;
	p->until_global = KGMP_GLOBAL_INTERVAL;
	spin_lock_init(&p->backlog_lock);
	kgmp_busy_init(p);
	kgmp_tick_init(p);
	kgmp_timers_init(p);
}

/* @sched is zeroed. It starts with no active P, no M and no turn. */
int kgmp_sched_init(struct kgmp_sched *sched, const struct kgmp_sched_ops *ops, gfp_t gfp)
{
	unsigned int id;

	sched->ps = alloc_percpu_gfp(struct kgmp_p, gfp);
	sched->outside = alloc_percpu_gfp(struct kgmp_event_counts, gfp);
	if (!sched->ps || !sched->outside) {
		free_percpu(sched->outside);
		free_percpu(sched->ps);
		return -ENOMEM;
	}
	sched->ops = ops;
	sched->sysmon.review_at = jiffies;
	raw_spin_lock_init(&sched->lock);
	INIT_LIST_HEAD(&sched->spares);
	xa_init_flags(&sched->ms, XA_FLAGS_ALLOC);
	kgmp_global_init(&sched->global);
	kgmp_turns_init(&sched->turns);
	for_each_possible_cpu(id)
		p_init(sched, id);
	return 0;
}

/* No G is left, and no thread is in the scheduler that could start a tick again. */
void kgmp_sched_fini(struct kgmp_sched *sched)
{
	unsigned long id;
	struct kgmp_m *m;

	for_each_possible_cpu(id) {
		hrtimer_cancel(&kgmp_p_at(sched, id)->timers.alarm);
		hrtimer_cancel(&kgmp_p_at(sched, id)->tick);
		hrtimer_cancel(&kgmp_p_at(sched, id)->busy.floor_timer);
	}
	xa_for_each(&sched->ms, id, m)
		kgmp_m_remove(m);
	free_percpu(sched->outside);
	free_percpu(sched->ps);
}

/* Makes the first @count Ps in @allowed the active ones. The caller serializes this. */
void kgmp_sched_set_active(struct kgmp_sched *sched, const struct cpumask *allowed,
			   unsigned int count)
{
	unsigned int id, end = 0;

	/* New Ps first, so that there is never none. */
	for_each_cpu(id, allowed) {
		if (!count--)
			break;
		end = id + 1;
		if (!kgmp_p_at(sched, id)->active)
			kgmp_p_set_active(kgmp_p_at(sched, id), true);
	}
	for_each_cpu(id, &sched->active) {
		if (id >= end || !cpumask_test_cpu(id, allowed))
			kgmp_p_set_active(kgmp_p_at(sched, id), false);
	}
}
