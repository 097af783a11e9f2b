// SPDX-License-Identifier: MIT
/* glibc's calls that deal with the heap as a whole. */
#include <malloc.h>

#include "heap/cache.h"
#include "heap/large.h"
#include "heap/spans.h"

int malloc_trim(size_t pad)
{
	(void)pad;
	__kgmp_heap_flush();
	return __kgmp_trap(KGMP_TRAP_TRIM) > 0;
}

struct mallinfo2 mallinfo2(void)
{
	struct mallinfo2 info = {
		.hblks = __atomic_load_n(&__kgmp_large_totals[MALLOC].blocks, __ATOMIC_RELAXED),
		.hblkhd = __atomic_load_n(&__kgmp_large_totals[MALLOC].bytes, __ATOMIC_RELAXED),
	};

	/* Empty the caches first, or their free blocks would count as in use. */
	__kgmp_heap_flush();
	for (size_t index = 0; index < CLASSES_PER_USER; index++)
		__kgmp_spans_measure(index, &info.arena, &info.uordblks);
	info.fordblks = info.arena - info.uordblks;
	return info;
}
