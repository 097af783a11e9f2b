/* SPDX-License-Identifier: MIT */
/* How the socket of a dial is made. Native builds share this file. */
#ifndef KGMP_HOST_DIAL_H
#define KGMP_HOST_DIAL_H

#include <errno.h>
#include <fcntl.h>
#include <kgmp/hostcall.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

#define DIAL_TRIES 3

union dial_address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static inline int dial_set(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value));
}

/*
 * If nothing listens on a port of this machine, the kernel may pick that very port as the source.
 * The socket then connects to itself, and echoes whatever it is sent.
 */
static inline bool dial_met_itself(int fd, const union dial_address *to)
{
	union dial_address from = {};

	if (getsockname(fd, &from.any, &(socklen_t){ sizeof(from) }) ||
	    from.v4.sin_port != to->v4.sin_port)
		return false;
	/* The kernel takes an unspecified address for loopback. */
	if (to->any.sa_family == AF_INET)
		return !to->v4.sin_addr.s_addr || to->v4.sin_addr.s_addr == from.v4.sin_addr.s_addr;
	return IN6_IS_ADDR_UNSPECIFIED(&to->v6.sin6_addr) ||
	       IN6_ARE_ADDR_EQUAL(&to->v6.sin6_addr, &from.v6.sin6_addr);
}

static inline int dial_connect(int fd, const union dial_address *to, socklen_t size)
{
	if (dial_set(fd, IPPROTO_TCP, TCP_NODELAY, 1) ||
	    dial_set(fd, IPPROTO_TCP, TCP_KEEPIDLE, KGMP_KEEPALIVE_SECONDS) ||
	    dial_set(fd, IPPROTO_TCP, TCP_KEEPINTVL, KGMP_KEEPALIVE_SECONDS) ||
	    dial_set(fd, SOL_SOCKET, SO_KEEPALIVE, 1) ||
	    (connect(fd, &to->any, size) && errno != EINPROGRESS) || fcntl(fd, F_SETFL, 0))
		return -errno;
	if (!dial_met_itself(fd, to))
		return 0;
	/* A reset leaves no TIME_WAIT, which would keep the real server from its port. */
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = 1 },
		   sizeof(struct linger));
	return -ECONNREFUSED;
}

/*
 * KGMP_HOST_DIAL. It tries again after the two faults of the kernel's choice of a port: the one
 * above, and an EADDRNOTAVAIL for a port that another socket was just giving up.
 */
static inline long dial_start(const union dial_address *to, socklen_t size)
{
	int err = 0;

	for (int tries = 0; tries < DIAL_TRIES; tries++) {
		int fd = socket(to->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

		if (fd < 0)
			return -errno;
		err = dial_connect(fd, to, size);
		if (!err)
			return fd;
		close(fd);
		if (err != -ECONNREFUSED && err != -EADDRNOTAVAIL)
			break;
	}
	return err;
}

#endif
