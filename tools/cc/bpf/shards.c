// SPDX-License-Identifier: MIT
/*
 * Pass: cut a large program into shards. The kernel takes time in the square of a BPF
 * program's size to load it, so several small ones load much sooner. A call from one shard
 * to another is slow, though: callers stay with their callees, and small callees are copied.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lower.h"

/*
 * Sizes are in BPF instructions, as estimated before any are emitted. A program that loads in about
 * two seconds as a whole is not cut, since crossings would slow it down for as long as it runs.
 */
#define MAX_WHOLE_SIZE 40000
#define DEFAULT_SHARD_SIZE 6000

#define FUNCTION_OVERHEAD 24
#define CALL_OVERHEAD 7
#define LOOP_OVERHEAD 40
#define CHECK_OVERHEAD 4 /* for each access, on average: not every one needs a check */

/* What a copy may add for each unit of weight of the calls that then stay in their shard. */
#define COPY_SIZE_PER_WEIGHT 32
#define MAX_COPY_SHARE 8 /* one copy with its callees takes at most an eighth of a shard */
#define MAX_COPIES_SHARE 3 /* and all the copies in a shard take about a third at most */
#define NOT_COPIED (SIZE_MAX / 4)

static size_t estimate_size(const struct function *function, bool is_checked)
{
	size_t size = FUNCTION_OVERHEAD;

	for_each(block, &function->blocks) {
		size += (*block)->ops.count + ((*block)->latch ? LOOP_OVERHEAD : 0);
		for_each(op, &(*block)->ops) {
			if (is_call(op) || op->kind == OP_TRAP)
				size += CALL_OVERHEAD;
			else if (base_of(op->insn) >= 0 && base_of(op->insn) != SOURCE_FRAME)
				size += 1 + (is_checked ? CHECK_OVERHEAD : 0);
		}
	}
	return size;
}

static size_t size_of_copy(struct function *function)
{
	if (function->copy_size)
		return function->copy_size;
	function->copy_size = function->is_recursive ? NOT_COPIED : function->size;
	for_each(callee, &function->callees)
		if (callee->weight && function->copy_size < NOT_COPIED)
			function->copy_size += size_of_copy(callee->function);
	return function->copy_size;
}

bool is_worth_copying(const struct callee *callee, size_t shard_size)
{
	return size_of_copy(callee->function) <=
	       MIN(shard_size / MAX_COPY_SHARE, (size_t)callee->weight * COPY_SIZE_PER_WEIGHT);
}

static struct function *version_in(struct function *function, uint32_t shard)
{
	return function->copy && function->copy->shard == shard ? function->copy : function;
}

/* Copies @function and what it usually calls, unless @shard has them. Returns the size added. */
static size_t copy_into(struct lowering *lowering, struct function *function, uint32_t shard)
{
	size_t size = function->size;
	struct function *copy;

	if (version_in(function, shard)->shard == shard)
		return 0;
	copy = allocate(1, sizeof(*copy));
	*copy = (struct function){ .signature = function->signature,
				   .code = function->code,
				   .shard = shard,
				   .next = lowering->first };
	copy->signature.is_public = false;
	find_blocks(copy);
	find_loops(copy);
	lowering->first = copy;
	function->copy = copy;
	for_each(callee, &function->callees)
		if (callee->weight)
			size += copy_into(lowering, callee->function, shard);
	return size;
}

/* Callees with the most calls for their size come first. */
static int compare_gains(const void *left, const void *right)
{
	const struct callee *a = left, *b = right;
	double gain_a = a->weight / (double)size_of_copy(a->function),
	       gain_b = b->weight / (double)size_of_copy(b->function);

	if (gain_a != gain_b)
		return gain_a > gain_b ? -1 : 1;
	return a->function < b->function ? -1 : 1;
}

static void call_copies(struct function *function)
{
	for_each(block, &function->blocks)
		for_each(op, &(*block)->ops)
			if (op->kind == OP_CALL)
				op->function = version_in(op->function, function->shard);
}

static void copy_small_callees(struct lowering *lowering, uint32_t shard, size_t shard_size)
{
	struct callees outside = {};
	size_t added = 0;

	for_each_reachable(function, lowering)
		for_each(callee, &function->callees)
			if (function->shard == shard && callee->function->shard != shard)
				add_callee(&outside, callee->function, callee->weight);
	if (outside.count)
		qsort(outside.items, outside.count, sizeof(*outside.items), compare_gains);
	for_each(callee, &outside)
		if (added < shard_size / MAX_COPIES_SHARE && is_worth_copying(callee, shard_size))
			added += copy_into(lowering, callee->function, shard);
	for_each_reachable(function, lowering)
		if (function->shard == shard)
			call_copies(function);
	free(outside.items);
}

/* Drops the functions that copies have replaced everywhere, and any shard that this empties. */
static void list_by_shard(struct lowering *lowering, size_t count)
{
	struct functions *members = allocate(count, sizeof(*members));
	struct function **last = &lowering->first;

	for_each_reachable(function, lowering)
		function->is_reachable = false;
	reach_from_roots(lowering);
	for_each_reachable(function, lowering)
		if (function->is_reachable)
			push(&members[function->shard], function);
	for (size_t i = 0; i < count; i++) {
		if (members[i].count)
			push(&lowering->shards, (struct shard){ .first = members[i].items[0] });
		for_each(member, &members[i]) {
			(*member)->shard = lowering->shards.count - 1;
			*last = *member;
			last = &(*member)->next;
		}
		free(members[i].items);
	}
	*last = NULL;
	free(members);
}

/* A pointer to a function names its shard as a PC does, so a call needs no table to find it. */
static void renumber_functions(struct lowering *lowering)
{
	for (uint32_t shard = 0; shard < lowering->shards.count; shard++) {
		uint32_t number = kgmp_first_pc(shard) + FIRST_FUNCTION_NUMBER;

		for_each_in_shard(function, lowering, shard) {
			function->number = number;
			number += FUNCTION_NUMBER_STEP;
		}
	}
	for_each_reachable(function, lowering)
		for_each(block, &function->blocks)
			for_each(op, &(*block)->ops)
				if (op->function && op->kind != OP_CALL)
					op->value = op->function->number;
	for_each(pointer, &lowering->function_pointers)
		memcpy(lowering->program->data.items + pointer->offset, &pointer->function->number,
		       sizeof(pointer->function->number));
}

void cut_into_shards(struct lowering *lowering)
{
	size_t wanted = lowering->program->options->shard_size;
	size_t shard_size = wanted ?: DEFAULT_SHARD_SIZE, total = 0, count;

	for_each_reachable(function, lowering) {
		function->size = estimate_size(function, lowering->program->options->check);
		total += function->size;
	}
	if (total <= (wanted ?: MAX_WHOLE_SIZE)) {
		push(&lowering->shards, (struct shard){ .first = lowering->first });
		return;
	}
	while ((count = cluster_functions(lowering, shard_size)) > KGMP_SHARDS_MAX)
		shard_size += shard_size / 2 + 1;
	for (uint32_t shard = 0; shard < count; shard++)
		copy_small_callees(lowering, shard, shard_size);
	list_by_shard(lowering, count);
	renumber_functions(lowering);
	build_call_graph(lowering);
}
