// SPDX-License-Identifier: GPL-2.0-only
/*
 * sysmon, the system monitor, is the one thread of a scheduler that holds no P. It retires spare
 * Ms, and has two chores that each kind of scheduler does in its own way: making an M for a starved
 * P, and reviewing how many Ps there should be. It never polls, so an idle scheduler wakes nobody.
 */
#include "sched/sched.h"

#define SPARE_LIFETIME HZ
/* After this, an M that was asked for and has not come is asked for again. */
#define M_PATIENCE (HZ / 10)
/* The kernel announces no change of a cpuset or cpu.max, so ticks ask for a review this often. */
#define REVIEW_PERIOD (HZ / 2)

/* Any context. */
void kgmp_sysmon_wake(struct kgmp_sched *sched)
{
	struct task_struct *task;

	guard(rcu)();
	/*
	 * Pairs with the barrier in do_rounds(), and needs one on each side. If sysmon clears this
	 * store, it sees the caller's earlier stores. If it is not seen below, it sees this one.
	 */
	xchg(&sched->sysmon.wanted, true);
	task = READ_ONCE(sched->sysmon.task);
	if (task)
		wake_up_process(task);
}

void kgmp_sysmon_ask_review(struct kgmp_sched *sched)
{
	WRITE_ONCE(sched->sysmon.review_due, true);
	WRITE_ONCE(sched->sysmon.review_at, jiffies + REVIEW_PERIOD);
	kgmp_sysmon_wake(sched);
}

static bool may_ask_for_m(struct kgmp_sched *sched)
{
	struct kgmp_sysmon *sysmon = &sched->sysmon;

	if (READ_ONCE(sysmon->m_expected) && time_before(jiffies, sysmon->m_asked_at + M_PATIENCE))
		return false;
	return kgmp_m_may_add(sched);
}

/* Returns how long sysmon may sleep. */
static long retire_spares(struct kgmp_sched *sched)
{
	bool more;
	struct kgmp_m *stale = kgmp_m_retire_stale(sched, SPARE_LIFETIME, &more);

	if (!stale)
		return more ? SPARE_LIFETIME / 2 : MAX_SCHEDULE_TIMEOUT;
	if (sched->ops->reap)
		sched->ops->reap(stale);
	return 0;
}

/* Returns a chore, or else how long sysmon may sleep in *@timeout. */
static enum kgmp_chore do_rounds(struct kgmp_sched *sched, long *timeout)
{
	struct kgmp_sysmon *sysmon = &sched->sysmon;

	/* Pairs with the xchg in kgmp_sysmon_wake(), so the checks below see why it was called. */
	smp_store_mb(sysmon->wanted, false);
	if (xchg(&sysmon->review_due, false))
		return KGMP_CHORE_REVIEW;
	if (cpumask_empty(&sched->starved)) {
		*timeout = retire_spares(sched);
		return KGMP_CHORE_NONE;
	}
	if (!may_ask_for_m(sched)) {
		/* Meanwhile the P gets the first M that comes back from a call. */
		*timeout = M_PATIENCE;
		return KGMP_CHORE_NONE;
	}
	WRITE_ONCE(sysmon->m_expected, true);
	sysmon->m_asked_at = jiffies;
	return KGMP_CHORE_MAKE_M;
}

/*
 * Serves as sysmon until there is a chore, and returns that; or KGMP_CHORE_NONE if the thread has
 * to leave instead of sleeping. -EBUSY if another thread is sysmon.
 */
int kgmp_sysmon_next_chore(struct kgmp_sched *sched)
{
	struct kgmp_sysmon *sysmon = &sched->sysmon;
	enum kgmp_chore chore;
	bool leave = false;
	long timeout;

	if (cmpxchg(&sysmon->task, NULL, current))
		return -EBUSY;
	do {
		chore = do_rounds(sched, &timeout);
		if (chore)
			break;
		/* Not freezable: it may be about to reap an M that has just been frozen. */
		set_current_state(sched->ops->sleep_state & ~TASK_FREEZABLE);
		leave = sched->ops->cannot_sleep(sched);
		if (timeout && !leave && !READ_ONCE(sysmon->wanted))
			schedule_timeout(timeout);
		__set_current_state(TASK_RUNNING);
		cond_resched();
	} while (!leave);
	/* Pairs with the cmpxchg above. */
	smp_store_release(&sysmon->task, NULL);
	return chore;
}
