// SPDX-License-Identifier: MIT
/* Making, naming and connecting sockets. */
#include <kgmp/task.h>
#include <poll.h>
#include <kgmp/trap_io.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "call.h"

#define FIRST_RETRY (100 * KGMP_MICROSECOND)
#define LONGEST_RETRY (50 * KGMP_MILLISECOND)

int socket(int family, int type, int protocol)
{
	return posix_call(KGMP_HOST_SOCKET, family, type, protocol);
}

int socketpair(int family, int type, int protocol, int fds[2])
{
	int made[2] = { -1, -1 };

	return finish_pair(host_call(KGMP_HOST_SOCKETPAIR, family, type, protocol, made), made,
			   fds);
}

int bind(int fd, const struct sockaddr *address, socklen_t size)
{
	return posix_call(KGMP_HOST_BIND, fd, address, size);
}

int listen(int fd, int backlog)
{
	return posix_call(KGMP_HOST_LISTEN, fd, backlog);
}

static int store_size(long result, socklen_t *size)
{
	if (posix_result(result) < 0)
		return -1;
	*size = (socklen_t)result;
	return 0;
}

int getsockname(int fd, struct sockaddr *address, socklen_t *size)
{
	return store_size(host_call(KGMP_HOST_GETSOCKNAME, fd, address, *size), size);
}

int getpeername(int fd, struct sockaddr *address, socklen_t *size)
{
	return store_size(host_call(KGMP_HOST_GETPEERNAME, fd, address, *size), size);
}

int getsockopt(int fd, int level, int name, void *value, socklen_t *size)
{
	long result = host_call(KGMP_HOST_GETSOCKOPT, fd, level, name, value, *size);

	if (result == -ERANGE)
		store_size(host_call(KGMP_HOST_OPTION_SIZE, fd, level, name), size);
	return store_size(result, size);
}

int setsockopt(int fd, int level, int name, const void *value, socklen_t size)
{
	return posix_call(KGMP_HOST_SETSOCKOPT, fd, level, name, value, size);
}

/* Returns the time at which a wait that starts now has used up the socket's SO_SNDTIMEO. */
static int64_t send_deadline(int fd)
{
	struct timeval limit = {};
	int64_t now = kgmp_now();

	host_call(KGMP_HOST_GETSOCKOPT, fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	if (!timerisset(&limit) || limit.tv_sec >= (KGMP_FOREVER - now) / KGMP_SECOND)
		return KGMP_FOREVER;
	return now + limit.tv_sec * KGMP_SECOND + limit.tv_usec * KGMP_MICROSECOND;
}

/*
 * Linux treats the socket as connecting until another connect() completes or resets it, so this
 * makes that call once the outcome is known.
 */
static long await_connection(int fd, const struct sockaddr *address, socklen_t size)
{
	static const struct sockaddr nowhere = { .sa_family = AF_UNSPEC };
	struct pollfd file = { .fd = fd, .events = POLLOUT };
	int64_t until = send_deadline(fd), left = until - kgmp_now();
	long result = __kgmp_trap(KGMP_TRAP_POLL, &file, 1,
				  until == KGMP_FOREVER ? -1 : MAX(left, 0));
	int error = 0;

	if (result <= 0)
		return result ?: -EINPROGRESS;
	if (file.revents & POLLNVAL)
		return -EBADF;
	if (file.revents != POLLOUT)
		result = host_call(KGMP_HOST_GETSOCKOPT, fd, SOL_SOCKET, SO_ERROR, &error,
				   sizeof(error));
	if (result < 0)
		return result;
	if (error)
		host_call(KGMP_HOST_CONNECT, fd, &nowhere, sizeof(nowhere));
	else if (file.revents == POLLOUT)
		host_call(KGMP_HOST_CONNECT, fd, address, size);
	return -error;
}

int connect(int fd, const struct sockaddr *address, socklen_t size)
{
	int64_t pause = FIRST_RETRY, until = 0;
	long result;

	while ((result = host_wait(KGMP_HOST_CONNECT, fd, address, size)) ==
	       KGMP_HOST_BACKLOG_FULL) {
		int64_t left;

		until = until ?: send_deadline(fd);
		left = until - kgmp_now();
		result = left > 0 ? kgmp_sleep(MIN(pause, left)) : -EAGAIN;
		if (result)
			break;
		pause = MIN(pause * 2, LONGEST_RETRY);
	}
	return (int)posix_result(result == KGMP_HOST_CONNECTING ?
					 await_connection(fd, address, size) :
					 result);
}
