// SPDX-License-Identifier: GPL-2.0-only
/* Showing tasks their runtime's memory, and charging a poll for its watches. */
#include <linux/slab.h>

#include "io/netpoll.h"
#include "runtime/usage.h"
#include "trap/io.h"
#include "trap/usage.h"

s64 kgmp_trap_memory_stats(struct kgmp_task *task)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	struct kgmp_memory_stats stats;
	size_t size = min_t(u64, task->step.args[1], sizeof(stats));

	kgmp_usage_read(rt, &stats);
	return kgmp_arena_write(&rt->arena, task->step.args[0], &stats, size) ?: size;
}

/* A poll's own state is at the start of task->wait, and leaves the last word free. */
struct charged_poll {
	u64 poll[KGMP_TASK_WAIT_WORDS - 1];
	kgmp_trap_fn resume;
};

static size_t poll_bytes(const struct kgmp_task *task)
{
	return kmalloc_size_roundup(task->step.args[1] * sizeof(struct kgmp_watch));
}

static s64 resume_poll(struct kgmp_task *task);

static s64 park_or_uncharge(struct kgmp_task *task, s64 result)
{
	if (task->resume) {
		kgmp_task_wait(task, struct charged_poll)->resume = task->resume;
		return kgmp_task_park(task, resume_poll);
	}
	kgmp_budget_uncharge(&task->g.group->budget, KGMP_MEMORY_SELECTS, poll_bytes(task));
	return result;
}

static s64 resume_poll(struct kgmp_task *task)
{
	return park_or_uncharge(task, kgmp_task_wait(task, struct charged_poll)->resume(task));
}

s64 kgmp_trap_charged_poll(struct kgmp_task *task)
{
	struct kgmp_budget *budget = &task->g.group->budget;
	size_t bytes;

	if (task->step.args[1] > kgmp_task_runtime(task)->limits.select_cases)
		return -EINVAL;
	bytes = poll_bytes(task);
	if (kgmp_budget_charge(budget, KGMP_MEMORY_SELECTS, bytes) &&
	    kgmp_may_sleep(task, kgmp_budget_obtain(budget, KGMP_MEMORY_SELECTS, bytes)))
		return -ENOMEM;
	return park_or_uncharge(task, kgmp_trap_poll(task));
}
