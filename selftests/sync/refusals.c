// SPDX-License-Identifier: GPL-2.0-only
// test: cpus=2
/* Bad arguments and limits, which do not depend on the number of CPUs. */
#include "cases.h"
#include "tasks/small_limits.h"

int main(void)
{
	struct kgmp_options small = {
		.max_memory = SMALL_MEMORY,
		.max_tasks = SMALL_TASKS,
		.max_chans = SMALL_CHANS,
		.max_chan_capacity = SMALL_CAPACITY,
		.max_select_cases = SMALL_SELECT_CASES,
	};

	run_cases("errors", small);
	return finish_cases();
}
