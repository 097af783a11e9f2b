// SPDX-License-Identifier: MIT
/*
 * Calls with several buffers, and with control messages. Tasks can change the arena at any moment,
 * so all that holds a pointer or one of the host's descriptors is a copy.
 */
#include <kgmp/trap_io.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "hostcall.h"

/* The kernel's limit for one message. */
#define MAX_PASSED 253
/* The kernel's default for net.core.optmem_max, past which it refuses a send. */
#define MAX_CONTROL (128 << 10)

#ifndef SCM_PIDFD
#define SCM_PIDFD 4
#endif

struct borrowed {
	int count;
	int fds[MAX_PASSED];
};

static bool holds(const struct hostcall *call, uint64_t address, uint64_t size)
{
	return !size || arena_holds(&call->rt->arena, address, size);
}

/* Leaves out the first @skip bytes. The caller frees the copy, even after a failure. */
static long copy_iovecs(const struct hostcall *call, uint64_t address, uint64_t count,
			uint64_t skip, struct msghdr *msg)
{
	if (count > IOV_MAX)
		return -EINVAL;
	if (!holds(call, address, count * sizeof(struct iovec)))
		return -EFAULT;
	msg->msg_iov = calloc(count ?: 1, sizeof(struct iovec));
	if (!msg->msg_iov)
		return -ENOMEM;
	msg->msg_iovlen = count;
	for (size_t i = 0; i < count; i++) {
		struct iovec *part = &msg->msg_iov[i];
		size_t skipped;

		memcpy(part, (char *)address + i * sizeof(*part), sizeof(*part));
		if (part->iov_len > SSIZE_MAX)
			return -EINVAL;
		if (!holds(call, (uintptr_t)part->iov_base, part->iov_len))
			return -EFAULT;
		skipped = MIN(skip, part->iov_len);
		*part = (struct iovec){ (char *)part->iov_base + skipped, part->iov_len - skipped };
		skip -= skipped;
	}
	return 0;
}

static long transfer(const struct hostcall *call, uint64_t skip,
		     ssize_t (*move)(int fd, const struct iovec *parts, int count))
{
	struct msghdr msg = {};
	long result = copy_iovecs(call, call->args[1], call->args[2], skip, &msg);

	if (!result)
		result = or_errno(move((int)call->args[0], msg.msg_iov, (int)msg.msg_iovlen));
	free(msg.msg_iov);
	return result;
}

long serve_readv(const struct hostcall *call)
{
	return transfer(call, 0, readv);
}

long serve_writev(const struct hostcall *call)
{
	return transfer(call, call->args[3], writev);
}

/* Its control messages are zeroed. The caller frees those and the iovecs, even after a failure. */
static long make_header(const struct hostcall *call, const struct kgmp_message *from,
			struct msghdr *msg)
{
	uint64_t skip = call->args[3];

	if (from->nr_iovecs > IOV_MAX)
		return -EMSGSIZE;
	if (from->name && !skip) {
		if (from->name_size > INT_MAX)
			return -EINVAL;
		msg->msg_name = (void *)from->name;
		msg->msg_namelen = MIN(from->name_size, sizeof(struct sockaddr_storage));
		if (!holds(call, from->name, msg->msg_namelen))
			return -EFAULT;
	}
	if (from->control_size && !skip) {
		msg->msg_controllen = MIN(from->control_size, MAX_CONTROL);
		if (!holds(call, from->control, msg->msg_controllen))
			return -EFAULT;
		msg->msg_control = calloc(1, msg->msg_controllen);
		if (!msg->msg_control)
			return -ENOMEM;
	}
	return copy_iovecs(call, from->iovecs, from->nr_iovecs, skip, msg);
}

static long finish(const struct hostcall *call, struct msghdr *msg, long moved)
{
	struct kgmp_message *message = hostcall_pointer(call, 1);

	if (moved >= 0)
		message->size = (uint32_t)(call->args[3] + moved);
	free(msg->msg_control);
	free(msg->msg_iov);
	return moved;
}

static bool has_type(const struct cmsghdr *control, int type)
{
	return control->cmsg_level == SOL_SOCKET && control->cmsg_type == type;
}

static int *fds_in(struct cmsghdr *control, size_t *count)
{
	*count = (control->cmsg_len - CMSG_LEN(0)) / sizeof(int);
	return (void *)CMSG_DATA(control);
}

static long borrow_rights(const struct hostcall *call, struct cmsghdr *control,
			  struct borrowed *borrowed)
{
	size_t count;
	int *fds = fds_in(control, &count);

	if (borrowed->count + count > MAX_PASSED)
		return -EINVAL;
	for (size_t i = 0; i < count; i++) {
		long fd = hostcall_borrow_fd(call->rt, fds[i]);

		if (fd < 0)
			return fd;
		fds[i] = (int)fd;
		borrowed->fds[borrowed->count++] = (int)fd;
	}
	return 0;
}

/*
 * Walks the messages just as the kernel will, so that it meets none of the task's numbers.
 * CMSG_NXTHDR() would stop at a length whose padding holds garbage.
 */
static long translate_for_sending(const struct hostcall *call, struct msghdr *msg,
				  struct borrowed *borrowed)
{
	long err = 0;

	for (size_t at = 0; !err && at + sizeof(struct cmsghdr) <= msg->msg_controllen;) {
		struct cmsghdr *control = msg->msg_control + at;

		control->cmsg_len = (uint32_t)control->cmsg_len;
		if (control->cmsg_len < CMSG_LEN(0) || control->cmsg_len > msg->msg_controllen - at)
			return -EINVAL;
		if (has_type(control, SCM_RIGHTS))
			err = borrow_rights(call, control, borrowed);
		at += CMSG_ALIGN(control->cmsg_len);
	}
	return err;
}

long serve_sendmsg(const struct hostcall *call)
{
	struct kgmp_message message = *(struct kgmp_message *)hostcall_pointer(call, 1);
	int flags = (int)call->args[2] | (int)(message.flags & MSG_EOR) | MSG_NOSIGNAL;
	struct borrowed borrowed = {};
	struct msghdr msg = {};
	long result = message.control_size > MAX_CONTROL ? -ENOBUFS :
							   make_header(call, &message, &msg);

	if (!result && msg.msg_control) {
		memcpy(msg.msg_control, (void *)message.control, msg.msg_controllen);
		result = translate_for_sending(call, &msg, &borrowed);
	}
	if (!result)
		result = or_errno(sendmsg((int)call->args[0], &msg, flags));
	while (borrowed.count)
		close(borrowed.fds[--borrowed.count]);
	return finish(call, &msg, result);
}

/* Whether an unconnected unix socket's receiver has room shows in no poll. */
bool sendmsg_may_wait(const struct hostcall *call)
{
	return !(call->args[2] & MSG_DONTWAIT);
}

/* Like the kernel, it drops all from the first that cannot be had. Returns whether it kept all. */
static bool move_rights(const struct hostcall *call, struct cmsghdr *control)
{
	size_t count, kept = 0;
	int *fds = fds_in(control, &count);

	for (size_t i = 0; i < count; i++) {
		if (kept < i) {
			close(fds[i]);
			continue;
		}
		fds[i] = (int)hostcall_move_fd(call->rt, fds[i]);
		kept += fds[i] >= 0;
	}
	control->cmsg_len = CMSG_LEN(kept * sizeof(int));
	return kept == count;
}

/* The kernel too reports a failure in place of this descriptor. */
static void move_pidfd(const struct hostcall *call, struct cmsghdr *control)
{
	size_t count;
	int *fd = fds_in(control, &count);

	if (count && *fd >= 0)
		*fd = (int)hostcall_move_fd(call->rt, *fd);
}

/* Returns how many bytes it has stored at @to, which are no more than @msg has. */
static size_t translate_received(const struct hostcall *call, struct msghdr *msg, char *to)
{
	size_t stored = 0;

	for (size_t at = 0; at + sizeof(struct cmsghdr) <= msg->msg_controllen;) {
		struct cmsghdr *control = msg->msg_control + at;

		at += CMSG_ALIGN(control->cmsg_len);
		if (has_type(control, SCM_PIDFD))
			move_pidfd(call, control);
		if (has_type(control, SCM_RIGHTS) && !move_rights(call, control)) {
			msg->msg_flags |= MSG_CTRUNC;
			if (control->cmsg_len == CMSG_LEN(0))
				continue;
		}
		memcpy(to + stored, control, control->cmsg_len);
		stored += CMSG_ALIGN(control->cmsg_len);
	}
	return MIN(stored, msg->msg_controllen);
}

long serve_recvmsg(const struct hostcall *call)
{
	struct kgmp_message *theirs = hostcall_pointer(call, 1), message = *theirs;
	int flags = (int)call->args[2];
	struct msghdr msg = {};
	long result;

	if (!message.control)
		message.control_size = 0;
	result = make_header(call, &message, &msg);
	if (!result)
		result = or_errno(recvmsg((int)call->args[0], &msg, flags | MSG_CMSG_CLOEXEC));
	if (result >= 0 && !call->args[3]) {
		theirs->control_size = (uint32_t)translate_received(call, &msg,
								    (char *)message.control);
		theirs->flags = msg.msg_flags & (flags | ~MSG_CMSG_CLOEXEC);
		if (message.name)
			theirs->name_size = msg.msg_namelen;
	}
	return finish(call, &msg, result);
}
