// SPDX-License-Identifier: MIT
/* Messages with addresses and control messages, alone or in batches. */
#include <kgmp/task.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <time.h>

#include "io.h"

_Static_assert(sizeof(struct mmsghdr) == sizeof(struct kgmp_message), "the traps' layout");

struct batch {
	int fd;
	struct mmsghdr *messages;
	unsigned int count;
	unsigned int flags;
	unsigned int done; /* messages that have moved whole */
	size_t skip; /* how many bytes of the next message have moved */
	long about; /* the last trap's second result: KGMP_BATCH_* flags */
};

/* Moves one message by a host call, and gives the results that the trap would. */
static long move_by_host(struct batch *batch, bool sends)
{
	struct mmsghdr *message = &batch->messages[batch->done];
	const struct msghdr *header = &message->msg_hdr;
	long moved = host_wait_on(sends ? KGMP_HOST_SENDMSG : KGMP_HOST_RECVMSG, batch->fd, message,
				  batch->flags, batch->skip);

	if (moved < 0)
		return moved;
	batch->about = KGMP_BATCH_BOUNDED;
	if (sends && moved && message->msg_len < iovecs_size(header->msg_iov, header->msg_iovlen))
		batch->about |= KGMP_BATCH_UNFINISHED;
	return 1;
}

/* Moves at least one byte or one message, or gives a negative errno. */
static long advance(struct batch *batch, bool sends)
{
	long moved = __kgmp_trap_value(&batch->about,
				       sends ? KGMP_TRAP_SENDMMSG : KGMP_TRAP_RECVMMSG, batch->fd,
				       batch->messages, batch->count, batch->flags, batch->done,
				       batch->skip);

	if (moved == -EREMOTE)
		moved = move_by_host(batch, sends);
	if (moved < 0)
		return moved;
	batch->done += moved;
	batch->skip = batch->about & KGMP_BATCH_UNFINISHED ?
			      batch->messages[--batch->done].msg_len :
			      0;
	return 0;
}

/* A message that has moved in part counts. */
static int finish(const struct batch *batch, long err)
{
	return (int)finish_transfer(batch->done + !!batch->skip, err);
}

int sendmmsg(int fd, struct mmsghdr *messages, unsigned int count, unsigned int flags)
{
	struct batch batch = { .fd = fd,
			       .messages = messages,
			       .count = MIN(count, IOV_MAX),
			       .flags = flags };
	long err;

	do {
		err = advance(&batch, true);
		batch.flags &= ~MSG_FASTOPEN;
	} while (!err && batch.done < batch.count);
	return finish(&batch, err);
}

/* Stores the time that is left, and returns whether there is any. */
static bool has_time_left(struct timespec *timeout, int64_t until)
{
	int64_t left = until - kgmp_now();

	*timeout = left > 0 ? (struct timespec){ left / KGMP_SECOND, left % KGMP_SECOND } :
			      (struct timespec){};
	return left > 0;
}

static int64_t end_of(const struct timespec *timeout)
{
	int64_t now = kgmp_now();

	if (timeout->tv_sec >= (KGMP_FOREVER - now) / KGMP_SECOND)
		return KGMP_FOREVER;
	return now + timeout->tv_sec * KGMP_SECOND + timeout->tv_nsec;
}

/* As on Linux, the timeout is looked at only when a message has come. */
int recvmmsg(int fd, struct mmsghdr *messages, unsigned int count, unsigned int flags,
	     struct timespec *timeout)
{
	struct batch batch = { .fd = fd,
			       .messages = messages,
			       .count = count,
			       .flags = flags & ~MSG_WAITFORONE };
	int64_t until = 0;
	long err;

	if (timeout && (timeout->tv_sec < 0 || (unsigned long)timeout->tv_nsec >= KGMP_SECOND))
		return (int)posix_result(-EINVAL);
	if (timeout)
		until = end_of(timeout);
	if (timeout && !timeout->tv_sec && !timeout->tv_nsec)
		batch.count = MIN(count, 1);
	while (!(err = advance(&batch, false))) {
		if (batch.skip)
			continue;
		if ((timeout && !has_time_left(timeout, until)) || batch.done == batch.count)
			break;
		if (flags & MSG_WAITFORONE)
			batch.flags |= MSG_DONTWAIT;
		if (batch.flags & MSG_DONTWAIT && !(batch.about & KGMP_BATCH_BOUNDED))
			break;
	}
	return finish(&batch, err);
}

ssize_t sendmsg(int fd, const struct msghdr *header, int flags)
{
	struct mmsghdr message = { .msg_hdr = *header };

	/* Only a batch takes flags from its messages. */
	message.msg_hdr.msg_flags = 0;
	return sendmmsg(fd, &message, 1, flags) < 0 ? -1 : (ssize_t)message.msg_len;
}

ssize_t recvmsg(int fd, struct msghdr *header, int flags)
{
	struct mmsghdr message = { .msg_hdr = *header };

	if (recvmmsg(fd, &message, 1, flags, NULL) < 0)
		return -1;
	*header = message.msg_hdr;
	return message.msg_len;
}
