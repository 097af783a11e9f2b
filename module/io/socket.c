// SPDX-License-Identifier: GPL-2.0-only
/* Accepting connections, and making non-blocking calls act like the blocking ones of a task. */
#include <linux/file.h>
#include <net/af_unix.h>
#include <net/tcp.h>

#include "compat.h"
#include "io/headroom.h"
#include "io/socket.h"
#include "io/unread.h"

/* Call this before looking at the queue, or a last message could arrive between the two. */
bool kgmp_socket_has_ended(const struct kgmp_file *file)
{
	/* Pairs with the lock under which a unix socket's peer queues a message, and later ends. */
	return smp_load_acquire(&kgmp_socket_of(file)->sk->sk_shutdown) & RCV_SHUTDOWN;
}

/* Receives from any socket that is not a stream. */
int kgmp_socket_receive_message(struct kgmp_file *file, struct msghdr *msg, unsigned int flags)
{
	struct socket *sock = kgmp_socket_of(file);
	bool was_shut_down = kgmp_socket_has_ended(file);
	int received = -EAGAIN;

	if (unlikely(kgmp_has_unread(file)) && !(flags & MSG_ERRQUEUE))
		received = kgmp_unread_take(file, msg, flags);
	if (received == -EAGAIN)
		received = sock_recvmsg(sock, msg, flags | MSG_DONTWAIT);
	/* A datagram socket reports its shutdown only to a blocking receive. */
	if (received == -EAGAIN && was_shut_down && kgmp_receive_waits(file, flags))
		return 0;
	return received;
}

/*
 * 0 if SO_RCVLOWAT lets a stream's receive of @size bytes go ahead. Only TCP's poll honours the
 * mark, and a receive that times out must give what it has: those are left to the host.
 */
int kgmp_socket_check_low_water(struct kgmp_file *file, size_t size, unsigned int flags)
{
	struct sock *sk = kgmp_socket_of(file)->sk;

	if (!kgmp_receive_waits(file, flags))
		return 0;
	if (!sk_is_tcp(sk) || sock_rcvtimeo(sk, false) != MAX_SCHEDULE_TIMEOUT)
		return -EREMOTE;
	if (READ_ONCE(sk->sk_state) == TCP_LISTEN ||
	    READ_ONCE(tcp_sk(sk)->rcv_nxt) - READ_ONCE(tcp_sk(sk)->copied_seq) >= size)
		return 0;
	return vfs_poll(file->file, NULL) & (EPOLLIN | EPOLLERR | EPOLLHUP) ? 0 : -EAGAIN;
}

/* Whether @sk wants its sender's credentials. A socket that is not accepted yet may later. */
static bool asks_for_sender(const struct sock *sk)
{
	const struct socket *sock;

	guard(rcu)();
	sock = READ_ONCE(sk->sk_socket);
	return sock ? kgmp_asks_for_sender(sock, sk) : !sock_flag(sk, SOCK_DEAD);
}

/* Whether a send would name this kthread as the sender, where the peer must see the owner. */
bool kgmp_socket_reveals_sender(const struct kgmp_file *file)
{
	struct unix_sock *own;

	if (!kgmp_socket_is_unix(file) || !(current->flags & PF_KTHREAD))
		return false;
	own = unix_sk(kgmp_socket_of(file)->sk);
	guard(spinlock)(&own->lock);
	return own->peer && asks_for_sender(own->peer);
}

static struct file *accept_file(struct socket *listener, int flags, struct sockaddr_storage *peer,
				int *peer_size)
{
	struct socket *sock;
	int error;

	error = kernel_accept(listener, &sock, O_NONBLOCK);
	/* A unix listener reports its shutdown only to a blocking accept. */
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
