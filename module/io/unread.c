// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bytes that were put back. A message leaves its socket whole, and a terminal's input cannot be
 * seen without being taken. So a forward that is cut short leaves the undelivered rest here.
 */
#include <kgmp/trap_io.h>
#include <linux/net.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "io/unread.h"
#include "sched/group.h"

static size_t footprint(size_t size)
{
	return kmalloc_size_roundup(struct_size_t(struct kgmp_piece, bytes, size));
}

/* Refusing would lose the bytes, so one piece may take the group past its limit. May sleep. */
struct kgmp_piece *kgmp_piece_alloc(struct kgmp_budget *budget, size_t size)
{
	struct kgmp_piece *piece;

	if (kgmp_budget_obtain(budget, KGMP_MEMORY_DESCRIPTORS, 0))
		return NULL;
	piece = kvmalloc(struct_size(piece, bytes, size), KGMP_GFP);
	if (!piece)
		return NULL;
	*piece = (struct kgmp_piece){ .budget = budget, .size = size };
	kgmp_budget_force(budget, KGMP_MEMORY_DESCRIPTORS, footprint(size));
	return piece;
}

void kgmp_piece_free(struct kgmp_piece *piece)
{
	kgmp_budget_uncharge(piece->budget, KGMP_MEMORY_DESCRIPTORS, footprint(piece->size));
	kvfree(piece);
}

/* A reference to @shared, or to a new one if that is NULL. */
struct kgmp_unread *kgmp_unread_get(struct kgmp_unread *shared)
{
	struct kgmp_unread *new;

	if (shared) {
		refcount_inc(&shared->refs);
		return shared;
	}
	new = kzalloc(sizeof(*new), KGMP_GFP);
	if (new) {
		refcount_set(&new->refs, 1);
		mutex_init(&new->lock);
		INIT_LIST_HEAD(&new->pieces);
	}
	return new;
}

void kgmp_unread_put(struct kgmp_unread *unread)
{
	struct kgmp_piece *piece, *next;

	if (!unread || !refcount_dec_and_test(&unread->refs))
		return;
	list_for_each_entry_safe(piece, next, &unread->pieces, link) {
		kgmp_piece_free(piece);
		cond_resched();
	}
	kfree(unread);
}

/* Takes over @piece unless it fails. */
int kgmp_unread_push(struct kgmp_file *file, struct kgmp_piece *piece)
{
	struct kgmp_unread *unread = file->unread;

	scoped_guard(mutex, &unread->lock) {
		if (piece->size > KGMP_UNREAD_MAX - unread->size)
			return -ENOBUFS;
		list_add(&piece->link, &unread->pieces);
		WRITE_ONCE(unread->size, unread->size + piece->size);
	}
	/* The file's own queue reaches the waiters on all of its descriptors. */
	if (file->hooks[0].queue)
		wake_up_poll(file->hooks[0].queue, EPOLLIN | EPOLLRDNORM);
	return 0;
}

/* Reads from the first piece, which on a socket is a message. -EAGAIN if there is none. */
ssize_t kgmp_unread_take(struct kgmp_file *file, struct msghdr *msg, unsigned int flags)
{
	struct kgmp_unread *unread = file->unread;
	bool is_message = sock_from_file(file->file);
	struct kgmp_piece *piece;
	size_t left, copied, taken;

	guard(mutex)(&unread->lock);
	piece = list_first_entry_or_null(&unread->pieces, struct kgmp_piece, link);
	if (!piece)
		return -EAGAIN;
	left = piece->size - piece->taken;
	copied = copy_to_iter(piece->bytes + piece->taken, left, &msg->msg_iter);
	if (is_message && copied < left)
		msg->msg_flags |= MSG_TRUNC;

	taken = flags & MSG_PEEK ? 0 : is_message ? left : copied;
	piece->taken += taken;
	WRITE_ONCE(unread->size, unread->size - taken);
	if (taken == left) {
		list_del(&piece->link);
		kgmp_piece_free(piece);
	}
	return flags & MSG_TRUNC ? left : copied;
}
