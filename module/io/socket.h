/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Calls on a KGMP_FILE_SOCKET. None waits: each gives -EAGAIN instead.
 *
 * A message on a unix socket never has a control part here: passed descriptors would land in the
 * table that all kthreads share. Without one they are dropped, as read(2) drops them.
 */
#ifndef _KGMP_IO_SOCKET_H
#define _KGMP_IO_SOCKET_H

#include <net/sock.h>

#include "io/fdtable.h"
#include "io/tls.h"

/* Other flags are left to the host: some of them connect, wait, or pin their caller's pages. */
#define KGMP_RECEIVE_FLAGS                                                                    \
	(MSG_CMSG_CLOEXEC | MSG_DONTWAIT | MSG_ERRQUEUE | MSG_NOSIGNAL | MSG_OOB | MSG_PEEK | \
	 MSG_TRUNC)
#define KGMP_SEND_FLAGS \
	(MSG_CONFIRM | MSG_DONTROUTE | MSG_DONTWAIT | MSG_EOR | MSG_MORE | MSG_NOSIGNAL | MSG_OOB)

static inline struct socket *kgmp_socket_of(const struct kgmp_file *file)
{
	return file->file->private_data;
}

static inline bool kgmp_socket_is_unix(const struct kgmp_file *file)
{
	return kgmp_socket_of(file)->sk->sk_family == AF_UNIX;
}

/* Whether a receive waits. One for urgent data or for queued errors never does. */
static inline bool kgmp_receive_waits(const struct kgmp_file *file, unsigned int flags)
{
	return !(flags & (MSG_DONTWAIT | MSG_ERRQUEUE | MSG_OOB)) &&
	       !(READ_ONCE(file->file->f_flags) & O_NONBLOCK);
}

bool kgmp_socket_has_ended(const struct kgmp_file *file);
int kgmp_socket_receive_message(struct kgmp_file *file, struct msghdr *msg, unsigned int flags);
int kgmp_socket_check_low_water(struct kgmp_file *file, size_t size, unsigned int flags);
bool kgmp_socket_reveals_sender(const struct kgmp_file *file);

static inline int kgmp_socket_check(const struct kgmp_file *file)
{
	if (likely(file->kind == KGMP_FILE_SOCKET))
		return 0;
	return sock_from_file(file->file) ? -EREMOTE : -ENOTSOCK;
}

/*
 * Whether a read without flags is sure to wait: TCP said that the last one left nothing, and has
 * woken nobody since. A caller that does not wait must try the read, as data below SO_RCVLOWAT
 * wakes nobody.
 */
static __always_inline bool kgmp_socket_is_drained(const struct kgmp_file *file)
{
	return kgmp_file_seems_drained(file) && !(READ_ONCE(file->file->f_flags) & O_NONBLOCK);
}

static __always_inline int kgmp_socket_receive(struct kgmp_file *file, struct msghdr *msg,
					       unsigned int flags)
{
	unsigned long wakeups = kgmp_file_wakeups(file);
	struct socket *sock = kgmp_socket_of(file);
	int received;

	if (unlikely(kgmp_tls_of(file)))
		return kgmp_tls_receive(file, msg, flags & ~MSG_WAITALL);
	if (flags & ~KGMP_RECEIVE_FLAGS)
		return -EREMOTE;
	if (sock->type != SOCK_STREAM)
		return kgmp_socket_receive_message(file, msg, flags);
	if (unlikely(READ_ONCE(sock->sk->sk_rcvlowat) > 1)) {
		received = kgmp_socket_check_low_water(file, msg_data_left(msg), flags);
		return received ?: sock_recvmsg(sock, msg, flags | MSG_DONTWAIT);
	}
	msg->msg_get_inq = !kgmp_socket_is_unix(file);
	msg->msg_inq = -1;
	received = sock_recvmsg(sock, msg, flags | MSG_DONTWAIT);
	if (received > 0 && !flags && !msg->msg_inq && sk_is_tcp(sock->sk) &&
	    !READ_ONCE(sock->sk->sk_err) && !(READ_ONCE(sock->sk->sk_shutdown) & RCV_SHUTDOWN))
		WRITE_ONCE(file->drained_at, wakeups);
	return received;
}

static __always_inline int kgmp_socket_send(struct kgmp_file *file, struct msghdr *msg,
					    unsigned int flags)
{
	struct socket *sock = kgmp_socket_of(file);

	if (flags & ~KGMP_SEND_FLAGS)
		return -EREMOTE;
	/* The address is a path, which only the owner can look up. */
	if (msg->msg_namelen && kgmp_socket_is_unix(file))
		return -EREMOTE;

	/* The kernel's TLS would take one more record, and then fail the receives too. */
	if (unlikely(kgmp_tls_of(file)) && READ_ONCE(sock->sk->sk_shutdown) & SEND_SHUTDOWN)
		return -EPIPE;
	msg->msg_flags = flags | MSG_DONTWAIT | MSG_NOSIGNAL;
	return sock_sendmsg(sock, msg);
}

/* When a wait that starts now should give up, by SO_RCVTIMEO or SO_SNDTIMEO. */
static inline ktime_t kgmp_socket_timeout(const struct kgmp_file *file, __poll_t events)
{
	const struct sock *sk = kgmp_socket_of(file)->sk;
	long ticks = events & EPOLLIN ? sock_rcvtimeo(sk, false) : sock_sndtimeo(sk, false);

	if (likely(ticks >= KTIME_SEC_MAX / 2 * HZ))
		return KTIME_MAX;
	return ktime_add_ns(ktime_get(), jiffies64_to_nsecs(ticks));
}

int kgmp_socket_accept(struct kgmp_fdtable *fds, struct kgmp_file *listener, int flags,
		       struct sockaddr_storage *peer, int *peer_size);

#endif
