// SPDX-License-Identifier: MIT
/*
 * Pass: repeat the short ways round a loop, so that one safe point serves
 * several rounds. Each copy keeps its exits, so the trip count does not matter.
 * The copies run first. One that takes a longer way goes on in the original,
 * which leads to the safe point.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "lower.h"

#define MAX_ROUNDS 4
#define MAX_UNROLLED_OPS 80
#define MAX_WHOLE_OPS 60 /* past this, the safe point is a small share of a round */
#define MAX_PART_OPS 24 /* of a loop that is not repeated whole */
#define NO_WAY (SIZE_MAX / 4)

/* The fewest ops from the loop's head to a block's start, and from there to the latch. */
struct way {
	size_t before, after;
};

/* A way through a call or an inner loop is not repeated, as its safe point is a small part of it. */
static size_t cost_of(const struct block *block, const struct block *head)
{
	for_each(op, &block->ops)
		if (is_call(op) || op->kind == OP_TRAP)
			return NO_WAY;
	return block->latch && block != head ? NO_WAY : block->ops.count;
}

static int compare_orders(const void *left, const void *right)
{
	const struct block *const *a = left, *const *b = right;

	return (*a)->order < (*b)->order ? -1 : 1;
}

/* The result is indexed by a block's order. @body is sorted by that too, so its head comes first. */
static struct way *find_ways(const struct function *function, const struct blocks *body)
{
	struct way *ways = allocate(function->ordered.count, sizeof(*ways));
	const struct block *head = body->items[0];

	for (size_t i = 0; i < function->ordered.count; i++)
		ways[i] = (struct way){ i == head->order ? 0 : NO_WAY, NO_WAY };
	for (size_t i = body->count; i--;) {
		const struct block *block = body->items[i];
		size_t rest = MIN(ways[block->next->order].after,
				  block->taken ? ways[block->taken->order].after : NO_WAY);

		ways[block->order].after = block == head->latch ?
						   0 :
						   MIN(cost_of(block, head) + rest, NO_WAY);
	}
	for_each(each, body) {
		const struct block *block = *each, *targets[] = { block->next, block->taken };
		size_t length = ways[block->order].before + cost_of(block, head);

		for (size_t i = 0; i < ARRAY_SIZE(targets) && targets[i]; i++)
			ways[targets[i]->order].before = MIN(ways[targets[i]->order].before,
							     length);
	}
	return ways;
}

/* Lists in @part the blocks on ways of at most @length ops, and returns how many ops they have. */
static size_t select_part(const struct blocks *body, const struct way *ways, size_t length,
			  struct blocks *part)
{
	size_t ops = 1;

	part->count = 0;
	for_each(block, body) {
		struct way way = ways[(*block)->order];

		if (*block != body->items[0]->latch && way.before + way.after <= length) {
			push(part, *block);
			ops += (*block)->ops.count;
		}
	}
	return ops;
}

/* Returns how many rounds to make of @part. */
static size_t choose_part(const struct function *function, const struct blocks *body,
			  struct blocks *part)
{
	struct way *ways = find_ways(function, body);
	size_t ops = select_part(body, ways, NO_WAY - 1, part);

	if (part->count + 1 < body->count || ops > MAX_WHOLE_OPS)
		for (size_t length = MAX_PART_OPS; length && ops > MAX_PART_OPS; length--)
			ops = select_part(body, ways, length, part);
	free(ways);
	return part->count ? MIN(MAX(MAX_UNROLLED_OPS / ops, 2UL), (size_t)MAX_ROUNDS) : 1;
}

static struct block *copy_block(struct function *function, const struct block *block)
{
	struct block *copy = allocate(1, sizeof(*copy));

	*copy = (struct block){ .taken = block->taken, .next = block->next, .depth = block->depth };
	for_each(op, &block->ops)
		push(&copy->ops, *op);
	push(&function->blocks, copy);
	return copy;
}

/* A copy of @part that leads to @following in place of @latch. Returns the copy's head. */
static struct block *add_round(struct function *function, const struct blocks *part,
			       const struct block *latch, struct block *following)
{
	struct block *copies[part->count];

	for (size_t i = 0; i < part->count; i++)
		copies[i] = copy_block(function, part->items[i]);
	for (size_t i = 0; i < part->count; i++) {
		for (size_t j = 1; j < part->count; j++)
			redirect(copies[i], part->items[j], copies[j]);
		redirect(copies[i], latch, following);
	}
	return copies[0];
}

static void unroll(struct function *function, struct block *head)
{
	struct blocks body = loop_body(head, NULL), part = {};
	size_t rounds;

	qsort(body.items, body.count, sizeof(struct block *), compare_orders);
	rounds = choose_part(function, &body, &part);
	if (rounds > 1) {
		struct block *first = copy_block(function, head);

		while (--rounds)
			first = add_round(function, &part, head->latch, first);
		/* The head becomes an empty block that leads to the first copy. */
		head->ops.count = 0;
		head->taken = NULL;
		head->next = first;
		head->latch->is_rare = true;
	}
	free(body.items);
	free(part.items);
}

/* Outer loops come first, while the blocks in them are still the original ones. */
void unroll_loops(struct function *function)
{
	if (function->signature.keep_small)
		return;
	for_each(head, &function->ordered)
		if ((*head)->latch && (*head)->latch->may_goto)
			unroll(function, *head);
}
