/* SPDX-License-Identifier: GPL-2.0-only */
/* Noticing that every task waits, and that nothing outside can wake one. */
#ifndef _KGMP_RUNTIME_DEADLOCK_H
#define _KGMP_RUNTIME_DEADLOCK_H

#include <linux/workqueue.h>

struct kgmp_deadlock {
	bool armed; /* a check is on its way, or none is wanted */
	bool found;
	u32 witness; /* the index of the task that last disproved a deadlock */
	u64 runs; /* the group's count of runs at the last check */
	struct delayed_work check;
};

void kgmp_deadlock_init(struct kgmp_deadlock *deadlock, bool detect);
void kgmp_deadlock_stop(struct kgmp_deadlock *deadlock);
void kgmp_deadlock_arm(struct kgmp_deadlock *deadlock);

/* A task calls this before it parks or exits. */
static inline void kgmp_deadlock_watch(struct kgmp_deadlock *deadlock)
{
	if (unlikely(!READ_ONCE(deadlock->armed)))
		kgmp_deadlock_arm(deadlock);
}

#endif
