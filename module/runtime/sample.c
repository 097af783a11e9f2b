// SPDX-License-Identifier: GPL-2.0-only
/*
 * A profile's samples of a task. Only the image says how to unwind a stack, so a
 * sample carries the stack's bytes to user space.
 */
#include <linux/sizes.h>

#include "runtime/task.h"

#define CREATE_TRACE_POINTS
#include "runtime/trace.h"

#define MAX_SAMPLE_BYTES SZ_32K
/* A piece never crosses an arena page, and fits in a page of the trace buffer. */
#define PIECE_BYTES SZ_1K

/* Traces the bytes from @address to @end, and returns what is left of @budget. */
static u32 trace_bytes(struct kgmp_task *task, u64 address, u64 end, u32 budget)
{
	while (address < end && budget) {
		u32 size = min_t(u64, min(end, ALIGN(address + 1, PIECE_BYTES)) - address, budget);
		const void *bytes = kgmp_arena_word(&kgmp_task_runtime(task)->arena, address, 1);

		if (!bytes)
			return 0;
		trace_kgmp_sample_stack(task, address, bytes, size);
		address += size;
		budget -= size;
	}
	return budget;
}

/* From the stack pointer to the end of its segment, then the older segments whole. */
static void trace_stack(struct kgmp_task *task)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	struct kgmp_segment first = { .offset = task->first_segment, .size = task->first_size };
	const struct kgmp_segment *segment = task->segments ?: &first;
	u32 budget = MAX_SAMPLE_BYTES;
	bool in_use = false;

	for (;;) {
		u64 start = rt->arena.start + segment->offset, end = start + segment->size;

		if (!in_use && task->step.sp - start <= segment->size) {
			in_use = true;
			start = task->step.sp;
		}
		if (in_use)
			budget = trace_bytes(task, start, end, budget);
		if (segment == &first || !budget)
			return;
		segment = segment->next ?: &first;
	}
}

void kgmp_task_sample(int proc, struct kgmp_g *g, u64 ns)
{
	struct kgmp_task *task = kgmp_task_of(g);

	/* Keeps the pieces and their sample together in one CPU's buffer. */
	guard(preempt)();
	if (trace_kgmp_sample_stack_enabled())
		trace_stack(task);
	trace_kgmp_sample(proc, g, ns, task->step.pc, task->step.sp);
}
