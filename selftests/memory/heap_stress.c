// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,debug cpus=2,8 schedulers=shared,private
/* Many tasks share blocks while pages come and go: with room to spare, and at the limit. */
#include "cases.h"

int main(void)
{
	run_cases("heap_stress", (struct kgmp_options){});
	run_cases("heap_stress", (struct kgmp_options){ .max_memory = 6 << 20 });
	return finish_cases();
}
