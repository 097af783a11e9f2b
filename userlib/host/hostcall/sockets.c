// SPDX-License-Identifier: MIT
/* The socket calls that are more than one system call. */
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "hostcall.h"

long serve_socket(const struct hostcall *call)
{
	return or_errno(socket((int)call->args[0], (int)call->args[1] | SOCK_CLOEXEC,
			       (int)call->args[2]));
}

long serve_socketpair(const struct hostcall *call)
{
	int fds[2];

	if (socketpair((int)call->args[0], (int)call->args[1] | SOCK_CLOEXEC, (int)call->args[2],
		       fds))
		return -errno;
	return hostcall_give_pair(call, fds, hostcall_pointer(call, 3));
}

/* Only starts the connection. The task waits for it in the netpoller, which holds no thread. */
long serve_connect(const struct hostcall *call)
{
	const struct sockaddr *address = hostcall_pointer(call, 1);
	socklen_t size = (socklen_t)call->args[2];
	int fd = (int)call->args[0], flags = fcntl(fd, F_GETFL);
	long result;

	if (flags < 0)
		return -errno;
	if (flags & O_NONBLOCK)
		return or_errno(connect(fd, address, size));

	if (fcntl(fd, F_SETFL, flags | O_NONBLOCK))
		return -errno;
	result = or_errno(connect(fd, address, size));
	fcntl(fd, F_SETFL, flags);

	if (result == -EINPROGRESS || result == -EALREADY)
		return KGMP_HOST_CONNECTING;
	if (result == -EAGAIN && address->sa_family == AF_UNIX)
		return KGMP_HOST_BACKLOG_FULL;
	return result;
}

/* Not for unix sockets: a connect to a path can wait for its file system. */
long serve_dial(const struct hostcall *call)
{
	struct sockaddr_storage address = {};
	size_t size = (size_t)call->args[1];
	int fd, err;

	if (!size || size > sizeof(address))
		return -EINVAL;
	memcpy(&address, hostcall_pointer(call, 0), size);
	if (address.ss_family != AF_INET && address.ss_family != AF_INET6)
		return -EAFNOSUPPORT;
	fd = socket(address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return -errno;
	if (!setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)) &&
	    (!connect(fd, (struct sockaddr *)&address, (socklen_t)size) || errno == EINPROGRESS) &&
	    !fcntl(fd, F_SETFL, 0))
		return fd;
	err = errno;
	close(fd);
	return -err;
}

long serve_getsockname(const struct hostcall *call)
{
	struct sockaddr *address = hostcall_pointer(call, 1);
	socklen_t size = (socklen_t)call->args[2];

	return or_errno(getsockname((int)call->args[0], address, &size)) ?: size;
}

long serve_getpeername(const struct hostcall *call)
{
	struct sockaddr *address = hostcall_pointer(call, 1);
	socklen_t size = (socklen_t)call->args[2];

	return or_errno(getpeername((int)call->args[0], address, &size)) ?: size;
}

long serve_getsockopt(const struct hostcall *call)
{
	socklen_t size = (socklen_t)call->args[4];

	if (getsockopt((int)call->args[0], (int)call->args[1], (int)call->args[2],
		       hostcall_pointer(call, 3), &size))
		return -errno;
	return size;
}

long serve_recvfrom(const struct hostcall *call)
{
	struct kgmp_host_peer *peer = hostcall_pointer(call, 3);
	struct iovec buffer = { hostcall_pointer(call, 1), (size_t)call->args[2] };
	struct msghdr msg = {
		.msg_name = peer->sockaddr,
		.msg_namelen = sizeof(peer->sockaddr),
		.msg_iov = &buffer,
		.msg_iovlen = 1,
	};
	long count = or_errno(recvmsg((int)call->args[0], &msg, peer->flags));

	peer->flags = msg.msg_flags;
	peer->size = msg.msg_namelen;
	return count;
}

long serve_sendto(const struct hostcall *call)
{
	const struct kgmp_host_peer *peer = hostcall_pointer(call, 3);
	const void *address = peer->sockaddr;
	socklen_t size = peer->size;

	return or_errno(sendto((int)call->args[0], hostcall_pointer(call, 1), (size_t)call->args[2],
			       peer->flags | MSG_NOSIGNAL,
			       size ? (const struct sockaddr *)address : NULL, size));
}

/* Whether an unconnected unix socket's receiver has room shows in no poll. */
bool sendto_may_wait(const struct hostcall *call)
{
	const struct kgmp_host_peer *peer = hostcall_pointer(call, 3);

	return !(peer->flags & MSG_DONTWAIT);
}
