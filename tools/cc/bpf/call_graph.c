// SPDX-License-Identifier: MIT
/* Pass: find who calls whom, which functions a pointer may name, and which recurse. */
#include <sys/param.h>

#include "lower.h"

/* A call in a loop is taken to be eight times as frequent as one outside, up to three loops deep. */
#define LOOP_WEIGHT_BITS 3
#define MAX_WEIGHED_DEPTH 3

static void reach(struct function *function)
{
	if (function->is_reachable)
		return;
	function->is_reachable = true;
	for_each(block, &function->blocks) {
		for_each(op, &(*block)->ops) {
			if (!op->function)
				continue;
			if (op->kind != OP_CALL)
				op->function->is_address_taken = true;
			reach(op->function);
		}
	}
}

void reach_from_roots(struct lowering *lowering)
{
	for_each(function, &lowering->functions)
		if (function->signature.is_start || function->is_address_taken)
			reach(function);
}

void find_reachable(struct lowering *lowering)
{
	struct function **last = &lowering->first;

	for_each(function, &lowering->functions) {
		if (function->signature.is_start)
			lowering->start = function;
		if (function->signature.is_public)
			function->is_address_taken = true;
	}
	reach_from_roots(lowering);
	for_each(function, &lowering->functions) {
		if (function->is_reachable) {
			*last = function;
			last = &function->next;
		}
	}
}

void add_callee(struct callees *callees, struct function *function, unsigned int weight)
{
	for_each(callee, callees) {
		if (callee->function == function) {
			callee->weight += weight;
			return;
		}
	}
	push(callees, (struct callee){ function, weight });
}

static unsigned int weight_of(const struct block *block)
{
	return is_dead_end(block) ? 0 :
				    1U << LOOP_WEIGHT_BITS * MIN(block->depth, MAX_WEIGHED_DEPTH);
}

static bool leads_to(struct function *function, const struct function *goal, bool in_shard,
		     unsigned int search)
{
	if (function->visit == search || (in_shard && function->shard != goal->shard))
		return false;
	function->visit = search;
	for_each(callee, &function->callees)
		if (callee->function == goal || leads_to(callee->function, goal, in_shard, search))
			return true;
	return false;
}

/* Lists what each function calls. It runs again once the functions are in their shards. */
void build_call_graph(struct lowering *lowering)
{
	static unsigned int search;

	for_each_reachable(function, lowering) {
		function->callees.count = 0;
		for_each(block, &function->blocks)
			for_each(op, &(*block)->ops)
				if (op->kind == OP_CALL)
					add_callee(&function->callees, op->function,
						   weight_of(*block));
	}
	for_each_reachable(function, lowering) {
		function->is_recursive = leads_to(function, function, false, ++search);
		function->recurses_in_shard = function->is_recursive &&
					      leads_to(function, function, true, ++search);
	}
}

void count_callers(struct lowering *lowering)
{
	for_each_reachable(function, lowering) {
		function->entry = new_label();
		function->end = new_label();
		if (function->is_address_taken)
			lowering->indirect_parameters |= function->signature.parameters;
		for_each(block, &function->blocks) {
			for_each(op, &(*block)->ops) {
				if (op->kind != OP_CALL)
					continue;
				op->crosses = op->function->shard != function->shard;
				if (!op->crosses)
					op->function->callers++;
				else if (!op->function->door)
					op->function->door = new_label();
			}
		}
	}
}

/* Lists the sites in the order of the code, since a return's search needs their PCs to rise. */
void name_return_sites(struct lowering *lowering, struct function *function)
{
	struct shard *shard = &lowering->shards.items[function->shard];

	for_each(block, &function->blocks) {
		for_each(op, &(*block)->ops) {
			if (!is_call(op))
				continue;
			op->return_site = new_label();
			if (op->function == function && !function->likely_return)
				function->likely_return = op->return_site;
			if (!op->function)
				push(&shard->indirect_return_sites, op->return_site);
			else if (op->crosses)
				push(&shard->crossing_return_sites, op->return_site);
			else
				push(&op->function->return_sites, op->return_site);
		}
	}
}
