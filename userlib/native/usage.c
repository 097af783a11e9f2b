// SPDX-License-Identifier: MIT
/* Memory statistics. They cover only the heap, which is the process's and holds channels too. */
#include <errno.h>
#include <kgmp/kgmp.h>
#include <kgmp/task.h>
#include <malloc.h>
#include <string.h>
#include <sys/param.h>

#include "native.h"

/* glibc keeps no peak, so this is the most that any call has seen. */
static size_t peak_with(size_t held)
{
	static size_t peak;

	native_lock();
	peak = MAX(peak, held);
	held = peak;
	native_unlock();
	return held;
}

int kgmp_memory_stats(struct kgmp_memory_stats *stats, size_t size)
{
	struct mallinfo2 heap = mallinfo2();
	struct kgmp_memory_stats all = {
		.total.used = heap.uordblks + heap.hblkhd,
		.total.held = heap.arena + heap.hblkhd,
	};

	if (size && native_is_null((long)stats))
		return -EFAULT;
	all.total.peak = peak_with(all.total.held);
	all.kinds[KGMP_MEMORY_HEAP] = all.total;
	memset(stats, 0, size);
	memcpy(stats, &all, MIN(size, sizeof(all)));
	return 0;
}

int kgmp_host_memory_stats(struct kgmp *rt __attribute__((unused)), struct kgmp_memory_stats *stats,
			   size_t size)
{
	return kgmp_memory_stats(stats, size);
}
