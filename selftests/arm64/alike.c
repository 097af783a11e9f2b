// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,arm64 schedulers=shared,private
/* What differs between x86-64 and arm64 is the same to a task on both. */
#include "cases.h"

int main(void)
{
	run_cases("alike", (struct kgmp_options){});
	return finish_cases();
}
