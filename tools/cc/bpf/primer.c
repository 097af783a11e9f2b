// SPDX-License-Identifier: MIT
/*
 * Pass: add the primer, code that never runs and makes the verifier's walk short.
 *
 * The verifier follows every path, depth first. It drops a path only on coming
 * to an instruction that it has seen before in a state that covers the present
 * one. So it would walk a function once for each way of calling it, and a loop
 * for as long as it knew the counter. The primer takes it first to each place
 * where paths join, knowing nothing of any register. That state covers every
 * later one.
 *
 * 1. It visits every may_goto, each from the spent branch of the one before.
 *    The verifier takes that branch first and leaves the other for later, so it
 *    has seen all of them before it has walked any real code.
 * 2. Every cycle has a may_goto, so the rest is acyclic. It visits the joins
 *    there last to first, and each walk ends at those that came before.
 *
 * For one state to cover another, each register must have the same type in
 * both, even a dead one on Linux 6.12. So paths join with numbers in r0 to r7
 * and arena pointers in r8 and r9. On some kernels no two may be known as
 * copies of each other, so a move is a plain one only if both of its registers
 * change before the next join.
 */
#include <stdlib.h>

#include "lower.h"

/* Priming a join costs the verifier about as much as walking the code after it once more. */
#define MAX_PATHS 2

static label start, next_may_goto, first_may_goto;

/*
 * The verifier goes to @target first, and on from here only when it is done there.
 * The frame pointer is never 0, but it neither knows that nor learns from the test.
 */
static void emit_detour(label target)
{
	label onward = new_label();

	emit_jump(if_imm_32(BPF_JNE, FRAME, 0), onward);
	emit_goto(target);
	bind(onward);
}

/* The step's first branch, which leads the verifier into the primer. */
void emit_primer_guard(void)
{
	start = new_label();
	first_may_goto = new_label();
	next_may_goto = first_may_goto;
	emit_detour(start);
}

/* The code at @spent must begin with emit_primer_link() of the result. */
label emit_may_goto(label spent)
{
	bind(next_may_goto);
	emit_jump(insn(CODE_MAY_GOTO, 0, 0, 0, 0), spent);
	next_may_goto = new_label();
	return next_may_goto;
}

void emit_primer_link(label next)
{
	emit_detour(next);
}

struct node {
	size_t successors[2], count;
	unsigned int predecessors; /* how many have not been walked yet */
	unsigned int paths;
};

static void add_edge(struct node *nodes, size_t from, const struct item *to)
{
	size_t index = to - emitted()->items;

	if (index == emitted()->count || to->insn.code == CODE_MAY_GOTO)
		return;
	nodes[from].successors[nodes[from].count++] = index;
	nodes[index].predecessors++;
}

/* The program without the edges into a may_goto. */
static struct node *build_graph(void)
{
	const struct items *items = emitted();
	struct node *nodes = allocate(items->count, sizeof(*nodes));

	for_each(item, items) {
		size_t index = item - items->items;

		if (item->target)
			add_edge(nodes, index, item_at(item->target));
		if (falls_through(item))
			add_edge(nodes, index, item + 1);
		nodes[index].paths = !index || item->insn.code == CODE_MAY_GOTO;
	}
	return nodes;
}

/* The joins that too many paths reach, each after those that lead to it. */
static struct labels choose_joins(void)
{
	const struct items *items = emitted();
	struct node *nodes = build_graph();
	DECLARE_VECTOR(ready, size_t) = {};
	struct labels joins = {};

	for (size_t i = 0; i < items->count; i++)
		if (!nodes[i].predecessors)
			push(&ready, i);
	for (size_t done = 0; done < ready.count; done++) {
		struct node *node = &nodes[ready.items[done]];
		label join = items->items[ready.items[done]].join;

		if (join && node->paths > MAX_PATHS) {
			push(&joins, join);
			node->paths = 1;
		}
		for (size_t i = 0; i < node->count; i++) {
			struct node *successor = &nodes[node->successors[i]];

			successor->paths += node->paths;
			if (!--successor->predecessors)
				push(&ready, node->successors[i]);
		}
	}
	if (ready.count != items->count)
		internal_error("a cycle has no may_goto");
	free(ready.items);
	free(nodes);
	return joins;
}

void emit_primer(void)
{
	label end = new_label();
	struct labels joins;

	/* The graph needs every label bound. The first of these moves to its real place below. */
	bind(start);
	bind(next_may_goto);
	joins = choose_joins();

	/* The verifier accepts a cycle only if a may_goto has been passed since its first visit. */
	if (joins.count)
		emit_jump(insn(CODE_MAY_GOTO, 0, 0, 0, 0), end);
	while (joins.count)
		emit_detour(joins.items[--joins.count]);
	bind(end);
	emit(move_32(R0, KGMP_TRAP_SAFEPOINT));
	emit(insn(CODE_EXIT, 0, 0, 0, 0));

	bind(start);
	for (int reg = R0; reg < SOURCE_REGISTERS; reg++)
		emit(load(BPF_DW, reg, SCRATCH, STEP(result)));
	emit(alu_reg(BPF_MOV, SCRATCH, FRAME));
	/* The one mark that every image has is here, where it costs nothing. */
	emit(KGMP_BARRIER_MARK);
	emit_goto(first_may_goto);
	free(joins.items);
}
