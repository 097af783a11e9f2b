// SPDX-License-Identifier: MIT
/* Making descriptors for files and pipes, and the calls on one that is open. */
#include <fcntl.h>
#include <kgmp/trap_io.h>
#include <stdarg.h>
#include <sys/file.h>
#include <unistd.h>

#include "../posix/record_lock.h"
#include "call.h"

static int open_with(int dir, const char *path, int flags, va_list args)
{
	mode_t mode = 0;

	if ((flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE)
		mode = va_arg(args, mode_t);
	return (int)posix_result(host_wait(KGMP_HOST_OPENAT, dir, path, flags, mode));
}

int openat(int dir, const char *path, int flags, ...)
{
	va_list args;
	int fd;

	va_start(args, flags);
	fd = open_with(dir, path, flags, args);
	va_end(args);
	return fd;
}

int open(const char *path, int flags, ...)
{
	va_list args;
	int fd;

	va_start(args, flags);
	fd = open_with(AT_FDCWD, path, flags, args);
	va_end(args);
	return fd;
}

int creat(const char *path, mode_t mode)
{
	return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

int pipe2(int fds[2], int flags)
{
	int made[2] = { -1, -1 };

	return finish_pair(host_call(KGMP_HOST_PIPE2, made, flags), made, fds);
}

int pipe(int fds[2])
{
	return pipe2(fds, 0);
}

static long control(int fd, int command, va_list args)
{
	long flags;

	switch (command) {
	case F_DUPFD:
	case F_DUPFD_CLOEXEC:
		return __kgmp_trap(KGMP_TRAP_DUP, fd, va_arg(args, int));
	case F_GETFL:
		return host_call(KGMP_HOST_GETFL, fd);
	case F_SETFL:
		return host_call(KGMP_HOST_SETFL, fd, va_arg(args, int));
	case F_GETLK:
	case F_SETLK:
	case F_SETLKW:
	case F_OFD_GETLK:
	case F_OFD_SETLK:
	case F_OFD_SETLKW:
		return __kgmp_record_lock(fd, command, va_arg(args, struct flock *));
	case F_GETFD:
	case F_SETFD:
		/* No descriptor of a runtime survives an exec, whatever is set. */
		flags = host_call(KGMP_HOST_GETFL, fd);
		if (flags < 0)
			return flags;
		return command == F_GETFD ? FD_CLOEXEC : 0;
	default:
		return -EINVAL;
	}
}

int fcntl(int fd, int command, ...)
{
	va_list args;
	long result;

	va_start(args, command);
	result = control(fd, command, args);
	va_end(args);
	return (int)posix_result(result);
}

/* A task that was cancelled must still be able to unlock. */
int flock(int fd, int operation)
{
	if (operation & (LOCK_UN | LOCK_NB))
		return posix_call(KGMP_HOST_FLOCK, fd, operation);
	return (int)posix_result(host_wait_on(KGMP_HOST_FLOCK, fd, operation));
}

int ftruncate(int fd, off_t size)
{
	return posix_call(KGMP_HOST_FTRUNCATE, fd, size);
}

int isatty(int fd)
{
	return !posix_call(KGMP_HOST_ISATTY, fd);
}
