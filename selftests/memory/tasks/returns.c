// SPDX-License-Identifier: GPL-2.0-only
#include <kgmp/task.h>

#include "../../lib/page_jobs.h"

/* Takes the same pages again and again, until it is cancelled. */
long keep_using(long bytes)
{
	long fresh = 0, zeroed, address;

	do {
		address = __kgmp_trap_value(&zeroed, KGMP_TRAP_PAGES_GET, bytes, KGMP_MEMORY_HEAP);
		fresh += zeroed;
		put_pages(address, bytes);
	} while (!kgmp_sleep(10 * KGMP_MILLISECOND));
	return fresh;
}
