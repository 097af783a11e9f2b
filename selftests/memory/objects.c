// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,debug cpus=2 schedulers=shared,private
/* Tasks, channels, selects and descriptors count against max_memory, and can be freed. */
#include "cases.h"
#include "tasks/objects.h"

int main(void)
{
	run_cases("objects", (struct kgmp_options){ .max_memory = OBJECTS_MEMORY });
	return finish_cases();
}
