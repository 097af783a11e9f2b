// SPDX-License-Identifier: MIT
/* kgmp_listen(). Everything here gives a negative errno. */
#include <kgmp/task.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "address.h"

static int set_option(int fd, int level, int name, int value)
{
	return (int)host_call(KGMP_HOST_SETSOCKOPT, fd, level, name, &value, sizeof(value));
}

/* Accepted sockets inherit these. */
static int set_tcp_options(int fd)
{
	int err = set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);

	err = err ?: set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KGMP_KEEPALIVE_SECONDS);
	err = err ?: set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KGMP_KEEPALIVE_SECONDS);
	return err ?: set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
}

static int start_listening(int fd, const struct sockaddr *address, socklen_t size)
{
	long err = set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);

	if (!err && address->sa_family != AF_UNIX)
		err = set_tcp_options(fd);
	if (!err && address->sa_family == AF_INET6)
		err = set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
	err = err ?: host_call(KGMP_HOST_BIND, fd, address, size);
	/* The kernel cuts the backlog down to net.core.somaxconn. */
	return (int)(err ?: host_call(KGMP_HOST_LISTEN, fd, INT_MAX));
}

/* Takes the first of the host's addresses that this machine has. */
static int listen_on(const char *host, const char *port)
{
	struct kgmp_host_address addresses[MAX_ADDRESSES];
	int count = __kgmp_resolve(host, port, addresses, MAX_ADDRESSES), fd = count;

	for (int i = 0; i < count; i++) {
		fd = __kgmp_open_socket((struct sockaddr *)addresses[i].sockaddr, addresses[i].size,
					start_listening);
		if (!is_unusable(fd))
			break;
	}
	return fd;
}

int kgmp_listen(const char *address)
{
	char host[MAX_HOST];
	const char *port;
	int fd;

	if (is_unix(address))
		return __kgmp_open_unix(address, start_listening);
	port = __kgmp_split_address(address, host);
	if (!port)
		return -EINVAL;
	if (*host)
		return listen_on(host, port);
	fd = listen_on("::", port);
	return is_unusable(fd) ? listen_on("0.0.0.0", port) : fd;
}
