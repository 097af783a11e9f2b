// SPDX-License-Identifier: MIT
/* A list of tasks that stays short: those with equal stacks are printed once, with a count. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>

#include "stack.h"

/* Tasks with equal stacks. @stack is that of the task that has waited longest. */
struct group {
	struct stack stack;
	size_t tasks;
};

static const char *const state_names[] = {
	[KGMP_TASK_RUNNABLE] = "runnable",
	[KGMP_TASK_RUNNING] = "running",
	[KGMP_TASK_WAITING] = "waiting",
	[KGMP_TASK_BLOCKED] = "blocking call",
};

static const char *const reason_names[] = {
	[KGMP_WAIT_NONE] = "waiting",
	[KGMP_WAIT_SLEEP] = "sleep",
	[KGMP_WAIT_SEND] = "chan send",
	[KGMP_WAIT_RECV] = "chan recv",
	[KGMP_WAIT_SELECT] = "select",
	[KGMP_WAIT_MUTEX] = "mutex",
	[KGMP_WAIT_RWLOCK] = "rwlock",
	[KGMP_WAIT_COND] = "cond",
	[KGMP_WAIT_WAITGROUP] = "waitgroup",
	[KGMP_WAIT_ONCE] = "once",
	[KGMP_WAIT_READ] = "read",
	[KGMP_WAIT_WRITE] = "write",
	[KGMP_WAIT_ACCEPT] = "accept",
	[KGMP_WAIT_POLL] = "poll",
	[KGMP_WAIT_HOST] = "host call",
	[KGMP_WAIT_MEMORY] = "memory",
	[KGMP_WAIT_THREAD] = "turn to block",
	[KGMP_WAIT_KERNEL] = "kernel",
	[KGMP_WAIT_SCOPE] = "scope",
};

#define NAME_OF(names, value) \
	((value) < sizeof(names) / sizeof((names)[0]) ? (names)[value] : "unknown")

const char *task_activity(const struct kgmp_task_info *task)
{
	if (task->state == KGMP_TASK_WAITING)
		return NAME_OF(reason_names, task->reason);
	return NAME_OF(state_names, task->state);
}

static int compare_stacks(const void *a, const void *b)
{
	return stack_compare(a, b);
}

static int group_start(struct stack_groups *groups, const struct stack *stack)
{
	struct group *group = malloc(sizeof(*group));

	if (!group)
		return -ENOMEM;
	*group = (struct group){ *stack, 1 };
	if (!tsearch(group, &groups->tree, compare_stacks)) {
		free(group);
		return -ENOMEM;
	}
	groups->count++;
	return 0;
}

int stack_groups_add(struct stack_groups *groups, const struct stack *stack)
{
	struct group **found = (struct group **)tfind(stack, &groups->tree, compare_stacks);

	if (!found)
		return group_start(groups, stack);
	(*found)->tasks++;
	if (stack->task.wait_ns > (*found)->stack.task.wait_ns)
		(*found)->stack.task = stack->task;
	return 0;
}

static void collect(const void *node, VISIT visit, void *context)
{
	struct group **next = context;

	if (visit == postorder || visit == leaf)
		*(*next)++ = **(struct group *const *)node;
}

static int longest_wait_first(const void *a, const void *b)
{
	const struct kgmp_task_info *left = &((const struct group *)a)->stack.task;
	const struct kgmp_task_info *right = &((const struct group *)b)->stack.task;

	if (left->wait_ns != right->wait_ns)
		return left->wait_ns > right->wait_ns ? -1 : 1;
	return (left->id > right->id) - (left->id < right->id);
}

static void group_print(FILE *out, const struct group *group, const struct kgmp_image *image)
{
	const struct kgmp_task_info *task = &group->stack.task;
	unsigned long long seconds = task->wait_ns / 1000000000;

	fprintf(out, "\ntask %lld", task->id);
	if (group->tasks > 1)
		fprintf(out, " and %zu more", group->tasks - 1);
	fprintf(out, " [%s", task_activity(task));
	if (task->reason == KGMP_WAIT_SCOPE)
		fprintf(out, " %#llx", task->awaited);
	else if (task->holder > 0)
		fprintf(out, " held by task %lld", task->holder);
	else if (task->holder)
		fputs(" held by a task that has ended", out);
	if (task->priority)
		fprintf(out, ", %s priority", task->priority > 0 ? "high" : "low");
	if (seconds)
		fprintf(out, ", %llu s", seconds);
	fputs("]:\n", out);
	stack_print(out, &group->stack, image);
}

int stack_groups_print(FILE *out, const struct stack_groups *groups, const struct kgmp_image *image)
{
	struct group *sorted, *next;

	if (!groups->count)
		return 0;
	sorted = calloc(groups->count, sizeof(*sorted));
	if (!sorted)
		return -ENOMEM;
	next = sorted;
	twalk_r(groups->tree, collect, (void *)&next);
	qsort(sorted, groups->count, sizeof(*sorted), longest_wait_first);
	for (size_t i = 0; i < groups->count; i++)
		group_print(out, &sorted[i], image);
	free(sorted);
	return 0;
}

void stack_groups_free(struct stack_groups *groups)
{
	tdestroy(groups->tree, free);
	*groups = (struct stack_groups){};
}
