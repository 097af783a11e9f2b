// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting waiters would put a shared cache line on every park. Instead a park or an exit arms a
 * check, which a little later walks the tasks until it finds one that can go on. An idle runtime is
 * walked only once.
 *
 * Tasks run during the walk, so one may wake a task that the walk has passed, and then park before
 * the walk reaches it. But that park arms the check again, which voids this walk.
 */
#include "runtime/task.h"

#define CHECK_DELAY (HZ / 10)

#define INNER_WAITS                                                           \
	(BIT(KGMP_WAIT_SEND) | BIT(KGMP_WAIT_RECV) | BIT(KGMP_WAIT_SELECT) |  \
	 BIT(KGMP_WAIT_MUTEX) | BIT(KGMP_WAIT_RWLOCK) | BIT(KGMP_WAIT_COND) | \
	 BIT(KGMP_WAIT_WAITGROUP) | BIT(KGMP_WAIT_ONCE) | BIT(KGMP_WAIT_SCOPE))

/* From the least to the most likely to make progress. */
enum outlook {
	NO_TASK,
	STUCK,
	WAITS_OUTSIDE,
	BUSY
};

static enum outlook outlook_of(const struct kgmp_g *g)
{
	if (!g)
		return NO_TASK;
	switch (kgmp_g_state(g)) {
	case KGMP_TASK_WAITING:
		if (!READ_ONCE(g->timer_armed) && (BIT(READ_ONCE(g->reason)) & INNER_WAITS))
			return STUCK;
		return WAITS_OUTSIDE;
	case KGMP_TASK_BLOCKED:
		return WAITS_OUTSIDE;
	default:
		return BUSY;
	}
}

static enum outlook outlook_at(struct kgmp_ids *ids, u32 index)
{
	guard(spinlock)(&ids->lock);
	return outlook_of(kgmp_ids_find_alive(ids, index));
}

static enum outlook best_outlook(struct kgmp_ids *ids, u32 *witness)
{
	enum outlook best = outlook_at(ids, *witness);

	for (u32 index = 1; best <= STUCK && index <= kgmp_ids_last(ids); index++) {
		enum outlook outlook = outlook_at(ids, index);

		best = max(best, outlook);
		*witness = index;
		cond_resched();
	}
	return best;
}

/* Spares a busy runtime the walk, which can be a million tasks long. */
static bool has_run_lately(struct kgmp_runtime *rt)
{
	u64 runs_before = rt->deadlock.runs;
	struct kgmp_group_counts counts;

	kgmp_group_read_counts(&rt->group, KGMP_ALL_PROCS, &counts);
	rt->deadlock.runs = counts.runs;
	return counts.runs != runs_before;
}

static void check(struct work_struct *work)
{
	struct kgmp_runtime *rt = container_of(work, struct kgmp_runtime, deadlock.check.work);
	struct kgmp_deadlock *deadlock = &rt->deadlock;
	enum outlook outlook;

	/* Pairs with kgmp_claim(): if a waker still saw this set, the walk sees the wake-up. */
	smp_store_mb(deadlock->armed, false);
	outlook = has_run_lately(rt) ? BUSY : best_outlook(&rt->group.ids, &deadlock->witness);
	/* Pairs with the xchg in kgmp_deadlock_arm(). */
	smp_mb();
	if (READ_ONCE(rt->group.stopping))
		return;
	if (outlook == BUSY) {
		/* That task may have seen @armed still set, and be about to park. */
		kgmp_deadlock_arm(deadlock);
	} else if (outlook == STUCK && !READ_ONCE(deadlock->armed)) {
		WRITE_ONCE(deadlock->found, true);
		wake_up_all(&rt->results.collectors);
	}
}

void kgmp_deadlock_init(struct kgmp_deadlock *deadlock, bool detect)
{
	deadlock->armed = !detect;
	INIT_DELAYED_WORK(&deadlock->check, check);
}

void kgmp_deadlock_arm(struct kgmp_deadlock *deadlock)
{
	if (!xchg(&deadlock->armed, true))
		queue_delayed_work(system_long_wq, &deadlock->check, CHECK_DELAY);
}

/* No task is left. */
void kgmp_deadlock_stop(struct kgmp_deadlock *deadlock)
{
	cancel_delayed_work_sync(&deadlock->check);
	WRITE_ONCE(deadlock->found, false);
}
