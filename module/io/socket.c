// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sockets, as an M uses them. Messages never have a control part: descriptors
 * passed over a unix socket would land in the table that all kthreads share, so
 * they are dropped, as read(2) drops them.
 */
#include <linux/file.h>
#include <net/sock.h>
#include <net/tcp_states.h>

#include "io/headroom.h"
#include "io/socket.h"

/* Of the others, some are the kernel's own, and some connect or pin pages for the caller. */
#define RECEIVE_FLAGS (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_OOB | MSG_PEEK | MSG_TRUNC)
#define SEND_FLAGS \
	(MSG_CONFIRM | MSG_DONTROUTE | MSG_DONTWAIT | MSG_EOR | MSG_MORE | MSG_NOSIGNAL | MSG_OOB)

/* TCP says how much is left, which spares the read that would find nothing before each wait. */
static bool is_drained(const struct sock *sk, const struct msghdr *msg)
{
	return sk_is_tcp(sk) && !msg->msg_inq && !READ_ONCE(sk->sk_err) &&
	       !(READ_ONCE(sk->sk_shutdown) & RCV_SHUTDOWN);
}

int kgmp_socket_receive(struct kgmp_file *file, struct msghdr *msg)
{
	unsigned long wakeups = kgmp_file_wakeups(file);
	struct socket *sock = kgmp_socket_of(file);
	unsigned int flags = msg->msg_flags;
	int received;

	if (flags & ~RECEIVE_FLAGS)
		return -EOPNOTSUPP;
	/* Only a caller that waits may rely on it: data below SO_RCVLOWAT wakes nobody. */
	if (READ_ONCE(file->drained_at) == wakeups && !flags && !(file->file->f_flags & O_NONBLOCK))
		return -EAGAIN;

	msg->msg_flags = 0;
	msg->msg_get_inq = true;
	msg->msg_inq = -1;
	received = sock_recvmsg(sock, msg, flags | MSG_DONTWAIT);
	if (received > 0 && !flags && is_drained(sock->sk, msg))
		WRITE_ONCE(file->drained_at, wakeups);
	return received;
}

int kgmp_socket_send(struct kgmp_file *file, struct msghdr *msg)
{
	struct socket *sock = kgmp_socket_of(file);

	if (msg->msg_flags & ~SEND_FLAGS)
		return -EOPNOTSUPP;
	/* The address is a path, which only the owner can look up. */
	if (msg->msg_namelen && sock->sk->sk_family == AF_UNIX)
		return -EREMOTE;

	msg->msg_flags |= MSG_DONTWAIT | MSG_NOSIGNAL;
	return sock_sendmsg(sock, msg);
}

static struct file *accept_file(struct socket *listener, int flags, struct sockaddr_storage *peer,
				int *peer_size)
{
	struct socket *sock;
	int error;

	error = kernel_accept(listener, &sock, O_NONBLOCK);
	/* A unix listener tells only those that wait that it was shut down. */
	if (error == -EAGAIN && READ_ONCE(listener->sk->sk_shutdown) & RCV_SHUTDOWN)
		error = -EINVAL;
	if (error)
		return ERR_PTR(error);
	if (peer) {
		/* 2 asks for the peer even if it has gone since. */
		*peer_size = sock->ops->getname(sock, (struct sockaddr *)peer, 2);
		if (*peer_size < 0) {
			sock_release(sock);
			return ERR_PTR(-ECONNABORTED);
		}
	}
	/* This releases the socket if it fails. */
	return sock_alloc_file(sock, flags & SOCK_NONBLOCK ? O_NONBLOCK : 0, NULL);
}

/* Returns the new descriptor. @peer is optional. */
int kgmp_socket_accept(struct kgmp_fdtable *fds, struct kgmp_file *listener, int flags,
		       struct sockaddr_storage *peer, int *peer_size)
{
	struct socket *sock = kgmp_socket_of(listener);
	struct file *file;
	int fd;

	if (flags & ~(SOCK_NONBLOCK | SOCK_CLOEXEC))
		return -EINVAL;
	/* kernel_accept() makes a socket and an inode before it looks at the queue. */
	if (READ_ONCE(sock->sk->sk_state) == TCP_LISTEN &&
	    !(vfs_poll(listener->file, NULL) & EPOLLIN))
		return -EAGAIN;
	if (!kgmp_has_headroom(0))
		return -ENOMEM;

	/* The number comes first, so that at the limit the connection stays in the queue. */
	fd = kgmp_fd_reserve(fds, 0);
	if (fd < 0)
		return fd;
	file = accept_file(sock, flags, peer, peer_size);
	if (IS_ERR(file)) {
		kgmp_fd_unreserve(fds, fd);
		return PTR_ERR(file);
	}
	fd = kgmp_fd_install(fds, fd, file, listener);
	fput(file);
	return fd;
}

/* When a wait that starts now should give up, by SO_RCVTIMEO or SO_SNDTIMEO. */
ktime_t kgmp_socket_timeout(const struct kgmp_file *file, __poll_t events)
{
	const struct sock *sk = kgmp_socket_of(file)->sk;
	long ticks = events & EPOLLIN ? sock_rcvtimeo(sk, false) : sock_sndtimeo(sk, false);

	if (likely(ticks >= KTIME_SEC_MAX / 2 * HZ))
		return KTIME_MAX;
	return ktime_add_ns(ktime_get(), jiffies64_to_nsecs(ticks));
}
