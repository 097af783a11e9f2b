// SPDX-License-Identifier: MIT
/*
 * Pass: order a function's blocks so that control falls through where it
 * matters most. The backend does not: it cannot even invert a branch.
 */
#include <stdlib.h>

#include "lower.h"

struct edge {
	struct block *from, *to;
	unsigned int rank;
	size_t position;
};

/* A run of blocks that each fall into the next. Only its two ends know each other. */
struct chain_link {
	struct block *after, *other_end;
	bool has_before;
};

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	if (a->rank != b->rank)
		return a->rank > b->rank ? -1 : 1;
	return a->position < b->position ? -1 : 1;
}

/*
 * Edges of higher rank get to fall through. Those in deep loops rank highest. Within a depth, the
 * edge from a safe point that every round passes comes first, and then a block's only edge, which
 * would otherwise cost a jump of its own.
 */
static unsigned int rank_of(const struct block *from, const struct block *to)
{
	unsigned int depth = from->depth < to->depth ? from->depth : to->depth;

	if (is_dead_end(to))
		return 0;
	if ((from->may_goto || from->polls) && !from->is_rare)
		return 4 * (depth + 1) + 3;
	return 4 * (depth + 1) + (to->order > from->order ? 1 + !from->taken : 0);
}

static void join_chains(struct chain_link *links, struct block *from, struct block *to)
{
	struct chain_link *tail = &links[from->order], *head = &links[to->order];
	struct block *first = tail->other_end, *last = head->other_end;

	if (tail->after || head->has_before || first == to)
		return;
	tail->after = to;
	head->has_before = true;
	links[first->order].other_end = last;
	links[last->order].other_end = first;
}

static struct chain_link *form_chains(const struct function *function)
{
	struct chain_link *links = allocate(function->blocks.count, sizeof(*links));
	DECLARE_VECTOR(edges, struct edge) = {};

	for_each(block, &function->blocks) {
		struct block *from = *block, *targets[] = { from->next, from->taken };

		links[from->order].other_end = from;
		for (size_t i = 0; i < ARRAY_SIZE(targets) && targets[i]; i++)
			push(&edges, (struct edge){ from, targets[i], rank_of(from, targets[i]),
						    edges.count });
	}
	if (edges.count)
		qsort(edges.items, edges.count, sizeof(*edges.items), compare_edges);
	for_each(edge, &edges)
		join_chains(links, edge->from, edge->to);
	free(edges.items);
	return links;
}

void lay_out_blocks(struct function *function)
{
	struct chain_link *links = form_chains(function);
	struct blocks blocks = {};

	for_each(first, &function->blocks)
		if (!links[(*first)->order].has_before)
			for (struct block *block = *first; block; block = links[block->order].after)
				push(&blocks, block);
	free(links);
	free(function->blocks.items);
	function->blocks = blocks;
}
