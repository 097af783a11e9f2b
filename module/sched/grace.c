// SPDX-License-Identifier: GPL-2.0-only
/*
 * During a step, m->stepping points to the G's group. A grace period starts by setting AWAITED in
 * that word of each M that is in a step of the group. It is over when no M has the mark any more,
 * since the end of a step overwrites the whole word.
 */
#include <linux/rculist.h>

#include "sched/grace.h"

#define AWAITED 1UL

/* The Ms of every scheduler, guests included. */
static LIST_HEAD(all_ms);
static DEFINE_SPINLOCK(all_ms_lock);

void kgmp_grace_add_m(struct kgmp_m *m)
{
	guard(spinlock)(&all_ms_lock);
	list_add_rcu(&m->grace_link, &all_ms);
}

/* The caller must not free @m until an RCU grace period has passed. */
void kgmp_grace_remove_m(struct kgmp_m *m)
{
	guard(spinlock)(&all_ms_lock);
	list_del_rcu(&m->grace_link);
}

/* Also waits for RCU's own readers. */
void kgmp_grace_start(const struct kgmp_group *group)
{
	unsigned long inside = (unsigned long)group;
	struct kgmp_m *m;

	/* Now either an M's word shows its step, or that step sees the caller's stores. */
	synchronize_rcu();
	guard(rcu)();
	list_for_each_entry_rcu(m, &all_ms, grace_link) {
		if (READ_ONCE(m->stepping) == inside)
			cmpxchg(&m->stepping, inside, inside | AWAITED);
	}
}

bool kgmp_grace_is_over(const struct kgmp_group *group)
{
	struct kgmp_m *m;

	guard(rcu)();
	list_for_each_entry_rcu(m, &all_ms, grace_link) {
		/* Pairs with the releases in kgmp_grace_exit() and kgmp_grace_enter(). */
		if (smp_load_acquire(&m->stepping) == ((unsigned long)group | AWAITED))
			return false;
	}
	return true;
}
