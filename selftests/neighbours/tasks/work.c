// SPDX-License-Identifier: GPL-2.0-only
/* Jobs that take too much of something, and small ones for a neighbour. */
#include <errno.h>
#include <kgmp/task.h>
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

atomic_long laps, calls_begun;

long nap(void)
{
	return kgmp_sleep(KGMP_MILLISECOND);
}

void run_laps(void)
{
	for (;;)
		laps++;
}

long hoard_channels(void)
{
	kgmp_chan c;

	do {
		c = kgmp_chan_make((1 << 20) / sizeof(long));
	} while (c > 0);
	return c;
}

/* Writes @size bytes to each of @count descriptors from @first on. */
long fill(int first, int count, long size)
{
	static char block[1 << 20];

	for (int fd = first; fd < first + count; fd++) {
		for (long done = 0; done < size; done += sizeof(block)) {
			if (write(fd, block, sizeof(block)) < 0)
				return -errno;
		}
	}
	return 0;
}

long await_input(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1);
}

long read_byte(int fd)
{
	char byte;

	calls_begun++;
	return read(fd, &byte, 1);
}

long write_byte(int fd)
{
	calls_begun++;
	return pwrite(fd, "x", 1, 0);
}
