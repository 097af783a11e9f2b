// SPDX-License-Identifier: MIT
/*
 * Pass: refuse a program that is too large, or has a shard that the verifier would give up on,
 * and say where its bulk is.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lower.h"

#define MAX_INSTRUCTIONS 2000000
#define MAX_SHARD_INSTRUCTIONS 200000
#define MAX_SHARD_MAY_GOTOS 2000
#define LARGEST_SHOWN 10

static int compare_sizes(const void *left, const void *right)
{
	const struct kgmp_image_function *a = left, *b = right;

	return (int)(b->end - b->start) - (int)(a->end - a->start);
}

static void print_largest(const struct program *program)
{
	size_t count = program->functions.count;
	struct kgmp_image_function *sorted = allocate(count, sizeof(*sorted));

	memcpy(sorted, program->functions.items, count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), compare_sizes);
	fputs("The largest functions, with all that is inlined into them:\n", stderr);
	for (size_t i = 0, shown = 0; i < count && shown < LARGEST_SHOWN; i++) {
		const char *name = program->strings.items + sorted[i].name;

		/* Its size comes from its return sites, one for each check, so the user cannot shrink it. */
		if (!strcmp(name, "__kgmp_check_page"))
			continue;
		fprintf(stderr, "%9u  %s\n", sorted[i].end - sorted[i].start, printable(name));
		shown++;
	}
	free(sorted);
}

/* For each of these the kernel copies the whole shard, without yielding the CPU. */
static size_t count_may_gotos(const struct bpf_insn *code, size_t length)
{
	size_t count = 0;

	for (size_t i = 0; i < length; i++)
		count += code[i].code == CODE_MAY_GOTO;
	return count;
}

static void enforce(const struct program *program, const char *part, size_t count, const char *what,
		    size_t limit, const char *advice)
{
	if (count <= limit)
		return;
	fprintf(stderr, "kgmp: %s has %zu %s, and the limit is %zu: %s%s\n", part, count, what,
		limit, program->options->check ? "build it without --check, or " : "", advice);
	print_largest(program);
	exit(1);
}

static void check_shard(const struct program *program, const struct kgmp_image_shard *shard)
{
	const char *advice = program->options->shard_size ?
				     "split the largest function, or lower --shard-size" :
				     "split the largest function";

	enforce(program, "a shard", shard->count, "BPF instructions", MAX_SHARD_INSTRUCTIONS,
		advice);
	enforce(program, "a shard",
		count_may_gotos(program->code.items + shard->start, shard->count),
		"loops and shared functions", MAX_SHARD_MAY_GOTOS, advice);
}

void check_size(const struct lowering *lowering)
{
	const struct program *program = lowering->program;

	enforce(program, "the program", program->code.count, "BPF instructions", MAX_INSTRUCTIONS,
		"make the functions that the host does not call static");
	for_each(shard, &program->shards)
		check_shard(program, shard);
	if (!program->options->verbose)
		return;
	fprintf(stderr,
		"%zu BPF instructions in %zu shard%s, %zu loops and shared functions, %u bytes of globals.\n",
		program->code.count, program->shards.count, is_sharded(lowering) ? "s" : "",
		count_may_gotos(program->code.items, program->code.count), program->globals_size);
	print_largest(program);
}
