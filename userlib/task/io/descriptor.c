// SPDX-License-Identifier: MIT
/* Closing and copying descriptors, and a file's position and durability. */
#include <fcntl.h>

#include "../posix/record_lock.h"
#include "io.h"

__attribute__((weak)) long __kgmp_drop_record_locks(int fd, const int *replacement)
{
	(void)fd;
	(void)replacement;
	return 0;
}

int close(int fd)
{
	long err = __kgmp_drop_record_locks(fd, NULL);

	return (int)posix_result(err ?: __kgmp_trap(KGMP_TRAP_CLOSE, fd));
}

int dup(int fd)
{
	return (int)posix_result(__kgmp_trap(KGMP_TRAP_DUP, fd, 0));
}

int dup2(int fd, int to)
{
	long err = fd == to ? 0 : __kgmp_drop_record_locks(to, &fd);

	return (int)posix_result(err ?: __kgmp_trap(KGMP_TRAP_DUP2, fd, to));
}

int dup3(int fd, int to, int flags)
{
	return fd == to || flags & ~O_CLOEXEC ? (int)posix_result(-EINVAL) : dup2(fd, to);
}

off_t lseek(int fd, off_t offset, int whence)
{
	long result = __kgmp_trap(KGMP_TRAP_LSEEK, fd, offset, whence);

	if (result == -EREMOTE)
		result = host_call(KGMP_HOST_LSEEK, fd, offset, whence);
	return posix_result(result);
}

static int sync_file(int fd, bool data_only)
{
	long result = __kgmp_trap(KGMP_TRAP_FSYNC, fd, data_only);

	if (result == -EREMOTE)
		result = host_wait_on(data_only ? KGMP_HOST_FDATASYNC : KGMP_HOST_FSYNC, fd);
	return (int)posix_result(result);
}

int fsync(int fd)
{
	return sync_file(fd, false);
}

int fdatasync(int fd)
{
	return sync_file(fd, true);
}
