// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving memory back after a peak. A pool that grows past the size that it keeps permanently asks
 * for a review. That comes two seconds later, and frees what has been unused since the review
 * before. Reviews go on only while something is left to free, so an idle runtime wakes nobody.
 */
#include "runtime/task.h"

/*
 * Frees what has been unused since the last review, or with @all everything spare. Returns whether
 * another review is needed.
 */
static bool shrink_pools(struct kgmp_runtime *rt, bool all)
{
	guard(mutex)(&rt->shrink_lock);
	kgmp_chan_table_shrink(&rt->sync.chans, all);
	kgmp_select_pool_shrink(&rt->sync.selects, all);
	kgmp_fdtable_shrink(&rt->fds);
	return kgmp_tasks_shrink(rt, all);
}

static void review(struct work_struct *work)
{
	struct kgmp_runtime *rt = container_of(work, struct kgmp_runtime, review.work);
	bool more = shrink_pools(rt, false);

	if (kgmp_supply_review(rt) || more)
		kgmp_budget_review_soon(&rt->group.budget);
}

static void squeeze(struct work_struct *work)
{
	kgmp_supply_squeeze(container_of(work, struct kgmp_runtime, squeeze));
}

/* For a caller that is short of memory, or has been asked to trim. May sleep. */
void kgmp_reclaim_now(struct kgmp_runtime *rt)
{
	shrink_pools(rt, true);
}

static void make_room(struct kgmp_budget *budget)
{
	kgmp_reclaim_now(container_of(budget, struct kgmp_runtime, group.budget));
}

void kgmp_reclaim_init(struct kgmp_runtime *rt)
{
	INIT_DELAYED_WORK(&rt->review, review);
	INIT_WORK(&rt->squeeze, squeeze);
	mutex_init(&rt->shrink_lock);
	rt->group.budget.review = &rt->review;
	rt->group.budget.make_room = make_room;
}

void kgmp_reclaim_stop(struct kgmp_runtime *rt)
{
	disable_delayed_work_sync(&rt->review);
	disable_work_sync(&rt->squeeze);
}
