/* SPDX-License-Identifier: GPL-2.0-only */
/* Jobs with which a host drives the page pool. */
#ifndef SELFTESTS_PAGE_JOBS_H
#define SELFTESTS_PAGE_JOBS_H

#include <kgmp/memory.h>
#include <kgmp/trap.h>

long get_pages(long bytes)
{
	return __kgmp_trap(KGMP_TRAP_PAGES_GET, bytes, KGMP_MEMORY_HEAP);
}

long put_pages(long address, long bytes)
{
	return __kgmp_trap(KGMP_TRAP_PAGES_PUT, bytes, KGMP_MEMORY_HEAP, address);
}

long trim_pages(void)
{
	return __kgmp_trap(KGMP_TRAP_TRIM);
}

#endif
