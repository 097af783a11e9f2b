/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The start and the end of a G's life. @p is the caller's own P, or NULL if it holds none.
 *
 * A drain must know when the last G has gone, yet Ps should share no counter. So each counts the
 * Gs that it begins and those that it releases, and a drain sums them: see is_drained().
 */
#ifndef _KGMP_SCHED_G_H
#define _KGMP_SCHED_G_H

#include "sched/runq.h"

bool kgmp_g_count_outside(struct kgmp_group *group);
void kgmp_g_launch_outside(struct kgmp_group *group, struct kgmp_queue *gs);
void kgmp_g_launch_one_outside(struct kgmp_g *g);
s64 kgmp_g_start(struct kgmp_g *parent, struct kgmp_g *g, kgmp_step_fn step);

/*
 * Makes @g, which is in its group already, alive and returns its id. The caller must then launch
 * it. With @p, the caller is a running G of the same group.
 */
static __always_inline s64 kgmp_g_begin(struct kgmp_p *p, struct kgmp_g *g, kgmp_step_fn step)
{
	struct kgmp_group *group = g->group;

	if (unlikely(READ_ONCE(group->stopping)))
		return -ESHUTDOWN;
	if (p)
		kgmp_group_on(group, p)->counts.spawned++;
	else if (!kgmp_g_count_outside(group))
		return -ESHUTDOWN;
	g->step = step;
	g->deadline = KTIME_MAX;
	g->shielded = false;
	WRITE_ONCE(g->priority, 0);
	WRITE_ONCE(g->used, 0);
	/* Pairs with the acquire in kgmp_ids_find_alive(). */
	smp_store_release(&g->alive, true);
	return g->id;
}

/* Queues a new G: to run next on @p, or globally. @parent is the running G, or NULL. */
static __always_inline void kgmp_g_launch(struct kgmp_p *p, struct kgmp_g *parent, struct kgmp_g *g)
{
	if (parent)
		WRITE_ONCE(g->priority, parent->priority);
	if (p) {
		kgmp_note(spawn, p, g, parent);
		kgmp_runq_put_next(p, g);
	} else {
		kgmp_g_launch_one_outside(g);
	}
}

static __always_inline void kgmp_g_end(struct kgmp_p *p, struct kgmp_g *g)
{
	struct kgmp_group *group = g->group;
	struct kgmp_group_local *local = likely(p) ? kgmp_group_on(group, p) : NULL;

	kgmp_note(exit, p, g);
	if (likely(p))
		local->counts.exited++;
	else
		atomic64_inc(&group->exited_outside);
	WRITE_ONCE(g->alive, false);
	WRITE_ONCE(g->id, (g->id + KGMP_ID_GENERATION) & S64_MAX);
	group->ops->recycle(p, g);
	/* The group may be freed after this. Both pair with the barrier in is_drained(). */
	if (likely(p))
		smp_store_release(&local->released, local->released + 1); /* see above */
	else
		atomic64_inc_return_release(&group->released_outside);
}

#endif
