// SPDX-License-Identifier: MIT
/* Translates open flags between a task and this machine. */
#include "open_flags.h"

/* Not <fcntl.h>, in which O_LARGEFILE is 0. The kernel reports that flag all the same. */
#include <asm/fcntl.h>
#include <stddef.h>

enum side {
	TASK,
	HOST,
	SIDES
};

static const int bits[][SIDES] = {
	{ 040000, O_DIRECT },
	{ 0100000, O_LARGEFILE },
	{ 0200000, O_DIRECTORY },
	{ 0400000, O_NOFOLLOW },
};

static int translate(int flags, enum side from, enum side to)
{
	int others = flags, translated = 0;

	for (size_t i = 0; i < sizeof(bits) / sizeof(bits[0]); i++) {
		others &= ~bits[i][from];
		if (flags & bits[i][from])
			translated |= bits[i][to];
	}
	return others | translated;
}

int host_open_flags(long flags)
{
	return translate((int)flags, TASK, HOST);
}

int task_open_flags(int flags)
{
	return translate(flags, HOST, TASK);
}
