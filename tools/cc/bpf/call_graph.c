// SPDX-License-Identifier: MIT
/* Pass: find who calls whom, which functions a pointer may name, and which recurse. */
#include "lower.h"

static void reach(struct function *function)
{
	if (function->is_reachable)
		return;
	function->is_reachable = true;
	for_each(block, &function->blocks) {
		for_each(op, &(*block)->ops) {
			if (!op->function)
				continue;
			if (op->kind == OP_CALL)
				op->function->callers++;
			else
				op->function->is_address_taken = true;
			reach(op->function);
		}
	}
}

static bool leads_to(struct function *function, const struct function *goal, unsigned int search)
{
	if (function->visit == search)
		return false;
	function->visit = search;
	for_each(op, &function->code)
		if (op->kind == OP_CALL &&
		    (op->function == goal || leads_to(op->function, goal, search)))
			return true;
	return false;
}

/* In the order of the code, which is the order that a return searches them in. */
void name_return_sites(struct lowering *lowering, struct function *function)
{
	for_each(block, &function->blocks) {
		for_each(op, &(*block)->ops) {
			if (!is_call(op))
				continue;
			op->return_site = new_label();
			if (op->function == function && !function->likely_return)
				function->likely_return = op->return_site;
			push(op->function ? &op->function->return_sites :
					    &lowering->indirect_return_sites,
			     op->return_site);
		}
	}
}

void build_call_graph(struct lowering *lowering)
{
	unsigned int search = 0;

	for_each(function, &lowering->functions) {
		if (function->signature.is_start)
			lowering->start = function;
		if (function->signature.is_public)
			function->is_address_taken = true;
		if (function->signature.is_start || function->is_address_taken)
			reach(function);
	}
	for_each_reachable(function, lowering) {
		function->is_recursive = leads_to(function, function, ++search);
		function->entry = new_label();
		function->end = new_label();
		if (function->is_address_taken)
			lowering->indirect_parameters |= function->signature.parameters;
	}
}
