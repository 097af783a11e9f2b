// SPDX-License-Identifier: MIT
/*
 * Pass: refuse a program that is too large before the optimizer and the backend spend minutes on
 * it. Ordinary code reaches this limit sooner than the one on BPF instructions in bpf/size.c.
 */
#include <stdio.h>
#include <stdlib.h>

#include "ir.h"

#define MAX_OPERATIONS 500000
#define LARGEST_SHOWN 10
#define ADVICE "make the functions that the host does not call static, or leave features out"

struct sized_function {
	const char *name;
	size_t operations;
};

static int compare_sizes(const void *left, const void *right)
{
	const struct sized_function *a = left, *b = right;

	return (a->operations < b->operations) - (a->operations > b->operations);
}

void refuse_large_program(LLVMModuleRef module, const struct options *options)
{
	DECLARE_VECTOR(functions, struct sized_function) = {};
	size_t total = 0;

	run_llvm_passes(module, "globaldce");
	for_each_function(function, module) {
		size_t operations = 0;

		for_each_instruction(inst, function)
			operations++;
		push(&functions, (struct sized_function){ name_of(function), operations });
		total += operations;
	}
	if (total <= MAX_OPERATIONS) {
		if (options->verbose)
			fprintf(stderr, "%zu operations before optimizing.\n", total);
		free(functions.items);
		return;
	}
	fprintf(stderr, "kgmp: the program has %zu operations, and the limit is %d: %s\n", total,
		MAX_OPERATIONS, ADVICE);
	fputs("The largest functions:\n", stderr);
	qsort(functions.items, functions.count, sizeof(*functions.items), compare_sizes);
	for (size_t i = 0; i < functions.count && i < LARGEST_SHOWN; i++)
		fprintf(stderr, "%9zu  %s\n", functions.items[i].operations,
			printable(functions.items[i].name));
	exit(1);
}
