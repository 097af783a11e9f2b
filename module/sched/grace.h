/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Grace periods for a group's steps. This is like RCU for readers that may sleep, and costs each
 * step only two stores. Whoever has unpublished an object calls kgmp_grace_start(), and frees the
 * object once kgmp_grace_is_over().
 */
#ifndef _KGMP_SCHED_GRACE_H
#define _KGMP_SCHED_GRACE_H

#include "sched/sched.h"

void kgmp_grace_add_m(struct kgmp_m *m);
void kgmp_grace_remove_m(struct kgmp_m *m);
void kgmp_grace_start(const struct kgmp_group *group);
bool kgmp_grace_is_over(const struct kgmp_group *group);

static inline void kgmp_grace_enter(struct kgmp_m *m, const struct kgmp_group *group)
{
	/* Pairs with the acquire in kgmp_grace_is_over(), which may have missed the last exit. */
	smp_store_release(&m->stepping, (unsigned long)group);
	/* Pairs with synchronize_rcu() in kgmp_grace_start(), which makes it a full barrier. */
	barrier();
}

static inline void kgmp_grace_exit(struct kgmp_m *m)
{
	/* Pairs with the acquire in kgmp_grace_is_over(). */
	smp_store_release(&m->stepping, 0);
}

#endif
