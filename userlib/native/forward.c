// SPDX-License-Identifier: MIT
/*
 * The traps behind kgmp_forward(). Here they only wait and peek, and the task library's forward.c
 * does the copying.
 */
#include <errno.h>
#include <fcntl.h>
#include <kgmp/trap_io.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "native.h"

static int socket_option(int fd, int name, int otherwise)
{
	int value;

	return getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){ sizeof(value) }) ? otherwise :
											 value;
}

static mode_t type_of(int fd)
{
	struct stat status;

	return fstat(fd, &status) ? 0 : status.st_mode & S_IFMT;
}

static enum kgmp_source source_of(int fd)
{
	switch (type_of(fd)) {
	case S_IFSOCK:
		return socket_option(fd, SO_TYPE, 0) == SOCK_STREAM ? KGMP_SOURCE_STREAM :
								      KGMP_SOURCE_MESSAGES;
	case S_IFIFO:
		return KGMP_SOURCE_PIPE;
	case S_IFREG:
		return KGMP_SOURCE_FILE;
	default:
		return KGMP_SOURCE_OTHER;
	}
}

static int check_end(int fd, int wrong_mode)
{
	int flags = fcntl(fd, F_GETFL);

	if (flags < 0 || (flags & O_ACCMODE) == wrong_mode)
		return -EBADF;
	return socket_option(fd, SO_ACCEPTCONN, 0) ? -ENOTCONN : 0;
}

/* How long a read or a write of @fd may wait, as a timeout for poll(). */
static int patience_of(int fd, short events)
{
	struct timeval time = {};

	if (fcntl(fd, F_GETFL) & O_NONBLOCK)
		return 0;
	getsockopt(fd, SOL_SOCKET, events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, &time,
		   &(socklen_t){ sizeof(time) });
	if ((!time.tv_sec && !time.tv_usec) || time.tv_sec >= INT_MAX / 1000)
		return -1;
	return (int)(time.tv_sec * 1000 + howmany(time.tv_usec, 1000));
}

/*
 * Waits for @fd. Also watches @other, to notice when a task closes it, but stops once @other hangs
 * up, since that would end every poll at once.
 */
static int await(int fd, short events, int other, bool waits)
{
	struct pollfd ends[] = { { .fd = fd, .events = events }, { .fd = other } };

	for (nfds_t count = 2; !ends[0].revents; count = 1) {
		int ready = poll(ends, count, waits ? patience_of(fd, events) : 0);

		if (ready <= 0)
			return ready ? -errno : -EAGAIN;
		if ((ends[0].revents | ends[1].revents) & POLLNVAL)
			return -EBADF;
	}
	return 0;
}

/* Whether a source that is ready has bytes, and not just its end or an error. */
static bool has_bytes(int fd)
{
	int count = 0;

	ioctl(fd, FIONREAD, &count);
	return count || native_has_unread(fd);
}

long native_forward(int to, int from, size_t size, unsigned int flags)
{
	int err = check_end(to, O_RDONLY) ?: check_end(from, O_WRONLY) ?: kgmp_interrupted();

	if (err || !size)
		return err;
	if (socket_option(from, SO_PEEK_OFF, -1) >= 0)
		return -EINVAL;
	err = await(from, POLLIN, to, !(flags & KGMP_SPLICE_SOURCE_NOWAIT));
	if (!err && has_bytes(from))
		err = await(to, POLLOUT, from, !(flags & KGMP_SPLICE_SINK_NOWAIT));
	return err ?: (long)source_of(from);
}

static long send_some(int fd, const void *bytes, size_t size)
{
	for (;;) {
		long count = send(fd, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
		int err;

		if (count >= 0)
			return count;
		err = errno == EAGAIN ? await(fd, POLLOUT, -1, true) : -errno;
		if (err)
			return err;
	}
}

/* Writes only what fits without a wait. A pipe that is writable has room for PIPE_BUF. */
long native_write_some(int fd, const void *bytes, size_t size)
{
	mode_t type = type_of(fd);
	long count;

	if (type == S_IFSOCK)
		return send_some(fd, bytes, size);
	count = write(fd, bytes, type == S_IFIFO ? MIN(size, PIPE_BUF) : size);
	return count < 0 ? -errno : count;
}

/* Only tee() can peek into a pipe, and it needs a second pipe to put the bytes in. */
static long through_pipe(int fd, void *buffer, size_t size, bool takes)
{
	int ends[2];
	long count;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	count = takes ? syscall(SYS_splice, fd, NULL, ends[1], NULL, size, SPLICE_F_NONBLOCK) :
			tee(fd, ends[1], size, SPLICE_F_NONBLOCK);
	if (count > 0 && !takes)
		count = read(ends[0], buffer, count);
	count = count < 0 ? -errno : count;
	close(ends[0]);
	close(ends[1]);
	return count;
}

long native_pipe_peek(int fd, void *buffer, size_t size)
{
	return through_pipe(fd, buffer, size, false);
}

long native_pipe_skip(int fd, size_t size)
{
	return through_pipe(fd, NULL, size, true);
}
