// SPDX-License-Identifier: MIT
/* Writing. One trap writes only what fits, so these calls repeat it until all is written. */
#include "io.h"

ssize_t write(int fd, const void *buffer, size_t size)
{
	size_t done = 0;
	long count;

	do {
		const char *rest = (const char *)buffer + done;

		count = __kgmp_trap(KGMP_TRAP_WRITE, fd, rest, size - done);
		if (count == -EREMOTE)
			count = host_wait_on(KGMP_HOST_WRITE, fd, rest, size - done);
		if (count > 0)
			done += count;
	} while (count > 0 && done < size);
	return finish_write(fd, done, count);
}

ssize_t pwrite(int fd, const void *buffer, size_t size, off_t offset)
{
	size_t done = 0;
	long count;

	do {
		const char *rest = (const char *)buffer + done;

		count = __kgmp_trap(KGMP_TRAP_PWRITE, fd, rest, size - done, offset + done);
		if (count == -EREMOTE)
			count = host_wait_on(KGMP_HOST_PWRITE, fd, rest, size - done,
					     offset + done);
		if (count > 0)
			done += count;
	} while (count > 0 && done < size);
	return finish_transfer(done, count);
}
