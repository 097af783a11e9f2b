/* SPDX-License-Identifier: GPL-2.0-only */
/* Bytes that were taken from a file and put back. Its readers get them before any others. */
#ifndef _KGMP_IO_UNREAD_H
#define _KGMP_IO_UNREAD_H

#include <linux/mutex.h>
#include <linux/socket.h>

#include "io/file.h"

struct kgmp_budget;

/* One for all the descriptors that dup has made of a file. */
struct kgmp_unread {
	refcount_t refs;
	size_t size; /* written under @lock */
	struct mutex lock; /* guards @pieces */
	struct list_head pieces;
};

/* The bytes of one call that put them back. */
struct kgmp_piece {
	struct list_head link;
	struct kgmp_budget *budget;
	size_t size;
	size_t taken;
	char bytes[];
};

struct kgmp_piece *kgmp_piece_alloc(struct kgmp_budget *budget, size_t size);
void kgmp_piece_free(struct kgmp_piece *piece);

struct kgmp_unread *kgmp_unread_get(struct kgmp_unread *shared);
void kgmp_unread_put(struct kgmp_unread *unread);
int kgmp_unread_push(struct kgmp_file *file, struct kgmp_piece *piece);
ssize_t kgmp_unread_take(struct kgmp_file *file, struct msghdr *msg, unsigned int flags);

static inline bool kgmp_has_unread(const struct kgmp_file *file)
{
	return file->unread && READ_ONCE(file->unread->size);
}

#endif
