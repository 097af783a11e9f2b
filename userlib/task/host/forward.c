// SPDX-License-Identifier: MIT
/*
 * kgmp_forward(). The trap does all the waiting, and moves the bytes itself between the kinds of
 * descriptor that the module can handle. For other kinds, the trap returns when both ends are
 * ready, and this file copies one piece of the data. It peeks at the piece, writes it, and only
 * then takes from the source what was written. Where it has to take more than was written, it puts
 * the rest back. Native builds share this file.
 */
#include <kgmp/task.h>
#include <kgmp/trap_io.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "forward.h"

/* A result of copying a piece: another forward has emptied the source, so wait again. */
#define TOO_LATE 1

struct copy {
	int to, from;
	int spare; /* while a piece is copied: a duplicate of @from, or failing that @from */
	off_t *to_offset; /* or NULL */
	size_t size; /* the most to move */
	size_t moved;
	char *buffer; /* of PIECE bytes at least */
};

/* A lock on a source, which a task holds from peeking at bytes until it has taken them. */
struct claim {
	struct claim *next;
	dev_t device;
	ino_t inode;
};

static struct claim *claims;
static struct kgmp_mutex claims_lock;
static struct kgmp_cond claim_dropped;

/*
 * The functions below give errors as a negative errno. Those that copy a piece give 0 at the
 * source's end, and otherwise a positive number.
 */
static bool is_claimed(const struct claim *wanted)
{
	const struct claim *held = claims;

	while (held && (held->inode != wanted->inode || held->device != wanted->device))
		held = held->next;
	return held;
}

static int claim_source(struct claim *claim, int fd)
{
	struct stat status;
	int err = 0;

	if (fstat(fd, &status))
		return -errno;
	*claim = (struct claim){ .device = status.st_dev, .inode = status.st_ino };
	kgmp_lock(&claims_lock);
	while (!err && is_claimed(claim))
		err = kgmp_cond_wait(&claim_dropped, &claims_lock);
	if (!err) {
		claim->next = claims;
		claims = claim;
	}
	kgmp_unlock(&claims_lock);
	return err;
}

static void drop_claim(const struct claim *claim)
{
	struct claim **link = &claims;

	kgmp_lock(&claims_lock);
	while (*link != claim)
		link = &(*link)->next;
	*link = claim->next;
	kgmp_unlock(&claims_lock);
	kgmp_cond_broadcast(&claim_dropped);
}

static long deliver(struct copy *copy, size_t size)
{
	const char *rest = copy->buffer + copy->moved;
	long count;

	size -= copy->moved;
	if (copy->to_offset)
		count = or_errno(pwrite(copy->to, rest, size, *copy->to_offset + (off_t)copy->moved)) ?:
				-EIO;
	else
		count = write_some(copy->to, rest, size);
	if (count > 0)
		copy->moved += count;
	return count;
}

/* Writes the whole piece, in spite of a cancel or a deadline, unless the destination fails. */
static long deliver_all(struct copy *copy, size_t size)
{
	int shielded = kgmp_shield(1);
	long count = 1;

	while (count > 0 && copy->moved < size) {
		count = deliver(copy, size);
		if (count == -EAGAIN)
			count = or_errno(poll(&(struct pollfd){ copy->to, POLLOUT, 0 }, 1, -1));
	}
	kgmp_shield(shielded);
	return count;
}

/*
 * Finishes a piece of @size bytes that were taken from the source, and whose write gave @result. If
 * there is no memory to put the unwritten bytes back, it writes them, so that none is lost.
 */
static long put_back_rest(struct copy *copy, size_t size, long result)
{
	if (copy->moved == size || !__kgmp_trap(KGMP_TRAP_UNREAD, copy->spare,
						copy->buffer + copy->moved, size - copy->moved))
		return result;
	return deliver_all(copy, size);
}

static long look(struct copy *copy, enum kgmp_source source, size_t size)
{
	if (source == KGMP_SOURCE_PIPE)
		return __kgmp_trap(KGMP_TRAP_PIPE_PEEK, copy->spare, copy->buffer, size);
	return or_errno(recv(copy->spare, copy->buffer, size, MSG_PEEK | MSG_DONTWAIT));
}

/* Takes @size bytes from the source. From a source of messages, it takes one whole message. */
static void take(struct copy *copy, enum kgmp_source source, size_t size)
{
	int shielded = kgmp_shield(1);
	long count;

	do {
		if (source == KGMP_SOURCE_PIPE)
			count = __kgmp_trap(KGMP_TRAP_PIPE_SKIP, copy->spare, size);
		else
			count = recv(copy->spare, copy->buffer, size, MSG_DONTWAIT);
	} while (count > 0 && (size -= count));
	kgmp_shield(shielded);
}

static long copy_stream(struct copy *copy, enum kgmp_source source)
{
	long count = look(copy, source, MIN(copy->size, PIECE));

	if (count == -EAGAIN)
		return TOO_LATE;
	if (count > 0)
		count = deliver(copy, count);
	if (count > 0)
		take(copy, source, count);
	return count;
}

static long copy_message(struct copy *copy)
{
	long size = or_errno(recv(copy->spare, NULL, 0, MSG_PEEK | MSG_TRUNC | MSG_DONTWAIT));
	long count;

	if (size < 0)
		return size == -EAGAIN ? TOO_LATE : size;
	if ((size_t)size > copy->size)
		return -EMSGSIZE;
	if (size > PIECE) {
		char *larger = realloc(copy->buffer, size);

		if (!larger)
			return -ENOMEM;
		copy->buffer = larger;
	}
	size = look(copy, KGMP_SOURCE_MESSAGES, size);
	count = size > 0 ? deliver(copy, size) : size;
	if (count < 0)
		return count;
	take(copy, KGMP_SOURCE_MESSAGES, size);
	return put_back_rest(copy, size, count);
}

static long copy_claimed(struct copy *copy, enum kgmp_source source)
{
	struct claim claim;
	long count = claim_source(&claim, copy->spare);

	if (count)
		return count;
	count = source == KGMP_SOURCE_MESSAGES ? copy_message(copy) : copy_stream(copy, source);
	drop_claim(&claim);
	return count;
}

/* This uses read() and not pread(), so that tasks that share the position get different bytes. */
static long copy_file(struct copy *copy)
{
	long size = or_errno(read(copy->spare, copy->buffer, MIN(copy->size, PIECE))), count;
	int shielded;

	if (size <= 0)
		return size;
	count = deliver(copy, size);
	if (copy->moved == (size_t)size)
		return count;
	shielded = kgmp_shield(1);
	lseek(copy->spare, (off_t)copy->moved - size, SEEK_CUR);
	kgmp_shield(shielded);
	return count;
}

/* lseek() succeeds on some files that have no position, so an empty pread() confirms it. */
static long copy_other(struct copy *copy)
{
	off_t position = lseek(copy->spare, 0, SEEK_CUR);
	long size;

	if (position >= 0 && !pread(copy->spare, copy->buffer, 0, position))
		return copy_file(copy);
	/* This read can wait, and closing @from must end it, so it avoids the duplicate. */
	size = or_errno(read(copy->from, copy->buffer, MIN(copy->size, PIECE)));
	return size > 0 ? put_back_rest(copy, size, deliver(copy, size)) : size;
}

/*
 * Uses a duplicate of the source if a descriptor is free, so that another task's close() cannot
 * come between the write and the taking of the bytes.
 */
static long copy_piece(struct copy *copy, enum kgmp_source source)
{
	long count;

	copy->buffer = copy->buffer ?: malloc(PIECE);
	if (!copy->buffer)
		return -ENOMEM;

	/* The duplicate must not get either end's number, which a close may just have freed. */
	copy->spare = (int)__kgmp_trap(KGMP_TRAP_DUP, copy->from, MAX(copy->from, copy->to) + 1);
	if (copy->spare < 0)
		copy->spare = copy->from;
	if (source == KGMP_SOURCE_OTHER)
		count = copy_other(copy);
	else
		count = source == KGMP_SOURCE_FILE ? copy_file(copy) : copy_claimed(copy, source);
	if (copy->spare != copy->from)
		close(copy->spare);
	return count;
}

static long move_piece(struct copy *copy, enum kgmp_source source)
{
	long count = -EXDEV;

	if (source == KGMP_SOURCE_FILE)
		count = __kgmp_trap(KGMP_TRAP_SENDFILE, copy->to, copy->from, copy->size, -1);
	if (count == -EXDEV)
		return copy_piece(copy, source);
	copy->moved = MAX(count, 0);
	return count;
}

int kgmp_forward(int to, int from, size_t limit, size_t *moved)
{
	struct copy copy = { .to = to, .from = from, .size = limit };
	int saved_errno = errno;
	long result, count;

	do {
		result = __kgmp_trap_value(&count, KGMP_TRAP_FORWARD, to, from, copy.size);
		copy.size -= count;
		if (result <= 0)
			break;
		copy.moved = 0;
		result = move_piece(&copy, (enum kgmp_source)result);
		copy.size -= copy.moved;
	} while (result > 0 && copy.size);
	free(copy.buffer);
	if (moved)
		*moved = limit - copy.size;
	errno = saved_errno;
	return (int)MIN(result, 0);
}

long __kgmp_forward_once(int to, int from, size_t limit, unsigned int flags, off_t *to_offset)
{
	struct copy copy = { .to = to, .from = from, .to_offset = to_offset, .size = limit };
	long result, count;

	do {
		result = __kgmp_trap_value(&count, KGMP_TRAP_SPLICE, to, from, limit, flags);
		if (result <= 0)
			break;
		result = move_piece(&copy, (enum kgmp_source)result);
		count = (long)copy.moved;
	} while (result > 0 && !count);
	free(copy.buffer);
	if (to_offset)
		*to_offset += count;
	return count ?: result;
}
