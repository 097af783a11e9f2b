// SPDX-License-Identifier: GPL-2.0-only
/*
 * A trap uses the arena's pages without taking references, even during I/O that sleeps, and
 * meanwhile another task may put those pages back in the pool. So when pages leave the arena, the
 * module keeps its references, in limbo, until every step that could have found the pages has
 * ended. A step that is stuck in I/O keeps them there for as long as it is stuck.
 */
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "compat.h"
#include "runtime/limbo.h"
#include "sched/grace.h"

/* A step that does not sleep ends at the next tick, so a few looks are usually enough. */
#define QUICK_LOOKS 3

/* The batch is not charged to the owner, which needs to free pages most at its cgroup's limit. */
struct kgmp_limbo_batch *kgmp_limbo_batch_alloc(unsigned int count)
{
	struct kgmp_limbo_batch *batch = kzalloc(struct_size(batch, pages, count),
						 GFP_KERNEL | __GFP_NOWARN);

	if (batch)
		batch->count = count;
	return batch;
}

static void free_batches(struct kgmp_limbo *limbo, struct llist_node *batches)
{
	struct kgmp_limbo_batch *batch, *next;

	llist_for_each_entry_safe(batch, next, batches, link) {
		release_pages(batch->pages, batch->count);
		if (batch->table)
			put_page(batch->table);
		kgmp_budget_uncharge(&limbo->group->budget, KGMP_MEMORY_IDLE,
				     (u64)batch->count << PAGE_SHIFT);
		atomic_long_sub(batch->count, &limbo->nr_pages);
		kfree(batch);
		cond_resched();
	}
}

static bool grace_ends_soon(const struct kgmp_group *group)
{
	for (int look = 0; look < QUICK_LOOKS; look++) {
		if (kgmp_grace_is_over(group))
			return true;
		fsleep(USEC_PER_MSEC);
	}
	return false;
}

static void reap(struct work_struct *work)
{
	struct kgmp_limbo *limbo = container_of(work, struct kgmp_limbo, work.work);

	while (limbo->waiting || !llist_empty(&limbo->added)) {
		if (!limbo->waiting) {
			limbo->waiting = llist_del_all(&limbo->added);
			limbo->pause = 1;
			kgmp_grace_start(limbo->group);
		}
		if (!grace_ends_soon(limbo->group)) {
			limbo->pause = min(2 * limbo->pause, 4UL * HZ);
			WRITE_ONCE(limbo->stalled, limbo->pause >= HZ / 2);
			queue_delayed_work(system_dfl_wq, &limbo->work, limbo->pause);
			return;
		}
		free_batches(limbo, limbo->waiting);
		limbo->waiting = NULL;
		WRITE_ONCE(limbo->stalled, false);
	}
}

/* Takes over @batch, whose pages no lookup can find any more. */
void kgmp_limbo_add(struct kgmp_limbo *limbo, struct kgmp_limbo_batch *batch)
{
	atomic_long_add(batch->count, &limbo->nr_pages);
	llist_add(&batch->link, &limbo->added);
	queue_delayed_work(system_dfl_wq, &limbo->work, 0);
}

/* Frees all that it can without waiting for I/O. Not from a step. */
void kgmp_limbo_flush(struct kgmp_limbo *limbo)
{
	flush_delayed_work(&limbo->work);
}

void kgmp_limbo_init(struct kgmp_limbo *limbo, struct kgmp_group *group)
{
	limbo->group = group;
	INIT_DELAYED_WORK(&limbo->work, reap);
}

/* The group has no G left. */
void kgmp_limbo_fini(struct kgmp_limbo *limbo)
{
	disable_delayed_work_sync(&limbo->work);
	free_batches(limbo, limbo->waiting);
	free_batches(limbo, llist_del_all(&limbo->added));
}
