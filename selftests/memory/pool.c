// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,debug,latest cpus=2 schedulers=shared
/* The traps of the page pool. */
#include "cases.h"

int main(void)
{
	run_cases("pool", (struct kgmp_options){ .max_memory = 16 << 20 });
	return finish_cases();
}
