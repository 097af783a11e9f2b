// SPDX-License-Identifier: MIT
/*
 * Sharing the functions out among shards. Each function starts as a cluster of its own. The two
 * clusters with the most calls between them for their size merge, for as long as any two
 * fit in a shard. The clusters are then packed into shards, largest first.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "lower.h"

struct cluster {
	struct cluster *merged_into;
	size_t size, largest; /* the sizes of all its functions, and of the largest one */
	uint32_t shard;
	struct tie *tie; /* to the cluster that has just merged, while its ties are added up */
};

/* The calls between two clusters. */
struct tie {
	struct cluster *ends[2];
	uint64_t weight;
};

struct graph {
	const struct lowering *lowering;
	struct cluster *clusters; /* for each of its functions */
	DECLARE_VECTOR(ties, struct tie);
	size_t shard_size;
};

static struct cluster *cluster_of(const struct graph *graph, const struct function *function)
{
	struct cluster *cluster = &graph->clusters[function - graph->lowering->functions.items];

	while (cluster->merged_into)
		cluster = cluster->merged_into;
	return cluster;
}

/* Leaves out the calls of helpers that will be copied: they would join unrelated callers. */
static void build_graph(struct graph *graph)
{
	const struct lowering *lowering = graph->lowering;
	unsigned int *callers = allocate(lowering->functions.count, sizeof(*callers));

	graph->clusters = allocate(lowering->functions.count, sizeof(*graph->clusters));
	for_each_reachable(function, lowering) {
		*cluster_of(graph, function) = (struct cluster){ .size = function->size,
								 .largest = function->size };
		for_each(callee, &function->callees)
			callers[callee->function - lowering->functions.items]++;
	}
	for_each_reachable(function, lowering) {
		for_each(callee, &function->callees) {
			if (callee->function == function || !callee->weight ||
			    (callers[callee->function - lowering->functions.items] > 1 &&
			     is_worth_copying(callee, graph->shard_size)))
				continue;
			push(&graph->ties, (struct tie){ { cluster_of(graph, function),
							   cluster_of(graph, callee->function) },
							 callee->weight });
		}
	}
	free(callers);
}

/*
 * A function is never cut. One that fills a shard by itself, such as an interpreter's loop, still
 * gets some room for the functions that it calls most.
 */
static bool can_merge(const struct graph *graph, const struct tie *tie)
{
	const struct cluster *a = tie->ends[0], *b = tie->ends[1];

	return a->size + b->size <=
	       MAX(graph->shard_size, MAX(a->largest, b->largest) + graph->shard_size * 2 / 3);
}

static double strength(const struct tie *tie)
{
	return (double)tie->weight / (double)MIN(tie->ends[0]->size, tie->ends[1]->size);
}

static const struct tie *strongest_tie(const struct graph *graph)
{
	const struct tie *best = NULL;

	for_each(tie, &graph->ties)
		if ((!best || strength(tie) > strength(best)) && can_merge(graph, tie))
			best = tie;
	return best;
}

/* The end of @tie that is not @cluster, or NULL if neither is. */
static struct cluster *other_end(const struct tie *tie, const struct cluster *cluster)
{
	return tie->ends[0] == cluster ? tie->ends[1] :
	       tie->ends[1] == cluster ? tie->ends[0] :
					 NULL;
}

/* Also adds up the ties of the two, so that @kept has at most one to any other cluster. */
static void merge(struct graph *graph, struct cluster *kept, struct cluster *gone)
{
	struct tie *end = graph->ties.items;

	gone->merged_into = kept;
	kept->size += gone->size;
	kept->largest = MAX(kept->largest, gone->largest);
	for_each(tie, &graph->ties) {
		struct cluster *other;

		for (int i = 0; i < 2; i++)
			if (tie->ends[i] == gone)
				tie->ends[i] = kept;
		other = other_end(tie, kept);
		if (other == kept)
			continue;
		if (other && other->tie) {
			other->tie->weight += tie->weight;
			continue;
		}
		if (other)
			other->tie = end;
		*end++ = *tie;
	}
	graph->ties.count = end - graph->ties.items;
	for_each(tie, &graph->ties)
		tie->ends[0]->tie = tie->ends[1]->tie = NULL;
}

static int compare_sizes(const void *left, const void *right)
{
	const struct cluster *a = *(struct cluster *const *)left,
			     *b = *(struct cluster *const *)right;

	if (a->size != b->size)
		return a->size > b->size ? -1 : 1;
	return a < b ? -1 : 1;
}

/* Returns the number of shards. The outermost function goes in shard 0, where tasks start. */
static size_t pack(const struct graph *graph)
{
	struct cluster *first = cluster_of(graph, graph->lowering->start);
	DECLARE_VECTOR(others, struct cluster *) = {};
	DECLARE_VECTOR(sizes, size_t) = {};

	for (size_t i = 0; i < graph->lowering->functions.count; i++) {
		struct cluster *cluster = &graph->clusters[i];

		if (cluster->size && !cluster->merged_into && cluster != first)
			push(&others, cluster);
	}
	if (others.count)
		qsort(others.items, others.count, sizeof(struct cluster *), compare_sizes);
	push(&sizes, first->size);
	for_each(each, &others) {
		struct cluster *cluster = *each;

		while (cluster->shard < sizes.count &&
		       sizes.items[cluster->shard] + cluster->size > graph->shard_size)
			cluster->shard++;
		if (cluster->shard == sizes.count)
			push(&sizes, 0);
		sizes.items[cluster->shard] += cluster->size;
	}
	free(others.items);
	free(sizes.items);
	return sizes.count;
}

/* Gives each function its shard, and returns how many there are. */
size_t cluster_functions(const struct lowering *lowering, size_t shard_size)
{
	struct graph graph = { .lowering = lowering, .shard_size = shard_size };
	size_t count;

	build_graph(&graph);
	for (const struct tie *tie; (tie = strongest_tie(&graph));)
		merge(&graph, tie->ends[0], tie->ends[1]);
	count = pack(&graph);
	for_each_reachable(function, lowering)
		function->shard = cluster_of(&graph, function)->shard;
	free(graph.clusters);
	free(graph.ties.items);
	return count;
}
