// SPDX-License-Identifier: MIT
/* Reading into and writing from several buffers. The host takes them one at a time. */
#include "io.h"

/* Only the first buffer that has room: a second read could wait although there is data. */
static ssize_t readv_remote(int fd, const struct iovec *iov, int count)
{
	for (int i = 0; i < count; i++) {
		if (iov[i].iov_len)
			return read(fd, iov[i].iov_base, iov[i].iov_len);
	}
	return 0;
}

/* Writes from the buffer that holds the byte after the first @skip. */
static long writev_remote(int fd, const struct iovec *iov, int count, size_t skip)
{
	for (int i = 0; i < count; skip -= iov[i++].iov_len) {
		if (skip < iov[i].iov_len)
			return host_wait_on(KGMP_HOST_WRITE, fd, (char *)iov[i].iov_base + skip,
					    iov[i].iov_len - skip);
	}
	return 0;
}

ssize_t readv(int fd, const struct iovec *iov, int count)
{
	size_t done = 0;
	long got, more;

	do {
		got = __kgmp_trap_value(&more, KGMP_TRAP_READV, fd, iov, count, done);
		if (got == -EREMOTE && !done)
			return readv_remote(fd, iov, count);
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
		written = __kgmp_trap(KGMP_TRAP_WRITEV, fd, iov, count, done);
		if (written == -EREMOTE)
			written = writev_remote(fd, iov, count, done);
		if (written > 0)
			done += written;
	} while (written > 0 && done < iovecs_size(iov, count));
	return finish_write(fd, done, written);
}
