// SPDX-License-Identifier: MIT
/* The socket calls that the module serves, for the usual kinds of socket, without a host call. */
#include <string.h>
#include <sys/socket.h>

#include "io.h"

/* Not inlined, like send_remote(): its struct kgmp_host_peer would enlarge every caller's stack. */
static __attribute__((noinline)) long receive_remote(int fd, void *buffer, size_t size, int flags,
						     struct sockaddr *address, socklen_t room,
						     long *about)
{
	struct kgmp_host_peer peer = { .flags = flags };
	long count = host_wait_on(KGMP_HOST_RECVFROM, fd, buffer, size, &peer);

	if (count >= 0 && address)
		memcpy(address, peer.sockaddr, room < peer.size ? room : peer.size);
	*about = peer.size | (peer.flags & MSG_TRUNC ? KGMP_RECV_TRUNCATED : 0);
	return count;
}

/*
 * Receives what one trap gives. *@about gets the trap's second result. MSG_WAITALL is passed on
 * only with MSG_PEEK, which takes a host call. Otherwise receive() loops.
 */
static long receive_some(int fd, void *buffer, size_t size, int flags, struct sockaddr *address,
			 socklen_t room, long *about)
{
	long count = __kgmp_trap_value(about, KGMP_TRAP_RECVFROM, fd, buffer, size,
				       flags & MSG_PEEK ? flags : flags & ~MSG_WAITALL, address,
				       room);

	if (count == -EREMOTE)
		return receive_remote(fd, buffer, size, flags, address, room, about);
	return count;
}

static ssize_t receive(int fd, char *buffer, size_t size, int flags, struct sockaddr *address,
		       socklen_t *address_size, long *about)
{
	bool all = (flags & (MSG_WAITALL | MSG_PEEK | MSG_OOB | MSG_ERRQUEUE)) == MSG_WAITALL;
	socklen_t room = address ? *address_size : 0;
	size_t done = 0;
	long count;

	do {
		count = receive_some(fd, buffer ? buffer + done : NULL, size - done, flags, address,
				     room, about);
		if (count > 0)
			done += count;
	} while (all && count > 0 && *about & KGMP_RECV_STREAM && done < size);

	if (address && count >= 0)
		*address_size = *about & KGMP_RECV_ADDRESS_SIZE;
	return finish_transfer(done, count);
}

ssize_t recvfrom(int fd, void *buffer, size_t size, int flags, struct sockaddr *address,
		 socklen_t *address_size)
{
	long about;

	return receive(fd, buffer, size, flags, address, address_size, &about);
}

ssize_t recv(int fd, void *buffer, size_t size, int flags)
{
	return recvfrom(fd, buffer, size, flags, NULL, NULL);
}

static __attribute__((noinline)) long send_remote(int fd, const void *buffer, size_t size,
						  int flags, const struct sockaddr *address,
						  socklen_t address_size)
{
	struct kgmp_host_peer peer = { .flags = flags, .size = address ? address_size : 0 };

	if (peer.size > sizeof(peer.sockaddr))
		return -EINVAL;
	if (address)
		memcpy(peer.sockaddr, address, peer.size);
	return host_wait_on(KGMP_HOST_SENDTO, fd, buffer, size, &peer);
}

ssize_t sendto(int fd, const void *buffer, size_t size, int flags, const struct sockaddr *address,
	       socklen_t address_size)
{
	size_t done = 0;
	long count;

	do {
		const char *rest = (const char *)buffer + done;

		count = __kgmp_trap(KGMP_TRAP_SENDTO, fd, rest, size - done, flags, address,
				    address_size);
		if (count == -EREMOTE)
			count = send_remote(fd, rest, size - done, flags, address, address_size);
		if (count > 0)
			done += count;
		flags &= ~MSG_FASTOPEN;
	} while (count > 0 && done < size);
	return finish_transfer(done, count);
}

ssize_t send(int fd, const void *buffer, size_t size, int flags)
{
	return sendto(fd, buffer, size, flags, NULL, 0);
}

/* Accepts by a host call, for the socket families that the module does not serve. */
static __attribute__((noinline)) long accept_remote(int fd, struct sockaddr *address,
						    socklen_t room, int flags, long *size)
{
	struct kgmp_host_peer peer = { .flags = flags };
	long result = host_wait_on(KGMP_HOST_ACCEPT, fd, &peer);

	if (result >= 0 && address)
		memcpy(address, peer.sockaddr, room < peer.size ? room : peer.size);
	*size = peer.size;
	return result;
}

int accept4(int fd, struct sockaddr *address, socklen_t *address_size, int flags)
{
	long size, result = __kgmp_trap_value(&size, KGMP_TRAP_ACCEPT, fd, address,
					      address ? *address_size : 0, flags);

	if (result == -EREMOTE)
		result = accept_remote(fd, address, address ? *address_size : 0, flags, &size);
	if (result >= 0 && address)
		*address_size = (socklen_t)size;
	return (int)posix_result(result);
}

int accept(int fd, struct sockaddr *address, socklen_t *address_size)
{
	return accept4(fd, address, address_size, 0);
}

int shutdown(int fd, int how)
{
	long result = __kgmp_trap(KGMP_TRAP_SHUTDOWN, fd, how);

	return (int)posix_result(result == -EREMOTE ? host_call(KGMP_HOST_SHUTDOWN, fd, how) :
						      result);
}
