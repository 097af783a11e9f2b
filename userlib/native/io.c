// SPDX-License-Identifier: MIT
/*
 * The POSIX calls that block, made to end as a task's do: at a cancel, at the
 * deadline, or when another task closes their descriptor, and never with EINTR.
 * The linker sends each call of NAME to __wrap_NAME; build.mk finds the names here.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "native.h"
#include "tls.h"

static int fail(int err)
{
	errno = -err;
	return -1;
}

static bool begin(const struct pollfd *file)
{
	int err;

	if (!native_task)
		return true;
	native_lock();
	err = native_interrupted();
	if (!err)
		native_begin_call(file, 1);
	native_unlock();
	return !err || !fail(err);
}

/* Whether to make the call again. */
static bool end(long result)
{
	int error = errno, err;

	if (!native_task)
		return false;
	native_lock();
	err = native_end_call();
	native_unlock();
	errno = result < 0 && err ? -err : error;
	return result < 0 && errno == EINTR;
}

#define INTERRUPTIBLE(descriptor, call)                      \
	({                                                   \
		struct pollfd file = { .fd = (descriptor) }; \
		long result = -1;                            \
		while (begin(&file) && end(result = (call))) \
			continue;                            \
		result;                                      \
	})

/* A signal can cut a write short. @call moves what follows the first @done bytes. */
#define IN_FULL(descriptor, size, call)                          \
	({                                                       \
		size_t done = 0;                                 \
		long moved;                                      \
		do {                                             \
			moved = INTERRUPTIBLE(descriptor, call); \
		} while (moved > 0 && (done += moved) < (size)); \
		done ? (long)done : moved;                       \
	})

#define REAL(name)                              \
	({                                      \
		__typeof__(name) __real_##name; \
		__real_##name;                  \
	})

ssize_t __wrap_read(int fd, void *buffer, size_t size)
{
	return native_tls_received(fd, INTERRUPTIBLE(fd, REAL(read)(fd, buffer, size)));
}

ssize_t __wrap_readv(int fd, const struct iovec *parts, int count)
{
	return native_tls_received(fd, INTERRUPTIBLE(fd, REAL(readv)(fd, parts, count)));
}

ssize_t __wrap_recvfrom(int fd, void *buffer, size_t size, int flags, struct sockaddr *from,
			socklen_t *length)
{
	return native_tls_received(fd, INTERRUPTIBLE(fd, REAL(recvfrom)(fd, buffer, size, flags,
									from, length)));
}

ssize_t __wrap_recv(int fd, void *buffer, size_t size, int flags)
{
	return __wrap_recvfrom(fd, buffer, size, flags, NULL, NULL);
}

ssize_t __wrap_recvmsg(int fd, struct msghdr *message, int flags)
{
	return native_tls_received(fd, INTERRUPTIBLE(fd, REAL(recvmsg)(fd, message, flags)));
}

ssize_t __wrap_write(int fd, const void *buffer, size_t size)
{
	return IN_FULL(fd, size, REAL(write)(fd, buffer + done, size - done));
}

ssize_t __wrap_writev(int fd, const struct iovec *parts, int count)
{
	ssize_t total = INTERRUPTIBLE(fd, REAL(writev)(fd, parts, count)), end = 0;

	for (int i = 0; i < count && total > 0 && total >= end; i++) {
		ssize_t left, wrote;

		end += parts[i].iov_len;
		left = end - total;
		if (left <= 0)
			continue;
		wrote = __wrap_write(fd, parts[i].iov_base + parts[i].iov_len - left, left);
		total += wrote > 0 ? wrote : 0;
	}
	return total;
}

ssize_t __wrap_sendto(int fd, const void *buffer, size_t size, int flags, const struct sockaddr *to,
		      socklen_t length)
{
	return IN_FULL(fd, size, REAL(sendto)(fd, buffer + done, size - done, flags, to, length));
}

ssize_t __wrap_send(int fd, const void *buffer, size_t size, int flags)
{
	return __wrap_sendto(fd, buffer, size, flags, NULL, 0);
}

ssize_t __wrap_sendmsg(int fd, const struct msghdr *message, int flags)
{
	return INTERRUPTIBLE(fd, REAL(sendmsg)(fd, message, flags));
}

/* Linux's own refuses most sources that are no file. */
ssize_t __wrap_sendfile(int to, int from, off_t *offset, size_t size)
{
	size_t count;
	int err;

	if (offset || !native_task)
		return IN_FULL(to, size, REAL(sendfile)(to, from, offset, size - done));
	err = kgmp_forward(to, from, size, &count);
	if (err)
		fail(err);
	return err && !count ? -1 : (ssize_t)count;
}

int __wrap_accept4(int fd, struct sockaddr *peer, socklen_t *length, int flags)
{
	return INTERRUPTIBLE(fd, REAL(accept4)(fd, peer, length, flags));
}

int __wrap_accept(int fd, struct sockaddr *peer, socklen_t *length)
{
	return __wrap_accept4(fd, peer, length, 0);
}

int __wrap_connect(int fd, const struct sockaddr *peer, socklen_t length)
{
	return INTERRUPTIBLE(fd, REAL(connect)(fd, peer, length));
}

int __wrap_flock(int fd, int operation)
{
	if (operation & (LOCK_UN | LOCK_NB))
		return REAL(flock)(fd, operation);
	return INTERRUPTIBLE(fd, REAL(flock)(fd, operation));
}

int __wrap_open(const char *path, int flags, ...)
{
	va_list args;
	mode_t mode;

	va_start(args, flags);
	mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(args, mode_t) : 0;
	va_end(args);
	return INTERRUPTIBLE(-1, REAL(open)(path, flags, mode));
}

int __wrap_close(int fd)
{
	int result;

	if (!native_task)
		return REAL(close)(fd);
	native_lock();
	native_evict(fd);
	result = REAL(close)(fd);
	native_unlock();
	return result;
}

static int mark_closed(struct pollfd *fds, nfds_t count)
{
	int ready = 0;

	for (nfds_t i = 0; i < count; i++) {
		fds[i].revents = fds[i].fd == native_task->closed_fd ? POLLNVAL : 0;
		ready += !!fds[i].revents;
	}
	return ready;
}

int __wrap_poll(struct pollfd *fds, nfds_t count, int timeout)
{
	int64_t until = timeout < 0 ? KGMP_FOREVER : native_after(timeout * KGMP_MILLISECOND);
	int ready = 0, err = 0;

	if (!native_task)
		return REAL(poll)(fds, count, timeout);
	native_lock();
	while (!ready && !(err = native_interrupted())) {
		ready = REAL(poll)(fds, count, 0);
		if (ready || kgmp_now() >= until)
			break;
		if (native_park(fds, count, until))
			ready = mark_closed(fds, count);
	}
	native_unlock();
	return err ? fail(err) : ready;
}

int __wrap_select(int limit, void *in, void *out, void *urgent, struct timeval *timeout)
{
	return INTERRUPTIBLE(-1, REAL(select)(limit, in, out, urgent, timeout));
}

static int sleep_on(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
	int error = REAL(clock_nanosleep)(clock, flags, time, left);

	return error ? fail(-error) : 0;
}

int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *request,
			   struct timespec *left)
{
	int saved_errno = errno, error;
	struct timespec time;

	if (!native_task || !request)
		return REAL(clock_nanosleep)(clock, flags, request, left);
	/* A sleep for an interval that a signal has cut short leaves the rest of it here. */
	time = *request;
	error = INTERRUPTIBLE(-1, sleep_on(clock, flags, &time, &time)) ? errno : 0;
	if (left && !(flags & TIMER_ABSTIME) && (error == ECANCELED || error == ETIMEDOUT))
		*left = time;
	errno = saved_errno;
	return error;
}

int __wrap_nanosleep(const struct timespec *request, struct timespec *left)
{
	int error = __wrap_clock_nanosleep(CLOCK_MONOTONIC, 0, request, left);

	return error ? fail(-error) : 0;
}

int __wrap_usleep(useconds_t microseconds)
{
	struct timespec time = native_timespec(microseconds * KGMP_MICROSECOND);

	return __wrap_nanosleep(&time, NULL);
}

unsigned int __wrap_sleep(unsigned int seconds)
{
	struct timespec time = { .tv_sec = seconds };

	return __wrap_nanosleep(&time, &time) ? time.tv_sec : 0;
}
