// SPDX-License-Identifier: MIT
/*
 * Prints every task's stack without stopping the tasks. If a task runs between being listed and
 * being unwound, its stack may mix two moments. So each batch of tasks is listed a second time, and
 * a stack counts only if its task has not moved.
 */
#include <errno.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "census.h"

#define BATCH 128
/* Leaves room for tasks that have joined the batch's range since it was first listed. */
#define RELIST (BATCH + BATCH / 4)
#define ATTEMPTS 50

struct census {
	const struct stack_source *source;
	census_list_fn *list;
	void *context;
	struct stack_groups groups;
	void *holders; /* a tree of the ids of tasks that hold a lock that another waits for */
	struct stack unsettled[BATCH];
	int unsettled_count;
	struct kgmp_task_info listed[RELIST];
	int listed_count;
	uint64_t began_at;
};

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* Waits are measured up to the census's start, or tasks that are listed late would seem older. */
static int list_from(struct census *census, uint64_t *cursor, uint32_t max)
{
	struct kgmp_ioc_tasks request = {
		.tasks = (uintptr_t)census->listed,
		.count = max,
		.stride = sizeof(*census->listed),
		.cursor = *cursor,
	};
	uint64_t elapsed = now_ns() - census->began_at;

	/*
	 * A system call is no barrier, and the reads of a stack must stay between two lists. Both
	 * fences pair with the scheduler's changes of a task's state, before and after it runs.
	 */
	atomic_thread_fence(memory_order_acquire);
	census->listed_count = census->list(census->context, &request);
	atomic_thread_fence(memory_order_acquire);
	*cursor = request.cursor;
	for (int i = 0; i < census->listed_count; i++)
		census->listed[i].wait_ns -= MIN(census->listed[i].wait_ns, elapsed);
	return census->listed_count;
}

static int compare_ids(const void *a, const void *b)
{
	return ((intptr_t)a > (intptr_t)b) - ((intptr_t)a < (intptr_t)b);
}

static void free_id(void *id)
{
	(void)id;
}

static int find_holders(struct census *census)
{
	uint64_t cursor = 0;
	int count;

	while ((count = list_from(census, &cursor, RELIST)) > 0) {
		for (int i = 0; i < count; i++) {
			intptr_t holder = census->listed[i].holder;

			if (holder > 0 && !tsearch((void *)holder, &census->holders, compare_ids))
				return -ENOMEM;
		}
	}
	return count;
}

/* A lock's holder is never grouped with other tasks, so that a reader can find it by its id. */
static int add_stack(struct census *census, struct stack *stack)
{
	stack->apart = tfind((void *)(intptr_t)stack->task.id, &census->holders, compare_ids);
	return stack_groups_add(&census->groups, stack);
}

static const struct kgmp_task_info *find_listed(const struct census *census, int64_t id, int hint)
{
	for (int i = 0; i < census->listed_count; i++) {
		const struct kgmp_task_info *task =
			&census->listed[(hint + i) % census->listed_count];

		if (task->id == id)
			return task;
	}
	return NULL;
}

static bool stayed_put(const struct kgmp_task_info *before, const struct kgmp_task_info *after)
{
	return before->state == after->state && before->waits == after->waits &&
	       before->pc == after->pc && before->sp == after->sp;
}

static int read_nothing(void *context, uint64_t address, void *buffer, size_t size)
{
	(void)context, (void)address, (void)buffer, (void)size;
	return -EAGAIN;
}

/* For a task that keeps moving, adds only the frames that follow from its PC alone. */
static int add_innermost(struct census *census, struct kgmp_task_info task)
{
	const struct stack_source blind = { census->source->image, read_nothing, NULL };
	struct stack stack;

	stack_capture(&stack, &blind, &task);
	return add_stack(census, &stack);
}

/* Counts the stacks that the latest list confirms, and captures the others again. */
static int settle(struct census *census, bool last_attempt)
{
	int count = census->unsettled_count, err = 0;

	census->unsettled_count = 0;
	for (int i = 0; i < count && !err; i++) {
		struct stack *stack = &census->unsettled[i];
		const struct kgmp_task_info *now = find_listed(census, stack->task.id, i);

		if (now && stayed_put(&stack->task, now))
			err = add_stack(census, stack);
		else if (!now || last_attempt)
			err = add_innermost(census, stack->task);
		else
			stack_capture(&census->unsettled[census->unsettled_count++], census->source,
				      now);
	}
	return err;
}

/* Returns how many tasks the batch had. */
static int take_batch(struct census *census, uint64_t *cursor)
{
	const uint64_t start = *cursor;
	int count = list_from(census, cursor, BATCH);

	census->unsettled_count = count;
	for (int i = 0; i < count; i++)
		stack_capture(&census->unsettled[i], census->source, &census->listed[i]);
	for (int attempt = 1; census->unsettled_count > 0; attempt++) {
		uint64_t again = start;
		int err = list_from(census, &again, RELIST);

		if (err >= 0)
			err = settle(census, attempt == ATTEMPTS);
		if (err)
			return err;
	}
	return count;
}

int census_print(FILE *out, const struct stack_source *source, census_list_fn *list, void *context)
{
	struct census *census = calloc(1, sizeof(*census));
	uint64_t cursor = 0;
	int result;

	if (!census)
		return -ENOMEM;
	census->source = source;
	census->list = list;
	census->context = context;
	census->began_at = now_ns();
	result = find_holders(census);
	if (!result) {
		do {
			result = take_batch(census, &cursor);
		} while (result > 0);
	}
	result = result ?: stack_groups_print(out, &census->groups, source->image);
	stack_groups_free(&census->groups);
	tdestroy(census->holders, free_id);
	free(census);
	return result;
}
