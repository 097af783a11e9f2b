// SPDX-License-Identifier: MIT
/* Pass: cut a function's code into basic blocks, and drop those that nothing reaches. */
#include <stdlib.h>

#include "lower.h"

#define MAX_EMPTY_BLOCKS 8

static bool ends_path(const struct op *op)
{
	return op->kind == OP_RETURN || op->kind == OP_UNREACHABLE;
}

static size_t target_of(const struct function *function, size_t index)
{
	size_t target = index + 1 + jump_distance(function->code.items[index].insn);

	if (target >= function->code.count)
		internal_error("a jump leaves its function");
	return target;
}

/* The block that starts at each instruction, if one does. */
static struct block **find_starts(const struct function *function)
{
	struct block **starts = allocate(function->code.count + 1, sizeof(struct block *));
	bool *is_start = allocate(function->code.count + 1, sizeof(bool));

	is_start[0] = true;
	for (size_t i = 0; i < function->code.count; i++) {
		const struct op *op = &function->code.items[i];

		if (is_jump(op->insn))
			is_start[target_of(function, i)] = true;
		if (is_jump(op->insn) || ends_path(op))
			is_start[i + 1] = true;
	}
	for (size_t i = 0; i < function->code.count; i++)
		if (is_start[i])
			starts[i] = allocate(1, sizeof(struct block));
	free(is_start);
	return starts;
}

static bool is_empty(const struct block *block)
{
	return !block->ops.count && !block->may_goto && !block->polls;
}

/* Gives up after a few blocks, since an empty loop is an endless chain of them. */
static struct block *past_empty_blocks(struct block *block)
{
	for (int i = 0; i < MAX_EMPTY_BLOCKS && block && is_empty(block); i++)
		block = block->next;
	return block;
}

void skip_empty_blocks(struct function *function)
{
	for_each(block, &function->blocks) {
		(*block)->taken = past_empty_blocks((*block)->taken);
		(*block)->next = past_empty_blocks((*block)->next);
	}
	order_blocks(function);
}

void find_blocks(struct function *function)
{
	struct block **starts = find_starts(function);
	/* An empty block comes first, so that no loop starts at the entry. */
	struct block *block = allocate(1, sizeof(*block));
	bool goes_on = true;

	push(&function->blocks, block);
	for (size_t i = 0; i < function->code.count; i++) {
		const struct op *op = &function->code.items[i];

		if (starts[i]) {
			if (goes_on)
				block->next = starts[i];
			block = starts[i];
			push(&function->blocks, block);
		}
		goes_on = !is_goto(op->insn) && !ends_path(op);
		if (is_goto(op->insn))
			block->next = starts[target_of(function, i)];
		else if (op->insn.code) /* 0: the second half of a constant */
			push(&block->ops, *op);
		if (is_jump(op->insn) && goes_on)
			block->taken = starts[target_of(function, i)];
	}
	if (goes_on)
		internal_error("control runs off the end of a function");
	free(starts);
	skip_empty_blocks(function);
}

/* Depth first, without recursion, as a function may have very many blocks. */
static void list_in_postorder(struct block *entry, struct blocks *postorder)
{
	struct blocks path = {};

	entry->order = 0;
	push(&path, entry);
	while (path.count) {
		struct block *block = path.items[path.count - 1];
		struct block *child = block->taken && block->taken->order ? block->taken :
									    block->next;

		if (child && child->order) {
			child->order = 0;
			push(&path, child);
		} else {
			push(postorder, block);
			path.count--;
		}
	}
	free(path.items);
}

/* Renews @ordered and the lists of predecessors. */
void order_blocks(struct function *function)
{
	struct blocks postorder = {}, kept = {};

	for_each(block, &function->blocks) {
		(*block)->order = SIZE_MAX;
		(*block)->predecessors.count = 0;
	}
	list_in_postorder(function->blocks.items[0], &postorder);
	function->ordered.count = 0;
	while (postorder.count) {
		struct block *block = postorder.items[--postorder.count];

		block->order = push(&function->ordered, block);
		if (block->taken)
			push(&block->taken->predecessors, block);
		if (block->next)
			push(&block->next->predecessors, block);
	}
	for_each(block, &function->blocks)
		if ((*block)->order != SIZE_MAX)
			push(&kept, *block);
	free(postorder.items);
	free(function->blocks.items);
	function->blocks = kept;
}
