// SPDX-License-Identifier: MIT
/* The socket calls that are more than one system call. */
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "dial.h"
#include "hostcall.h"

#ifndef SO_PEERPIDFD
#define SO_PEERPIDFD 77
#endif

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
	/* Over loopback it has succeeded or failed by now, which a second call finds out. */
	if (result == -EINPROGRESS)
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
	size_t size = (size_t)call->args[1];
	union dial_address address = {};

	if (!size || size > sizeof(struct sockaddr_storage))
		return -EINVAL;
	size = MIN(size, sizeof(address));
	memcpy(&address, hostcall_pointer(call, 0), size);
	if (address.any.sa_family != AF_INET && address.any.sa_family != AF_INET6)
		return -EAFNOSUPPORT;
	return dial_start(&address, (socklen_t)size);
}

long serve_accept(const struct hostcall *call)
{
	struct kgmp_host_peer *peer = hostcall_pointer(call, 1);
	void *address = peer->sockaddr;

	peer->size = sizeof(peer->sockaddr);
	return or_errno(accept4((int)call->args[0], (struct sockaddr *)address, &peer->size,
				peer->flags | SOCK_CLOEXEC));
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

/* The one option whose value is a new descriptor. */
static long get_peer_pidfd(const struct hostcall *call)
{
	socklen_t size = sizeof(int);
	int fd;

	if (call->args[4] < size)
		return -EINVAL;
	if (getsockopt((int)call->args[0], SOL_SOCKET, SO_PEERPIDFD, &fd, &size))
		return -errno;
	fd = (int)hostcall_move_fd(call->rt, fd);
	if (fd < 0)
		return fd;
	memcpy(hostcall_pointer(call, 3), &fd, sizeof(fd));
	return sizeof(fd);
}

long serve_getsockopt(const struct hostcall *call)
{
	socklen_t size = (socklen_t)call->args[4];

	if ((int)call->args[1] == SOL_SOCKET && (int)call->args[2] == SO_PEERPIDFD)
		return get_peer_pidfd(call);
	if (getsockopt((int)call->args[0], (int)call->args[1], (int)call->args[2],
		       hostcall_pointer(call, 3), &size))
		return -errno;
	return size;
}

long serve_option_size(const struct hostcall *call)
{
	int name = (int)call->args[2];
	socklen_t size = 0;

	if ((int)call->args[1] != SOL_SOCKET || (name != SO_PEERSEC && name != SO_PEERGROUPS))
		return -ENOPROTOOPT;
	if (getsockopt((int)call->args[0], SOL_SOCKET, name, &(char){ 0 }, &size) &&
	    errno != ERANGE)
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
