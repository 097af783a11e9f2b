// SPDX-License-Identifier: GPL-2.0-only
/*
 * The traps that move batches of messages, with their addresses and control messages.
 *
 * An M handles only the control messages that describe a packet. Those that name a descriptor or
 * a process, or that need a capability, act on the calling thread and are left to the host.
 */
#include <linux/in6.h>
#include <linux/slab.h>
#include <linux/udp.h>

#include "io/unread.h"
#include "trap/io_buffers.h"
#include "trap/io_call.h"

/* The most that one trap moves, which bounds its time on a P. */
#define BATCH_MESSAGES 64
#define BATCH_BYTES SZ_256K
/* The most room for control messages that a receive uses. */
#define CONTROL_MAX SZ_4K

/* Room for the control messages of most packets. */
struct small_control {
	struct cmsghdr headers[256 / sizeof(struct cmsghdr)];
};

/* The state of one message that is being sent or received. */
struct passage {
	struct kgmp_task *task;
	struct kgmp_file *file;
	unsigned int flags;
	u64 address; /* of its header in the arena */
	u64 skip;
	bool is_first; /* of the task's whole call */
	struct kgmp_message header;
	struct kgmp_buffers buffers;
};

static const struct kgmp_arena *arena_of(const struct passage *passage)
{
	return &kgmp_task_runtime(passage->task)->arena;
}

static bool is_on_stream(const struct passage *passage)
{
	return kgmp_socket_of(passage->file)->type == SOCK_STREAM;
}

#define store_field(passage, field, value)                                          \
	kgmp_arena_write(arena_of(passage),                                         \
			 (passage)->address + offsetof(struct kgmp_message, field), \
			 &(u32){ value }, sizeof(u32))

static int read_header(struct passage *passage, unsigned int direction)
{
	struct kgmp_message *header = &passage->header;

	if (kgmp_arena_read(arena_of(passage), header, passage->address, sizeof(*header)))
		return -EFAULT;
	if (!header->name || passage->skip)
		header->name_size = 0;
	if (passage->skip)
		header->control_size = 0;
	if (header->name_size > INT_MAX)
		return -EINVAL;
	header->name_size = min_t(u32, header->name_size, sizeof(struct sockaddr_storage));
	if (header->nr_iovecs > UIO_MAXIOV)
		return -EMSGSIZE;
	return kgmp_map_iovecs(passage->task, header->iovecs, header->nr_iovecs, passage->skip,
			       direction, &passage->buffers);
}

static bool describes_a_packet(const struct cmsghdr *control)
{
	int type = control->cmsg_type;

	switch (control->cmsg_level) {
	case SOL_IP:
		return type == IP_PKTINFO || type == IP_TTL || type == IP_TOS;
	case SOL_IPV6:
		return type == IPV6_PKTINFO || type == IPV6_HOPLIMIT || type == IPV6_TCLASS ||
		       type == IPV6_DONTFRAG;
	case SOL_UDP:
		return type == UDP_SEGMENT;
	case SOL_SOCKET:
		return type == SCM_TXTIME || type == SO_TIMESTAMPING_OLD;
	default:
		return false;
	}
}

static int read_control(struct passage *passage, struct small_control *room)
{
	struct msghdr *msg = &passage->buffers.msg;
	u32 size = passage->header.control_size;
	struct cmsghdr *control;

	if (kgmp_socket_is_unix(passage->file) || size > sizeof(*room))
		return kgmp_send_by_host(passage->file);
	if (kgmp_arena_read(arena_of(passage), room, passage->header.control, size))
		return -EFAULT;
	msg->msg_control = room;
	msg->msg_controllen = size;
	for (control = CMSG_FIRSTHDR(msg); control; control = CMSG_NXTHDR(msg, control)) {
		control->cmsg_len = (u32)control->cmsg_len;
		if (!CMSG_OK(msg, control) || !describes_a_packet(control))
			return kgmp_send_by_host(passage->file);
	}
	return 0;
}

static s64 send_one(struct passage *passage)
{
	const struct kgmp_message *header = &passage->header;
	struct msghdr *msg = &passage->buffers.msg;
	struct small_control control;
	s64 sent;

	sent = read_header(passage, ITER_SOURCE);
	if (!sent && header->control_size)
		sent = read_control(passage, &control);
	if (!sent && header->name_size) {
		msg->msg_name = kgmp_address_room(passage->task);
		msg->msg_namelen = header->name_size;
		sent = kgmp_arena_read(arena_of(passage), msg->msg_name, header->name,
				       header->name_size);
	}
	if (sent)
		return sent;
	sent = kgmp_send_buffers(passage->file, &passage->buffers,
				 passage->flags | (header->flags & MSG_EOR));
	if (sent > 0 && is_on_stream(passage) && (passage->buffers.cut || msg_data_left(msg)))
		passage->task->step.value = KGMP_BATCH_UNFINISHED;
	return sent;
}

/* For a receive that the host must make: first wait for a message here, which ties up no thread. */
static int receive_by_host(const struct passage *passage)
{
	struct kgmp_file *file = passage->file;

	if (!kgmp_receive_waits(file, passage->flags) ||
	    READ_ONCE(kgmp_socket_of(file)->sk->sk_state) == TCP_LISTEN ||
	    vfs_poll(file->file, NULL) & (EPOLLIN | EPOLLERR | EPOLLHUP))
		return -EREMOTE;
	return -EAGAIN;
}

/* Checked first, as a message cannot be put back with its address and its control messages. */
static int check_room(const struct passage *passage)
{
	const struct kgmp_message *header = &passage->header;
	const struct kgmp_arena *arena = arena_of(passage);

	if (header->name_size && !kgmp_arena_holds(arena, header->name, header->name_size))
		return -EFAULT;
	if (header->control_size && !kgmp_arena_holds(arena, header->control, header->control_size))
		return -EFAULT;
	return 0;
}

/* @control is zeroed, since the kernel leaves the padding in it alone. */
static s64 receive_into(struct passage *passage, void *control)
{
	const struct kgmp_message *header = &passage->header;
	struct msghdr *msg = &passage->buffers.msg;
	unsigned int flags = passage->flags;
	s64 received;

	/* The task waits for the rest of a stream's bytes, unless it only peeks at them. */
	if (!(flags & MSG_PEEK) || !is_on_stream(passage))
		flags &= ~MSG_WAITALL;
	msg->msg_name = kgmp_address_room(passage->task);
	msg->msg_control = header->control_size ? control : NULL;
	msg->msg_controllen = header->control_size;
	msg->msg_flags = flags & MSG_CMSG_CLOEXEC;
	if (passage->file->kind == KGMP_FILE_SOCKET)
		received = kgmp_socket_receive(passage->file, msg, flags);
	else
		received = kgmp_unread_take(passage->file, msg, flags);
	if (received < 0 || passage->skip)
		return received;

	if (header->name) {
		kgmp_arena_write(arena_of(passage), header->name, msg->msg_name,
				 min_t(u32, header->name_size, msg->msg_namelen));
		store_field(passage, name_size, msg->msg_namelen);
	}
	kgmp_arena_write(arena_of(passage), header->control, control,
			 header->control_size - msg->msg_controllen);
	store_field(passage, control_size, header->control_size - msg->msg_controllen);
	store_field(passage, flags, msg->msg_flags);
	return received;
}

static s64 receive_with_room(struct passage *passage)
{
	u32 size = passage->header.control_size;
	struct small_control small;
	s64 received;
	void *large;

	if (size <= sizeof(small))
		return receive_into(passage, memset(&small, 0, size));
	large = kzalloc(size, KGMP_GFP);
	received = large ? receive_into(passage, large) : -ENOMEM;
	kfree(large);
	return received;
}

/* A socket reports an error only once, so one that follows some messages is put back. */
static void keep_error(const struct passage *passage, int error)
{
	if (!passage->is_first && error != -EAGAIN && error != -EREMOTE && error != -ENOMEM &&
	    error > -ERESTARTSYS)
		WRITE_ONCE(kgmp_socket_of(passage->file)->sk->sk_err, -error);
}

static s64 receive_one(struct passage *passage)
{
	struct kgmp_message *header = &passage->header;
	struct kgmp_file *file = passage->file;
	s64 received = read_header(passage, ITER_DEST), room;

	header->control_size = header->control ? min_t(u32, header->control_size, CONTROL_MAX) : 0;
	received = received ?: check_room(passage);
	if (received)
		return received;
	if (kgmp_tls_of(file) || (kgmp_has_unread(file) && !(passage->flags & MSG_ERRQUEUE)))
		header->control_size = 0;
	else if (file->kind != KGMP_FILE_SOCKET)
		return -EREMOTE;
	else if ((header->control_size && kgmp_socket_is_unix(file)) ||
		 kgmp_would_truncate(file, &passage->buffers))
		return receive_by_host(passage);

	room = msg_data_left(&passage->buffers.msg);
	received = receive_with_room(passage);
	if (received < 0 && !kgmp_tls_of(file))
		keep_error(passage, received);
	if (received > 0 && is_on_stream(passage) &&
	    (passage->flags & (MSG_WAITALL | MSG_PEEK | MSG_OOB | MSG_ERRQUEUE)) == MSG_WAITALL &&
	    (passage->buffers.cut || received < room))
		passage->task->step.value = KGMP_BATCH_UNFINISHED;
	return received;
}

static s64 move_batch(struct kgmp_task *task, struct kgmp_file *file,
		      s64 (*move_one)(struct passage *passage))
{
	const u64 *args = task->step.args;
	u32 count = args[2], first = args[4], done;
	u64 skip = args[5], bytes = 0;

	for (done = 0; first + done < count && !task->step.value; done++, skip = 0) {
		struct passage passage = {
			.task = task,
			.file = file,
			.flags = args[3],
			.address = args[1] + (u64)(first + done) * sizeof(struct kgmp_message),
			.skip = skip,
			.is_first = !first && !done && !skip,
		};
		s64 moved = move_one(&passage);

		if (moved == -EREMOTE && done)
			task->step.value = KGMP_BATCH_BOUNDED;
		if (moved < 0)
			return done ?: moved;
		store_field(&passage, size, skip + moved);
		bytes += moved;
		if (done + 1 == BATCH_MESSAGES || bytes >= BATCH_BYTES)
			task->step.value |= KGMP_BATCH_BOUNDED;
	}
	return done;
}

static s64 attempt_recvmmsg(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	return sock_from_file(file->file) ? move_batch(task, file, receive_one) : -ENOTSOCK;
}

static s64 attempt_sendmmsg(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	return kgmp_socket_check(file) ?: move_batch(task, file, send_one);
}

KGMP_IO_TRAP(recvmmsg, .events = EPOLLIN, .reason = KGMP_WAIT_READ, .has_flags = true)
KGMP_IO_TRAP(sendmmsg, .events = EPOLLOUT, .reason = KGMP_WAIT_WRITE, .has_flags = true)
