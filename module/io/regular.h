/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Calls on regular files. Without @may_block, a call that would have to wait for
 * storage does nothing and gives KGMP_IO_BLOCKS.
 */
#ifndef _KGMP_IO_REGULAR_H
#define _KGMP_IO_REGULAR_H

#include "io/file.h"

/* As an offset: use the file's own position, and move it. */
#define KGMP_AT_POSITION (-1LL)

int kgmp_position_lock(struct kgmp_file *file, loff_t offset, bool may_block);
void kgmp_position_unlock(struct kgmp_file *file, loff_t offset);

bool kgmp_regular_buffers_writes(const struct kgmp_file *file);
ssize_t kgmp_regular_transfer(struct kgmp_file *file, struct iov_iter *iter, loff_t offset,
			      bool may_block);
loff_t kgmp_regular_seek(struct kgmp_file *file, loff_t offset, unsigned int whence,
			 bool may_block);

/* sendfile.c */
ssize_t kgmp_sendfile(struct kgmp_file *to, struct kgmp_file *from, size_t size, loff_t offset,
		      bool may_block);

#endif
