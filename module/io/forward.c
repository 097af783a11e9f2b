// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses the method for one round of forwarding. Every method looks at the source's bytes,
 * delivers what it can, and only then takes that many from the source. No byte is ever held in
 * between, so a forward can stop after any round.
 */
#include <linux/uio.h>
#include <net/sock.h>
#include <net/tcp_states.h>

#include "io/forward.h"
#include "io/headroom.h"
#include "io/socket.h"
#include "io/unread.h"

enum kgmp_source kgmp_source_of(const struct kgmp_file *file)
{
	const struct socket *sock = sock_from_file(file->file);

	if (sock)
		return sock->type == SOCK_STREAM ? KGMP_SOURCE_STREAM : KGMP_SOURCE_MESSAGES;
	if (kgmp_pipe_of(file))
		return KGMP_SOURCE_PIPE;
	return kgmp_file_is_regular(file) ? KGMP_SOURCE_FILE : KGMP_SOURCE_OTHER;
}

static bool is_stream(const struct kgmp_file *file)
{
	return file->kind == KGMP_FILE_SOCKET && kgmp_socket_of(file)->type == SOCK_STREAM;
}

static bool is_listener(const struct kgmp_file *file)
{
	return file->kind == KGMP_FILE_SOCKET &&
	       READ_ONCE(kgmp_socket_of(file)->sk->sk_state) == TCP_LISTEN;
}

/* Finds the errors that no wait would cure. */
static int check_ends(const struct kgmp_file *to, const struct kgmp_file *from)
{
	const struct socket *source = sock_from_file(from->file);

	if (!(from->file->f_mode & FMODE_READ) || !(to->file->f_mode & FMODE_WRITE))
		return -EBADF;
	if (is_listener(from) || is_listener(to))
		return -ENOTCONN;
	/* With SO_PEEK_OFF, a peek shows other bytes than a read would take. */
	return source && READ_ONCE(source->sk->sk_peek_off) >= 0 ? -EINVAL : 0;
}

static ssize_t peek_at_socket(struct kgmp_file *from)
{
	struct socket *sock = kgmp_socket_of(from);
	char byte;
	struct kvec vec = { &byte, 1 };
	struct msghdr msg = {};
	bool was_shut_down = !is_stream(from) && kgmp_socket_has_ended(from);
	int count = kernel_recvmsg(sock, &msg, &vec, 1, 1, MSG_PEEK | MSG_DONTWAIT);

	/* An empty message reads as the end too, but the task must take it from the queue. */
	if (!count && !is_stream(from))
		return !kgmp_socket_has_ended(from) ||
		       !skb_queue_empty_lockless(&sock->sk->sk_receive_queue);
	if (count == -EAGAIN && was_shut_down)
		return 0;
	return count == -EAGAIN ? KGMP_FORWARD_EMPTY : count;
}

static ssize_t peek_through_tls(struct kgmp_file *from)
{
	struct msghdr msg = {};
	int count;

	iov_iter_discard(&msg.msg_iter, ITER_DEST, 1);
	count = kgmp_tls_receive(from, &msg, MSG_PEEK);
	return count == -EAGAIN ? KGMP_FORWARD_EMPTY : count;
}

/* Positive if the source may have bytes, and otherwise the round's result. */
static ssize_t look_at_source(struct kgmp_file *from)
{
	struct file *file = from->file;
	__poll_t ready;

	if (kgmp_tls_of(from))
		return peek_through_tls(from);
	if (kgmp_has_unread(from))
		return 1;
	if (from->kind == KGMP_FILE_SOCKET)
		return peek_at_socket(from);
	if (!from->pollable)
		return 1;
	ready = vfs_poll(file, NULL);
	if (!(ready & (EPOLLIN | EPOLLERR | EPOLLHUP)))
		return KGMP_FORWARD_EMPTY;
	return from->kind != KGMP_FILE_PIPE || ready & EPOLLIN;
}

/*
 * The end of a source can be reported even while the destination is full. Only a read tells for
 * sure, so the task makes one.
 */
static bool may_be_at_end(const struct kgmp_file *from)
{
	if (!kgmp_file_is_regular(from))
		return !from->pollable && !kgmp_has_unread(from);
	return READ_ONCE(from->file->f_pos) >= i_size_read(file_inode(from->file));
}

/* A unix socket needs headroom, since its charge to the cgroup kills rather than fails. */
static bool takes_pages(const struct kgmp_file *to)
{
	return is_stream(to) && (!kgmp_socket_is_unix(to) ||
				 (kgmp_has_headroom(0) && !kgmp_socket_reveals_sender(to)));
}

ssize_t kgmp_forward_round(const struct kgmp_round *round)
{
	struct kgmp_file *to = round->to, *from = round->from;
	ssize_t result;

	/* For a socket, the look is also where the LSM checks the receive. */
	result = check_ends(to, from) ?: look_at_source(from);
	if (result <= 0)
		return result;
	if (to->pollable && kgmp_file_is_full(to) && !may_be_at_end(from))
		return KGMP_FORWARD_FULL;
	if (!takes_pages(to))
		return KGMP_FORWARD_COPY;
	if (is_stream(from))
		return kgmp_forward_socket(round);
	return kgmp_pipe_of(from) ? kgmp_forward_pipe(round) : KGMP_FORWARD_COPY;
}
