// SPDX-License-Identifier: MIT
/* One task's stack: captured, shortened if it is deep, and printed. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "stack.h"
#include "text.h"

#define KEPT_FRAMES (STACK_INNER_FRAMES + STACK_OUTER_FRAMES)
/*
 * Limits the memory that a capture takes. Of a deeper stack, the frames that are shown as the
 * outermost are only those at this depth.
 */
#define MAX_DEPTH (1 << 23)

/* Leaves out the library's function that calls main(), which tells the reader nothing. */
static int unwind(const struct stack_source *source, const struct kgmp_task_info *task,
		  struct kgmp_frame *frames, int max)
{
	int depth = kgmp_unwind(source->image, task, source->read, source->context, frames, max);

	if (depth > 1 && depth < max &&
	    !strcmp(frames[depth - 1].function, KGMP_EXPORT_PREFIX "main"))
		depth--;
	return depth;
}

void stack_capture(struct stack *stack, const struct stack_source *source,
		   const struct kgmp_task_info *task)
{
	int room = KEPT_FRAMES;

	stack->task = *task;
	stack->apart = false;
	stack->depth = unwind(source, task, stack->frames, room);
	while (stack->depth == room && room < MAX_DEPTH) {
		struct kgmp_frame *all;
		int depth;

		room *= 8;
		all = malloc(sizeof(*all) * (size_t)room);
		if (!all)
			return;
		depth = unwind(source, task, all, room);
		if (depth > KEPT_FRAMES) {
			stack->depth = depth;
			memcpy(stack->frames + STACK_INNER_FRAMES, all + depth - STACK_OUTER_FRAMES,
			       sizeof(*all) * STACK_OUTER_FRAMES);
		}
		free(all);
	}
}

static int compare(long a, long b)
{
	return (a > b) - (a < b);
}

int stack_compare(const struct stack *a, const struct stack *b)
{
	int order = compare(a->task.state, b->task.state);

	order = order ?: compare(a->task.reason, b->task.reason);
	order = order ?: compare(a->apart ? a->task.id : 0, b->apart ? b->task.id : 0);
	order = order ?: compare(a->task.holder, b->task.holder);
	order = order ?: compare(a->task.priority, b->task.priority);
	order = order ?: compare(a->task.spawn_pc, b->task.spawn_pc);
	order = order ?: compare(a->depth, b->depth);
	for (int i = 0; !order && i < MIN(a->depth, KEPT_FRAMES); i++)
		order = compare(a->frames[i].pc, b->frames[i].pc);
	return order;
}

static void frame_print(FILE *out, const struct kgmp_frame *frame)
{
	text_print(out, frame->function);
	if (*frame->file) {
		fputs(" at ", out);
		text_print(out, frame->file);
		if (frame->line)
			fprintf(out, ":%u", frame->line);
	}
	fprintf(out, " (pc %u)\n", frame->pc);
}

void stack_print(FILE *out, const struct stack *stack, const struct kgmp_image *image)
{
	int omitted = MAX(stack->depth - KEPT_FRAMES, 0);
	struct kgmp_frame spawn;

	for (int i = 0; i < stack->depth - omitted; i++) {
		if (omitted && i == STACK_INNER_FRAMES)
			fprintf(out, "    ... %d more frames ...\n", omitted);
		fputs("    ", out);
		frame_print(out, &stack->frames[i]);
	}
	if (kgmp_spawn_site(image, &stack->task, &spawn)) {
		fprintf(out, "  spawned by task %lld in ", stack->task.parent);
		frame_print(out, &spawn);
	}
	if (stack->task.scope)
		fprintf(out, "  in scope %#llx of task %lld\n", stack->task.scope,
			stack->task.scope_owner);
}
