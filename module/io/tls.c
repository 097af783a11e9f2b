// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's TLS gives -EIO to a receive that meets a record other than data, and keeps the
 * record. It is then peeked at here. One that means nothing to a task is dropped. One that ends
 * the stream stays for good, so that each later read and poll finds it too.
 */
#include <kgmp/tls_abi.h>
#include <linux/file.h>
#include <linux/sizes.h>
#include <net/tcp.h>
#include <net/tls_prot.h>
#include <uapi/linux/tls.h>

#include "io/socket.h"
#include "io/tls.h"
#include "sched/group.h"

#define RECEIVE_FLAGS (MSG_CMSG_CLOEXEC | MSG_DONTWAIT | MSG_NOSIGNAL | MSG_PEEK | MSG_WAITALL)
/* The records that one call drops, which bounds its time on a P. */
#define DROP_MAX 16
/* From look_at_record(): try the receive again. */
#define GO_ON 1

#define HELLO_REQUEST 0
#define KEY_UPDATE 24
#define KEY_UPDATE_SIZE 5

/* One for a socket, shared by the descriptors that were copied from the one that was attached. */
struct kgmp_tls {
	refcount_t refs;
	enum kgmp_tls_progress mode;
	struct mutex lock; /* for dropping a record, sending close_notify, and closing */
	int error; /* the kernel reports some only once, and then an end of file */
	bool stopped_reading;
};

union record_type {
	struct cmsghdr header;
	u8 space[CMSG_SPACE(1)];
};

int kgmp_tls_attach(struct kgmp_file *file, u32 mode)
{
	const struct sock *sk;
	struct kgmp_tls *tls;

	if (file->kind != KGMP_FILE_SOCKET)
		return -ENOTSOCK;
	sk = kgmp_socket_of(file)->sk;
	if (mode == KGMP_TLS_KERNEL_1_2 || mode == KGMP_TLS_KERNEL_1_3) {
		if (!sk_is_tcp(sk) || !READ_ONCE(inet_csk(sk)->icsk_ulp_ops))
			return -EINVAL;
	} else if (mode != KGMP_TLS_RELAYED || !sk_is_stream_unix(sk)) {
		return -EINVAL;
	}

	tls = kzalloc(sizeof(*tls), KGMP_GFP);
	if (!tls)
		return -ENOMEM;
	refcount_set(&tls->refs, 1);
	tls->mode = mode;
	mutex_init(&tls->lock);
	if (!cmpxchg(&file->tls, NULL, tls))
		return 0;
	kfree(tls);
	return -EALREADY;
}

void kgmp_tls_inherit(struct kgmp_file *new, const struct kgmp_file *origin)
{
	if (origin->file != new->file)
		return;
	new->tls = kgmp_tls_of(origin);
	if (new->tls)
		refcount_inc(&new->tls->refs);
}

/* *@type stays 0 if there is no record. */
static int receive_record(struct socket *sock, struct msghdr *msg, unsigned int flags, u8 *type)
{
	union record_type control = {};
	int count;

	msg->msg_control = &control;
	msg->msg_controllen = sizeof(control);
	count = sock_recvmsg(sock, msg, flags | MSG_DONTWAIT);
	msg->msg_control = NULL;
	*type = control.header.cmsg_level == SOL_TLS ? *(u8 *)CMSG_DATA(&control.header) : 0;
	return count;
}

static int drop_record(struct socket *sock)
{
	struct msghdr msg = {};
	u8 type;

	iov_iter_discard(&msg.msg_iter, ITER_DEST, SZ_16K);
	return min(receive_record(sock, &msg, 0, &type), 0) ?: GO_ON;
}

/* These two give GO_ON for a record to drop, 0 for the end of the stream, or an error. */
static int judge_alert(const u8 *alert, int size)
{
	if (size != 2)
		return -EBADMSG;
	if (alert[1] == TLS_ALERT_DESC_CLOSE_NOTIFY)
		return 0;
	return alert[0] == TLS_ALERT_LEVEL_WARNING ? GO_ON : -ECONNABORTED;
}

/* Tickets go unused. A KeyUpdate that shares its record is missed, and the next record fails. */
static int judge_handshake(const struct kgmp_tls *tls, const u8 *message, int size)
{
	if (tls->mode == KGMP_TLS_KERNEL_1_2)
		return message[0] == HELLO_REQUEST ? GO_ON : -EPROTO;
	return message[0] == KEY_UPDATE && size == KEY_UPDATE_SIZE ? -EKEYEXPIRED : GO_ON;
}

/* No other receive takes a record that is not data, so what is dropped is what was peeked at. */
static int look_at_record(struct kgmp_tls *tls, struct socket *sock)
{
	u8 start[KEY_UPDATE_SIZE + 1] = {}, type;
	struct kvec vec = { start, sizeof(start) };
	struct msghdr msg = {};
	int size, verdict;

	lockdep_assert_held(&tls->lock);
	iov_iter_kvec(&msg.msg_iter, ITER_DEST, &vec, 1, sizeof(start));
	size = receive_record(sock, &msg, MSG_PEEK, &type);
	if (size < 0)
		return size;
	switch (type) {
	case 0:
		return READ_ONCE(tls->stopped_reading) ? 0 : -ECONNRESET;
	case TLS_RECORD_TYPE_DATA:
		return GO_ON;
	case TLS_RECORD_TYPE_ALERT:
		verdict = judge_alert(start, size);
		break;
	case TLS_RECORD_TYPE_HANDSHAKE:
		verdict = size ? judge_handshake(tls, start, size) : -EBADMSG;
		break;
	default:
		return -EBADMSG;
	}
	return verdict == GO_ON ? drop_record(sock) : verdict;
}

static int receive_data(struct kgmp_tls *tls, struct socket *sock, struct msghdr *msg,
			unsigned int flags)
{
	for (int dropped = 0; dropped < DROP_MAX; dropped++) {
		int result = sock_recvmsg(sock, msg, flags);

		/* An empty record can give 0 too. */
		if (result && result != -EIO)
			return result;
		scoped_guard(mutex, &tls->lock)
			result = look_at_record(tls, sock);
		if (result != GO_ON)
			return result;
	}
	/* The wake-up ends the caller's wait at once, after other tasks have had a turn. */
	sock->sk->sk_state_change(sock->sk);
	return -EAGAIN;
}

static int receive_from_kernel(struct kgmp_tls *tls, struct socket *sock, struct msghdr *msg,
			       unsigned int flags)
{
	int result = READ_ONCE(tls->error) ?: receive_data(tls, sock, msg, flags);

	/* -EINVAL and -EMSGSIZE mean that a record's header is bad. */
	if (result == -EINVAL || result == -EMSGSIZE || result == -EBADMSG) {
		result = -EBADMSG;
		WRITE_ONCE(tls->error, result);
	}
	return result;
}

static int receive_from_relay(struct kgmp_tls *tls, struct socket *sock, struct msghdr *msg,
			      unsigned int flags)
{
	int result = sock_recvmsg(sock, msg, flags);
	union {
		struct sockaddr_storage any;
		struct kgmp_tls_ending ending;
	} name;

	if (result && result != -ECONNRESET)
		return result;
	if (kernel_getpeername(sock, (struct sockaddr *)&name.any) == sizeof(name.ending) &&
	    name.ending.error <= EHWPOISON)
		return -(int)name.ending.error;
	return READ_ONCE(tls->stopped_reading) ? 0 : -ECONNRESET;
}

int kgmp_tls_receive(struct kgmp_file *file, struct msghdr *msg, unsigned int flags)
{
	size_t control_room = msg->msg_controllen;
	struct kgmp_tls *tls = kgmp_tls_of(file);
	struct socket *sock = kgmp_socket_of(file);
	int result;

	if (flags & ~RECEIVE_FLAGS)
		return -EOPNOTSUPP;
	if (!msg_data_left(msg))
		return 0;
	flags = (flags & MSG_PEEK) | MSG_DONTWAIT;
	/* With room for a record's type, the caller would be given records of every type. */
	msg->msg_control = NULL;
	msg->msg_controllen = 0;
	if (tls->mode == KGMP_TLS_RELAYED)
		result = receive_from_relay(tls, sock, msg, flags);
	else
		result = receive_from_kernel(tls, sock, msg, flags);
	msg->msg_controllen = control_room;
	msg->msg_flags &= ~(MSG_CTRUNC | MSG_EOR);
	return result;
}

/*
 * A send can report success for a record that TCP had no room for, which a shutdown or a close
 * would drop. Sending close_notify pushes that record out first. Nothing is sent after it, so the
 * socket's limits can be lifted to make room.
 */
static void send_close_notify(struct kgmp_tls *tls, struct socket *sock)
{
	u8 alert[] = { TLS_ALERT_LEVEL_WARNING, TLS_ALERT_DESC_CLOSE_NOTIFY };
	union record_type control = { .header = { CMSG_LEN(1), SOL_TLS, TLS_SET_RECORD_TYPE } };
	struct msghdr msg = { .msg_control = &control,
			      .msg_controllen = sizeof(control),
			      .msg_flags = MSG_DONTWAIT | MSG_NOSIGNAL };
	struct kvec vec = { alert, sizeof(alert) };
	struct sock *sk = sock->sk;

	lockdep_assert_held(&tls->lock);
	if (tls->mode == KGMP_TLS_RELAYED || READ_ONCE(sk->sk_shutdown) & SEND_SHUTDOWN)
		return;
	lock_sock(sk);
	sk->sk_userlocks |= SOCK_SNDBUF_LOCK;
	WRITE_ONCE(sk->sk_sndbuf, max(sk->sk_sndbuf, min(sk->sk_wmem_queued, SZ_1G) + SZ_256K));
	WRITE_ONCE(tcp_sk(sk)->notsent_lowat, UINT_MAX);
	release_sock(sk);
	*(u8 *)CMSG_DATA(&control.header) = TLS_RECORD_TYPE_ALERT;
	kernel_sendmsg(sock, &msg, &vec, 1, sizeof(alert));
}

void kgmp_tls_shutdown(struct kgmp_file *file, int how)
{
	struct kgmp_tls *tls = kgmp_tls_of(file);

	if (how != SHUT_WR)
		WRITE_ONCE(tls->stopped_reading, true);
	if (how == SHUT_RD)
		return;
	guard(mutex)(&tls->lock);
	send_close_notify(tls, kgmp_socket_of(file));
}

/* TCP answers a close with unread bytes by a reset, which drops what it has yet to send. */
static void drop_tickets(struct kgmp_tls *tls, struct socket *sock)
{
	for (int i = 0; i < DROP_MAX && !skb_queue_empty_lockless(&sock->sk->sk_receive_queue); i++)
		if (look_at_record(tls, sock) != GO_ON)
			return;
}

static bool closes_by_reset(const struct sock *sk)
{
	return sock_flag(sk, SOCK_LINGER) && !READ_ONCE(sk->sk_lingertime);
}

/* The lock makes sure that of two copies that are closed at once, one sees itself as the last. */
void kgmp_tls_fput(struct kgmp_file *file)
{
	struct socket *sock = kgmp_socket_of(file);
	struct kgmp_tls *tls = file->tls;
	bool is_last;

	scoped_guard(mutex, &tls->lock) {
		is_last = file_count(file->file) == 1;
		if (!is_last) {
			__fput_sync(file->file);
		} else if (tls->mode != KGMP_TLS_RELAYED && !closes_by_reset(sock->sk)) {
			drop_tickets(tls, sock);
			send_close_notify(tls, sock);
		}
	}
	if (is_last)
		__fput_sync(file->file);
	if (refcount_dec_and_test(&tls->refs))
		kfree(tls);
}
