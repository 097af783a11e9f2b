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
#include <sys/param.h>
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

/* Ends what begin() began, and returns whether to make the system call again. */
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

/* Bytes that kgmp_forward() has put back are read first: see unread.c. */
#define RECEIVE(descriptor, message, flags, call)                                              \
	({                                                                                     \
		long taken = native_take_unread(descriptor, message, flags);                   \
		taken >= 0 ? taken :                                                           \
			     native_tls_received(descriptor, INTERRUPTIBLE(descriptor, call)); \
	})

#define INTO(parts, count) \
	(&(struct msghdr){ .msg_iov = (struct iovec *)(parts), .msg_iovlen = (count) })

ssize_t __wrap_read(int fd, void *buffer, size_t size)
{
	struct iovec part = { buffer, size };

	return RECEIVE(fd, INTO(&part, 1), size ? 0 : MSG_PEEK, REAL(read)(fd, buffer, size));
}

ssize_t __wrap_readv(int fd, const struct iovec *parts, int count)
{
	return RECEIVE(fd, INTO(parts, MAX(count, 0)), 0, REAL(readv)(fd, parts, count));
}

ssize_t __wrap_recvfrom(int fd, void *buffer, size_t size, int flags, struct sockaddr *from,
			socklen_t *length)
{
	struct iovec part = { buffer, size };

	if (from && native_has_unread(fd))
		*length = 0;
	return RECEIVE(fd, INTO(&part, 1), flags,
		       REAL(recvfrom)(fd, buffer, size, flags, from, length));
}

ssize_t __wrap_recv(int fd, void *buffer, size_t size, int flags)
{
	return __wrap_recvfrom(fd, buffer, size, flags, NULL, NULL);
}

ssize_t __wrap_recvmsg(int fd, struct msghdr *message, int flags)
{
	return RECEIVE(fd, message, flags, REAL(recvmsg)(fd, message, flags));
}

/*
 * Waits only for the first message. If a signal ended the wait for a later one, Linux would keep
 * that as the socket's next error.
 */
static int receive_batch(int fd, struct mmsghdr *messages, unsigned int count, int flags,
			 struct timespec *timeout)
{
	long taken = count ? native_take_unread(fd, &messages->msg_hdr, flags) : -1;

	if (taken < 0)
		return INTERRUPTIBLE(fd, REAL(recvmmsg)(fd, messages, count, flags | MSG_WAITFORONE,
							timeout));
	messages->msg_len = taken;
	return 1;
}

int __wrap_recvmmsg(int fd, struct mmsghdr *messages, unsigned int count, int flags,
		    struct timespec *timeout)
{
	unsigned int done = 0;
	int got;

	do {
		got = receive_batch(fd, messages + done, count - done, flags, timeout);
	} while (got > 0 && (done += got) < count && !(flags & (MSG_WAITFORONE | MSG_DONTWAIT)) &&
		 (!timeout || timeout->tv_sec || timeout->tv_nsec));
	return done ? (int)done : got;
}

ssize_t __wrap_write(int fd, const void *buffer, size_t size)
{
	return IN_FULL(fd, size, REAL(write)(fd, buffer + done, size - done));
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

static ssize_t write_part(int fd, const void *buffer, size_t size, int flags)
{
	(void)flags;
	return __wrap_write(fd, buffer, size);
}

/* Goes on with a call that has moved @total bytes of its buffers, and returns the new total. */
static ssize_t finish_parts(int fd, const struct iovec *parts, size_t count, ssize_t total,
			    int flags,
			    ssize_t (*move)(int fd, const void *buffer, size_t size, int flags))
{
	ssize_t end = 0;

	for (size_t i = 0; total > 0 && i < count && total >= end; i++) {
		ssize_t left, moved;

		end += parts[i].iov_len;
		left = end - total;
		if (left <= 0)
			continue;
		moved = move(fd, parts[i].iov_base + parts[i].iov_len - left, left, flags);
		total += moved > 0 ? moved : 0;
	}
	return total;
}

ssize_t __wrap_writev(int fd, const struct iovec *parts, int count)
{
	return finish_parts(fd, parts, count, INTERRUPTIBLE(fd, REAL(writev)(fd, parts, count)), 0,
			    write_part);
}

ssize_t __wrap_sendmsg(int fd, const struct msghdr *message, int flags)
{
	ssize_t sent = INTERRUPTIBLE(fd, REAL(sendmsg)(fd, message, flags));

	if (sent <= 0)
		return sent;
	return finish_parts(fd, message->msg_iov, message->msg_iovlen, sent, flags & ~MSG_FASTOPEN,
			    __wrap_send);
}

static bool is_sent(const struct mmsghdr *message)
{
	size_t size = 0;

	for (size_t i = 0; i < message->msg_hdr.msg_iovlen; i++)
		size += message->msg_hdr.msg_iov[i].iov_len;
	return message->msg_len == size;
}

int __wrap_sendmmsg(int fd, struct mmsghdr *messages, unsigned int count, int flags)
{
	unsigned int done = 0;

	while (done < MIN(count, UIO_MAXIOV)) {
		struct mmsghdr *message = &messages[done];
		ssize_t sent = __wrap_sendmsg(fd, &message->msg_hdr,
					      flags | (message->msg_hdr.msg_flags & MSG_EOR));

		if (sent < 0)
			return done ? (int)done : -1;
		message->msg_len = sent;
		done++;
		if (!is_sent(message))
			break;
	}
	return (int)done;
}

ssize_t __wrap_splice(int from, off_t *from_offset, int to, off_t *to_offset, size_t size,
		      unsigned int flags)
{
	long count;

	if (!native_task)
		return REAL(splice)(from, from_offset, to, to_offset, size, flags);
	count = __kgmp_splice(from, from_offset, to, to_offset, size, flags);
	return count < 0 ? fail((int)count) : count;
}

static int send_from_offset(int to, int from, off_t *offset, size_t size, size_t *count)
{
	long sent;

	*count = 0;
	do {
		sent = __kgmp_copy_at(to, from, size - *count, offset);
	} while (sent > 0 && (*count += sent) < size);
	return (int)MIN(sent, 0);
}

/* Linux's sendfile() refuses many pairs of descriptors that a task's accepts. */
ssize_t __wrap_sendfile(int to, int from, off_t *offset, size_t size)
{
	size_t count;
	int err;

	if (!native_task)
		return IN_FULL(to, size, REAL(sendfile)(to, from, offset, size - done));
	err = offset ? send_from_offset(to, from, offset, size, &count) :
		       kgmp_forward(to, from, size, &count);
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

	native_closing(fd);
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
		ready = native_poll_now(fds, count);
		if (ready || kgmp_now() >= until)
			break;
		if (native_park(fds, count, until))
			ready = mark_closed(fds, count);
	}
	native_unlock();
	return err ? fail(err) : ready;
}

int __wrap_select(int limit, fd_set *in, void *out, void *urgent, struct timeval *timeout)
{
	struct timeval no_time = {};
	fd_set unread = {};
	int ready;

	for (int fd = 0; in && fd < MIN(limit, FD_SETSIZE); fd++) {
		if (FD_ISSET(fd, in) && native_has_unread(fd)) {
			FD_SET(fd, &unread);
			timeout = &no_time;
		}
	}
	ready = INTERRUPTIBLE(-1, REAL(select)(limit, in, out, urgent, timeout));
	for (int fd = 0; timeout == &no_time && ready >= 0 && fd < MIN(limit, FD_SETSIZE); fd++) {
		if (FD_ISSET(fd, &unread) && !FD_ISSET(fd, in)) {
			FD_SET(fd, in);
			ready++;
		}
	}
	return ready;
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
	/*
	 * If a signal cuts a relative sleep short, the remaining time goes here for the next try.
	 */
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
