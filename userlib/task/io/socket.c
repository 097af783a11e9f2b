// SPDX-License-Identifier: MIT
/* The socket calls that name nothing, and so need no host. */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "io.h"

/* Not inlined, like send_remote(): its address would enlarge the stack of every caller. */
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

/* One trap's worth. *@about gets the trap's value. */
static long receive_some(int fd, void *buffer, size_t size, int flags, struct sockaddr *address,
			 socklen_t room, long *about)
{
	long count = __kgmp_trap_value(about, KGMP_TRAP_RECVFROM, fd, buffer, size, flags, address,
				       room);

	if (count == -EREMOTE)
		return receive_remote(fd, buffer, size, flags, address, room, about);
	return count;
}

static ssize_t receive(int fd, char *buffer, size_t size, int flags, struct sockaddr *address,
		       socklen_t *address_size, long *about)
{
	bool all = (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL;
	socklen_t room = address ? *address_size : 0;
	size_t done = 0;
	long count;

	do {
		count = receive_some(fd, buffer + done, size - done, flags & ~MSG_WAITALL, address,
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
	} while (count > 0 && done < size);
	return finish_transfer(done, count);
}

ssize_t send(int fd, const void *buffer, size_t size, int flags)
{
	return sendto(fd, buffer, size, flags, NULL, 0);
}

/* A message goes in one piece, so its parts pass through one buffer. */
ssize_t recvmsg(int fd, struct msghdr *msg, int flags)
{
	size_t size = iovecs_size(msg->msg_iov, msg->msg_iovlen), done = 0;
	char *whole = malloc(size ?: 1);
	ssize_t count;
	long about;

	if (!whole)
		return -1;
	count = receive(fd, whole, size, flags, msg->msg_name, &msg->msg_namelen, &about);
	for (int i = 0; i < msg->msg_iovlen && (ssize_t)done < count; i++) {
		size_t part = msg->msg_iov[i].iov_len;

		memcpy(msg->msg_iov[i].iov_base, whole + done,
		       part < count - done ? part : count - done);
		done += part;
	}
	free(whole);
	msg->msg_controllen = 0;
	msg->msg_flags = count >= 0 && about & KGMP_RECV_TRUNCATED ? MSG_TRUNC : 0;
	return count;
}

ssize_t sendmsg(int fd, const struct msghdr *msg, int flags)
{
	size_t size = iovecs_size(msg->msg_iov, msg->msg_iovlen);
	char *whole, *end;
	ssize_t count;

	if (msg->msg_controllen)
		return posix_result(-EOPNOTSUPP);
	whole = malloc(size ?: 1);
	if (!whole)
		return -1;
	end = whole;
	for (int i = 0; i < msg->msg_iovlen; i++)
		end = mempcpy(end, msg->msg_iov[i].iov_base, msg->msg_iov[i].iov_len);
	count = sendto(fd, whole, size, flags, msg->msg_name, msg->msg_namelen);
	free(whole);
	return count;
}

/* Sockets of other families have nobody to accept or shut down for them. */
static int finish_local(long result)
{
	return (int)posix_result(result == -EREMOTE ? -EOPNOTSUPP : result);
}

int accept4(int fd, struct sockaddr *address, socklen_t *address_size, int flags)
{
	long size, result = __kgmp_trap_value(&size, KGMP_TRAP_ACCEPT, fd, address,
					      address ? *address_size : 0, flags);

	if (result >= 0 && address)
		*address_size = (socklen_t)size;
	return finish_local(result);
}

int accept(int fd, struct sockaddr *address, socklen_t *address_size)
{
	return accept4(fd, address, address_size, 0);
}

int shutdown(int fd, int how)
{
	return finish_local(__kgmp_trap(KGMP_TRAP_SHUTDOWN, fd, how));
}
