// SPDX-License-Identifier: MIT
/* Asking the module what the runtime's memory is used for. */
#include <kgmp/task.h>
#include <kgmp/trap.h>
#include <string.h>

int kgmp_memory_stats(struct kgmp_memory_stats *stats, size_t size)
{
	long stored = __kgmp_trap(KGMP_TRAP_MEMORY_STATS, stats, size);

	if (stored < 0)
		return (int)stored;
	memset((char *)stats + stored, 0, size - stored);
	return 0;
}
