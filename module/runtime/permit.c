// SPDX-License-Identifier: GPL-2.0-only
/*
 * A permit lets a task use channels' rings without a trap: see <kgmp/chan_ring.h>.
 *
 * The permit must be gone before anyone can see its task as cancelled, yet the task may be getting
 * one on another CPU. So a cancel first sets task->barred and then clears the permit, while a grant
 * first writes the permit and then reads task->barred. At least one of the two clears it.
 *
 * Tasks whose ids collide overwrite each other's permits, which costs them a trap. An id is never
 * reused, so a task's exit leaves its permit where it is.
 */
#include <kgmp/chan_ring.h>

#include "runtime/permit.h"

int kgmp_permits_locate(struct kgmp_runtime *rt, u64 address)
{
	u64 known = READ_ONCE(rt->permits);

	if (!IS_ALIGNED(address, sizeof(s64)) ||
	    !kgmp_arena_holds(&rt->arena, address, KGMP_CHAN_PERMITS * sizeof(s64)))
		return -EFAULT;
	if (!known)
		known = cmpxchg(&rt->permits, 0, address) ?: address;
	return known == address ? 0 : -EINVAL;
}

/* NULL until the runtime has made a channel with a ring. */
static s64 *permit_of(const struct kgmp_task *task, u64 id)
{
	const struct kgmp_runtime *rt = kgmp_task_runtime(task);
	u64 permits = READ_ONCE(rt->permits);

	if (!permits)
		return NULL;
	return kgmp_arena_word(&rt->arena, permits + id % KGMP_CHAN_PERMITS * sizeof(s64),
			       sizeof(s64));
}

static void revoke(const struct kgmp_task *task, s64 id)
{
	s64 *permit = permit_of(task, id);

	if (permit && READ_ONCE(*permit) == id)
		WRITE_ONCE(*permit, 0);
}

void kgmp_permit_grant(struct kgmp_task *self)
{
	s64 *permit;

	if (self->g.deadline != KTIME_MAX)
		return;
	permit = permit_of(self, self->g.id);
	if (!permit || READ_ONCE(*permit) == self->g.id)
		return;
	/* Pairs with the barrier in kgmp_permit_bar(). */
	smp_store_mb(*permit, self->g.id);
	if (READ_ONCE(self->barred))
		WRITE_ONCE(*permit, 0);
}

void kgmp_permit_revoke(struct kgmp_task *self)
{
	revoke(self, self->g.id);
}

/* If the task ends meanwhile, its next life may be barred instead, and then always traps. */
void kgmp_permit_bar(struct kgmp_g *g, s64 id)
{
	struct kgmp_task *task = kgmp_task_of(g);

	/* Pairs with the barrier in kgmp_permit_grant(). */
	smp_store_mb(task->barred, true);
	revoke(task, id);
}
