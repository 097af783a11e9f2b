// SPDX-License-Identifier: MIT
/*
 * Pass: size the frames, and choose which functions check for room on the
 * stack. The need of a small function is added to that of its callers instead.
 */
#include "lower.h"

#define MAX_UNCHECKED_NEED 160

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
	if (function == lowering->start)
		room = program->options->first_stack - program->task_block -
		       sizeof(struct kgmp_frame_header);
	if (function->stack_need > room)
		function->checks_stack = true;
}

void size_frames(struct lowering *lowering)
{
	for_each_reachable(function, lowering)
		find_need(lowering, function);
}
