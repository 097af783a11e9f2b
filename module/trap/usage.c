// SPDX-License-Identifier: GPL-2.0-only
/* Showing tasks their runtime's memory. */
#include "runtime/usage.h"
#include "trap/usage.h"

s64 kgmp_trap_memory_stats(struct kgmp_task *task)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	struct kgmp_memory_stats stats;
	size_t size = min_t(u64, task->step.args[1], sizeof(stats));

	kgmp_usage_read(rt, &stats);
	return kgmp_arena_write(&rt->arena, task->step.args[0], &stats, size) ?: size;
}
