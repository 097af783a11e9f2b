// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest cpus=2
/* malloc(), large locals and mmap(), under a limit that they can reach. */
#include "cases.h"

int main(void)
{
	const struct kgmp_options small = { .max_memory = 16 << 20 };

	run_cases("heap", small);
	run_cases("locals", small);
	run_cases("mappings", small);
	run_cases("bad_frees", small);
	run_cases("tiny_heap", (struct kgmp_options){ .max_memory = 512 << 10 });
	return finish_cases();
}
