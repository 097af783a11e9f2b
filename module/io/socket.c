// SPDX-License-Identifier: GPL-2.0-only
/* Accepting connections. */
#include <linux/file.h>
#include <net/sock.h>
#include <net/tcp_states.h>

#include "io/headroom.h"
#include "io/socket.h"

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
