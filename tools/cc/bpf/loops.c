// SPDX-License-Identifier: MIT
/*
 * Pass: decide which loops need a safe point. The verifier wants a may_goto on
 * every cycle, and the scheduler wants every cycle to poll the preempt flag.
 * A cycle that traps or leaves its shard needs neither, and one through a call may
 * have them in the callee. The safe point is on the way back to the head, so a loop that
 * ends early skips it.
 */
#include <stdlib.h>

#include "lower.h"

static unsigned int search;

static bool closes_loop(const struct block *from, const struct block *head)
{
	return from->order >= head->order;
}

static bool provides_poll(const struct block *block)
{
	for_each(op, &block->ops)
		if (op->kind == OP_TRAP || op->kind == OP_CALL_INDIRECT || op->crosses ||
		    (op->kind == OP_CALL && op->function->recurses_in_shard))
			return true;
	return block->polls;
}

static bool provides_may_goto(const struct block *block)
{
	for_each(op, &block->ops)
		if (op->kind == OP_TRAP || op->kind == OP_CALL_INDIRECT || op->crosses ||
		    (op->kind == OP_CALL && entry_has_may_goto(op->function)))
			return true;
	return block->may_goto;
}

/*
 * The blocks from which control comes back to @head, walking backwards and not
 * past those that @stops, which may be NULL. Includes @head if it is one of them.
 */
struct blocks loop_body(struct block *head, bool (*stops)(const struct block *))
{
	struct blocks body = {};
	struct block *block = head;

	search++;
	for (size_t done = 0; block; block = done < body.count ? body.items[done++] : NULL) {
		for_each(from, &block->predecessors) {
			if (!closes_loop(*from, head) || (*from)->visit == search ||
			    (stops && stops(*from)))
				continue;
			(*from)->visit = search;
			push(&body, *from);
		}
	}
	return body;
}

static bool has_cycle_without(struct block *head, bool (*provides)(const struct block *))
{
	free(loop_body(head, provides).items);
	return head->visit == search;
}

static void deepen(struct block *head)
{
	struct blocks body = loop_body(head, NULL);

	for (size_t i = 0; i < body.count; i++)
		body.items[i]->depth++;
	free(body.items);
}

static void add_latch(struct function *function, struct block *head)
{
	for_each(each, &head->predecessors) {
		struct block *from = *each;

		if (!closes_loop(from, head))
			continue;
		if (!head->latch) {
			head->latch = allocate(1, sizeof(*head->latch));
			head->latch->next = head;
			push(&function->blocks, head->latch);
		}
		redirect(from, head, head->latch);
	}
}

void find_loops(struct function *function)
{
	for_each(block, &function->ordered)
		add_latch(function, *block);
	order_blocks(function);
	for_each(block, &function->ordered)
		if ((*block)->latch)
			deepen(*block);
}

/* Inner loops come first, since an outer one can count on their safe points. */
void place_safe_points(struct function *function)
{
	for (size_t i = function->ordered.count; i--;) {
		struct block *head = function->ordered.items[i];

		if (!head->latch)
			continue;
		head->latch->may_goto = has_cycle_without(head, provides_may_goto);
		head->latch->polls = has_cycle_without(head, provides_poll);
	}
}
