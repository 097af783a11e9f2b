// SPDX-License-Identifier: GPL-2.0-only
/* Counting a group's memory. Hot paths take their objects from pools, and so never come here. */
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "compat.h"
#include "sched/budget.h"

#define REVIEW_PERIOD (2 * HZ)

static void gauge_add(struct kgmp_gauge *gauge, s64 bytes)
{
	s64 held = atomic64_add_return(bytes, &gauge->held), peak = atomic64_read(&gauge->peak);

	while (held > peak && !atomic64_try_cmpxchg(&gauge->peak, &peak, held))
		;
}

static bool admit(struct kgmp_budget *budget, enum kgmp_memory_kind kind, u64 bytes, u64 limit)
{
	s64 charged = atomic64_read(&budget->charged);

	if (kind == KGMP_MEMORY_IDLE)
		return true;
	do {
		if (limit && charged + bytes > limit)
			return false;
	} while (!atomic64_try_cmpxchg(&budget->charged, &charged, charged + bytes));
	return true;
}

static void release(struct kgmp_budget *budget, enum kgmp_memory_kind kind, u64 bytes)
{
	if (kind != KGMP_MEMORY_IDLE)
		atomic64_sub(bytes, &budget->charged);
	atomic64_sub(bytes, &budget->kinds[kind].held);
}

static int charge(struct kgmp_budget *budget, enum kgmp_memory_kind kind, u64 bytes, u64 limit)
{
	if (!admit(budget, kind, bytes, limit))
		return -ENOMEM;
	gauge_add(&budget->kinds[kind], bytes);
	gauge_add(&budget->total, bytes);
	/* Idle pages that the limit no longer has room for go back at once. */
	if (kgmp_budget_excess(budget, 0) && kgmp_budget_held(budget, KGMP_MEMORY_IDLE) &&
	    budget->squeeze)
		queue_work(system_dfl_wq, budget->squeeze);
	return 0;
}

int kgmp_budget_charge(struct kgmp_budget *budget, enum kgmp_memory_kind kind, u64 bytes)
{
	return charge(budget, kind, bytes, budget->limit);
}

void kgmp_budget_force(struct kgmp_budget *budget, enum kgmp_memory_kind kind, u64 bytes)
{
	charge(budget, kind, bytes, 0);
}

void kgmp_budget_uncharge(struct kgmp_budget *budget, enum kgmp_memory_kind kind, u64 bytes)
{
	release(budget, kind, bytes);
	atomic64_sub(bytes, &budget->total.held);
}

/* Changes the kind of pages that become idle, which never fails, or that stop being idle. */
int kgmp_budget_move(struct kgmp_budget *budget, enum kgmp_memory_kind from,
		     enum kgmp_memory_kind to, u64 bytes)
{
	if (!admit(budget, to, bytes, budget->limit))
		return -ENOMEM;
	gauge_add(&budget->kinds[to], bytes);
	release(budget, from, bytes);
	return 0;
}

/* Schedules a review. Call it when a pool has grown past the size that it keeps permanently. */
void kgmp_budget_review_soon(struct kgmp_budget *budget)
{
	if (budget->review && !delayed_work_pending(budget->review))
		queue_delayed_work(system_dfl_wq, budget->review, REVIEW_PERIOD);
}

int kgmp_budget_obtain(struct kgmp_budget *budget, enum kgmp_memory_kind kind, u64 bytes)
{
	might_sleep();
	if (likely(!kgmp_budget_charge(budget, kind, bytes)))
		return 0;
	if (budget->make_room && bytes <= budget->limit)
		budget->make_room(budget);
	return kgmp_budget_charge(budget, kind, bytes);
}

/* @flags are added to KGMP_GFP. The charge is for what the allocator really takes. */
void *kgmp_budget_alloc(struct kgmp_budget *budget, enum kgmp_memory_kind kind, size_t size,
			gfp_t flags)
{
	size_t taken = kmalloc_size_roundup(size);
	void *memory;

	if (kgmp_budget_obtain(budget, kind, taken))
		return NULL;
	memory = kvmalloc(size, KGMP_GFP | flags);
	if (!memory)
		kgmp_budget_uncharge(budget, kind, taken);
	return memory;
}

/* @memory may be NULL. */
void kgmp_budget_free(struct kgmp_budget *budget, enum kgmp_memory_kind kind, void *memory,
		      size_t size)
{
	if (!memory)
		return;
	kvfree(memory);
	kgmp_budget_uncharge(budget, kind, kmalloc_size_roundup(size));
}

/* As kgmp_budget_free(), for memory that RCU readers may still be using. */
void kgmp_budget_free_rcu(struct kgmp_budget *budget, enum kgmp_memory_kind kind, void *memory,
			  size_t size)
{
	if (!memory)
		return;
	kvfree_rcu_mightsleep(memory);
	kgmp_budget_uncharge(budget, kind, kmalloc_size_roundup(size));
}
