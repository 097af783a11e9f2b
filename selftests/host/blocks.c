// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,debug
/* The traps that copy and fill. The cases are in tasks/blocks.c. */
#include "cases.h"

int main(void)
{
	run_cases("blocks", (struct kgmp_options){});
	return finish_cases();
}
