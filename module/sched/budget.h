/* SPDX-License-Identifier: GPL-2.0-only */
/* A budget counts the memory that the kernel holds for a group, by kind, and limits the sum. */
#ifndef _KGMP_SCHED_BUDGET_H
#define _KGMP_SCHED_BUDGET_H

#include <kgmp/memory.h>
#include <linux/atomic.h>
#include <linux/gfp_types.h>
#include <linux/workqueue.h>

/* For memory that a group's Gs ask for: charged to its owner, and allowed to fail. */
#define KGMP_GFP (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

struct kgmp_gauge {
	atomic64_t held;
	atomic64_t peak;
};

/* A budget that is all zero has no limit and no reviews. */
struct kgmp_budget {
	u64 limit;
	atomic64_t charged; /* all kinds but idle pages, which give way to any other */
	struct kgmp_gauge total; /* with the idle pages */
	struct kgmp_gauge kinds[KGMP_MEMORY_KINDS];
	struct delayed_work *review; /* frees what has been unused since its last run */
	struct work_struct *squeeze; /* frees the idle pages that are past the limit; optional */
	void (*make_room)(struct kgmp_budget *budget); /* frees all that is spare, now; optional */
};

/* Any context. A charge gives -ENOMEM past the limit, which a forced one ignores. */
int kgmp_budget_charge(struct kgmp_budget *budget, enum kgmp_memory_kind kind, u64 bytes);
void kgmp_budget_force(struct kgmp_budget *budget, enum kgmp_memory_kind kind, u64 bytes);
void kgmp_budget_uncharge(struct kgmp_budget *budget, enum kgmp_memory_kind kind, u64 bytes);
int kgmp_budget_move(struct kgmp_budget *budget, enum kgmp_memory_kind from,
		     enum kgmp_memory_kind to, u64 bytes);
void kgmp_budget_review_soon(struct kgmp_budget *budget);

/*
 * For kernel objects. These may sleep, and free the group's spare memory before they fail, so the
 * caller must hold none of the group's locks. Pass a free the size that was asked for.
 */
int kgmp_budget_obtain(struct kgmp_budget *budget, enum kgmp_memory_kind kind, u64 bytes);
void *kgmp_budget_alloc(struct kgmp_budget *budget, enum kgmp_memory_kind kind, size_t size,
			gfp_t flags);
void kgmp_budget_free(struct kgmp_budget *budget, enum kgmp_memory_kind kind, void *memory,
		      size_t size);
void kgmp_budget_free_rcu(struct kgmp_budget *budget, enum kgmp_memory_kind kind, void *memory,
			  size_t size);

static inline u64 kgmp_budget_held(const struct kgmp_budget *budget, enum kgmp_memory_kind kind)
{
	return atomic64_read(&budget->kinds[kind].held);
}

/* By how many bytes the group, with its idle pages, would be past its limit if it held @more. */
static inline u64 kgmp_budget_excess(const struct kgmp_budget *budget, u64 more)
{
	u64 total = atomic64_read(&budget->total.held) + more;

	return budget->limit && total > budget->limit ? total - budget->limit : 0;
}

#endif
