// SPDX-License-Identifier: GPL-2.0-only
/* Starting Gs, and cancelling them. */
#include <kunit/visibility.h>

#include "sched/g.h"

/* Counts a G that begins without a P. False if the group has stopped. */
bool kgmp_g_count_outside(struct kgmp_group *group)
{
	atomic64_inc(&group->spawned_outside);
	/* Pairs with the xchg in kgmp_group_stop(): a drain sees the count, or this the stop. */
	smp_mb__after_atomic();
	if (likely(!READ_ONCE(group->stopping)))
		return true;
	atomic64_dec(&group->spawned_outside);
	return false;
}

/* Queues new Gs for a caller that holds no P. */
void kgmp_g_launch_outside(struct kgmp_group *group, struct kgmp_queue *gs)
{
	struct kgmp_queue each = *gs;
	struct kgmp_g *g;

	while ((g = kgmp_queue_pop(&each)))
		kgmp_note(spawn, NULL, g, NULL);
	kgmp_global_offer(group->sched, gs);
}

void kgmp_g_launch_one_outside(struct kgmp_g *g)
{
	struct kgmp_queue gs = {};

	kgmp_queue_push(&gs, g);
	kgmp_g_launch_outside(g->group, &gs);
}

/* Starts a G that is in its group already. @parent is the running G, or NULL. */
s64 kgmp_g_start(struct kgmp_g *parent, struct kgmp_g *g, kgmp_step_fn step)
{
	struct kgmp_p *p = parent ? parent->m->p : NULL;
	s64 id = kgmp_g_begin(p, g, step);

	if (id > 0)
		kgmp_g_launch(p, parent, g);
	return id;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_g_start);

static s64 start(struct kgmp_group *group, struct kgmp_g *self, struct kgmp_g *g, kgmp_step_fn step)
{
	s64 id = kgmp_group_add(group, g);

	if (id)
		return id;
	id = kgmp_g_start(self, g, step);
	if (id < 0)
		kgmp_ids_remove(&group->ids, g);
	return id;
}

/**
 * kgmp_start() - start a G
 * @group: Its group.
 * @g: The G. It is the scheduler's until the group's release function gets it.
 * @step: Its step function.
 *
 * Context: Process context. May sleep.
 * Return: Its id, which is positive; -ESHUTDOWN once the group drains; -EBUSY if
 * the group has 16 million Gs; or -ENOMEM.
 */
s64 kgmp_start(struct kgmp_group *group, struct kgmp_g *g, kgmp_step_fn step)
{
	return start(group, NULL, g, step);
}
EXPORT_SYMBOL_GPL(kgmp_start);

/**
 * kgmp_spawn() - start a G in the same group, to run next on this P
 * @self: The running G, from whose step this is called.
 * @g: As for kgmp_start().
 * @step: As for kgmp_start().
 *
 * Return: As kgmp_start().
 */
s64 kgmp_spawn(struct kgmp_g *self, struct kgmp_g *g, kgmp_step_fn step)
{
	return start(self->group, self, g, step);
}
EXPORT_SYMBOL_GPL(kgmp_spawn);

/**
 * kgmp_cancel() - ask a G to stop
 * @group: Its group.
 * @id: Its id.
 *
 * Its waits and blocking calls, now and later, end with -ECANCELED.
 *
 * Context: Process context.
 * Return: 0, or -ESRCH if it has exited.
 */
int kgmp_cancel(struct kgmp_group *group, s64 id)
{
	struct kgmp_g *g;

	guard(spinlock)(&group->ids.lock);
	g = kgmp_ids_find_alive(&group->ids, id);
	if (!g || READ_ONCE(g->id) != id)
		return -ESRCH;
	if (group->ops->cancelling)
		group->ops->cancelling(g, id);
	/* Pairs with the barrier in kgmp_g_cancelled(), which then sees what ->cancelling() did. */
	smp_store_release(&g->cancelled_id, id);
	kgmp_interrupt(g, id, -ECANCELED);
	return 0;
}
EXPORT_SYMBOL_GPL(kgmp_cancel);
