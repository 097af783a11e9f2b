// SPDX-License-Identifier: MIT
/* Reading. One trap reads a limited amount, so a large read of a file takes several. */
#include "io.h"

ssize_t read(int fd, void *buffer, size_t size)
{
	size_t done = 0;
	long count, more;

	do {
		count = __kgmp_trap_value(&more, KGMP_TRAP_READ, fd, (char *)buffer + done,
					  size - done);
		if (count == -EREMOTE && !done)
			return posix_result(host_wait_on(KGMP_HOST_READ, fd, buffer, size));
		if (count > 0)
			done += count;
	} while (count > 0 && more);
	return finish_transfer(done, count);
}

ssize_t pread(int fd, void *buffer, size_t size, off_t offset)
{
	size_t done = 0;
	long count, more;

	do {
		count = __kgmp_trap_value(&more, KGMP_TRAP_PREAD, fd, (char *)buffer + done,
					  size - done, offset + done);
		if (count == -EREMOTE && !done)
			return posix_result(host_wait_on(KGMP_HOST_PREAD, fd, buffer, size,
							 offset));
		if (count > 0)
			done += count;
	} while (count > 0 && more);
	return finish_transfer(done, count);
}
