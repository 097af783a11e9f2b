// SPDX-License-Identifier: MIT
/*
 * Pass: size the frames, and choose which functions check for room on the
 * stack. The need of a small function is added to that of its callers instead.
 * A function that needs little in all gets a first stack of just that size.
 */
#include <sys/param.h>

#include "lower.h"

#define MAX_UNCHECKED_NEED 160
#define UNBOUNDED KGMP_SEGMENT_MAX

/* Leaves out the calls that never return, such as a panic: those can afford to grow the stack. */
static uint32_t whole_need_of(const struct function *function)
{
	uint32_t need = function->is_recursive ? UNBOUNDED : function->stack_need;

	for_each(block, &function->blocks) {
		for_each(op, &(*block)->ops) {
			if (!is_call(op) || is_dead_end(*block))
				continue;
			need = MAX(need, op->function ?
						 function->frame_size + op->function->whole_need :
						 UNBOUNDED);
		}
	}
	return MIN(need, UNBOUNDED);
}

static void find_need(struct lowering *lowering, struct function *function)
{
	const struct program *program = lowering->program;
	uint32_t below = RED_ZONE, room = MAX_UNCHECKED_NEED;

	if (function->frame_size)
		return;
	function->frame_size = function->signature.locals + sizeof(struct kgmp_frame_header);
	if (function->frame_size + RED_ZONE > INT16_MAX)
		die("%s() needs a frame of %u bytes, and the limit is %d: split the function",
		    program->strings.items + function->signature.name, function->frame_size,
		    INT16_MAX - RED_ZONE);
	function->checks_stack = function->is_recursive || function->is_address_taken;
	for_each(block, &function->blocks) {
		for_each(op, &(*block)->ops) {
			if (op->kind != OP_CALL)
				continue;
			find_need(lowering, op->function);
			if (!op->function->checks_stack && op->function->stack_need > below)
				below = op->function->stack_need;
		}
	}
	function->stack_need = function->frame_size + below;
	function->whole_need = whole_need_of(function);
	if (function == lowering->start)
		room = program->options->first_stack - program->task_block -
		       sizeof(struct kgmp_frame_header);
	if (function->stack_need > room)
		function->checks_stack = true;
}

/* Any task may reuse a dead task's first stack, so the outermost function must fit in every one. */
static void choose_first_stack(const struct lowering *lowering, struct function *function)
{
	const struct program *program = lowering->program;
	const struct function *start = lowering->start;
	uint32_t size = program->task_block + sizeof(struct kgmp_frame_header) +
			MAX(start->stack_need, start->frame_size + function->whole_need);

	size = round_up(size, KGMP_SEGMENT_UNIT);
	if (size < program->options->first_stack && !program->options->first_stack_is_fixed)
		function->first_stack = size;
}

void size_frames(struct lowering *lowering)
{
	for_each_reachable(function, lowering)
		find_need(lowering, function);
	for_each_reachable(function, lowering)
		if (function->is_address_taken)
			choose_first_stack(lowering, function);
}
