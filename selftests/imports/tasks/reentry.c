// SPDX-License-Identifier: GPL-2.0-only
/* Uses and frees what a function of the host's has allocated for it. */
#include <kgmp/task.h>
#include <stdlib.h>

KGMP_IMPORT long *box(long value);

long unbox(long value)
{
	long *cell = box(value), found = *cell;

	free(cell);
	return found;
}
