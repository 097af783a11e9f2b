// SPDX-License-Identifier: MIT
/* Pass: refuse a program that the verifier would give up on, and say where its bulk is. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lower.h"

#define MAX_INSTRUCTIONS 200000
#define MAX_MAY_GOTOS 2000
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

		/* It has a way back to each access that it checks, and the user cannot shrink it. */
		if (!strcmp(name, "__kgmp_check_page"))
			continue;
		fprintf(stderr, "%9u  %s\n", sorted[i].end - sorted[i].start, printable(name));
		shown++;
	}
	free(sorted);
}

/* For each of these the kernel copies the whole program, without yielding the CPU. */
static size_t count_may_gotos(const struct program *program)
{
	size_t count = 0;

	for_each(insn, &program->code)
		count += insn->code == CODE_MAY_GOTO;
	return count;
}

static void enforce(const struct program *program, size_t count, const char *what, size_t limit)
{
	if (count <= limit)
		return;
	fprintf(stderr, "kgmp: the program has %zu %s, and the limit is %zu: %s\n", count, what,
		limit,
		program->options->check ?
			"build it without --check, or make unused functions static" :
			"make the functions that the host does not call static");
	print_largest(program);
	exit(1);
}

void check_size(const struct lowering *lowering)
{
	const struct program *program = lowering->program;

	enforce(program, program->code.count, "BPF instructions", MAX_INSTRUCTIONS);
	enforce(program, count_may_gotos(program), "loops and shared functions", MAX_MAY_GOTOS);
	if (!program->options->verbose)
		return;
	fprintf(stderr,
		"%zu BPF instructions, %zu loops and shared functions, %u bytes of globals.\n",
		program->code.count, count_may_gotos(program), program->globals_size);
	print_largest(program);
}
