// SPDX-License-Identifier: MIT
/* Reading into and writing from several buffers. */
#include "io.h"

ssize_t readv(int fd, const struct iovec *iov, int count)
{
	size_t done = 0;
	long got, more;

	do {
		got = __kgmp_trap_value(&more, KGMP_TRAP_READV, fd, iov, count, done);
		if (got == -EREMOTE && !done)
			return posix_result(host_wait_on(KGMP_HOST_READV, fd, iov, count));
		if (got > 0)
			done += got;
	} while (got > 0 && more);
	return finish_transfer(done, got);
}

ssize_t writev(int fd, const struct iovec *iov, int count)
{
	size_t done = 0;
	long written;

	do {
		written = __kgmp_trap(KGMP_TRAP_WRITEV_WHOLE, fd, iov, count, done);
		if (written == -EREMOTE)
			written = host_wait_on(KGMP_HOST_WRITEV, fd, iov, count, done);
		if (written > 0)
			done += written;
	} while (written > 0 && done < iovecs_size(iov, count));
	return finish_write(fd, done, written);
}
