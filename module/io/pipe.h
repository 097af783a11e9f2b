/* SPDX-License-Identifier: GPL-2.0-only */
/* Pipes and FIFOs. */
#ifndef _KGMP_IO_PIPE_H
#define _KGMP_IO_PIPE_H

#include <linux/uio.h>

#include "io/file.h"

/*
 * Reads or writes a KGMP_FILE_PIPE, by the direction of @iter, or gives -EAGAIN.
 *
 * O_NONBLOCK would reach whoever shares the file, and RWF_NOWAIT is refused on a
 * FIFO. Both kinds honour the flag in a kiocb, though, so neither holds an M.
 */
static inline ssize_t kgmp_pipe_transfer(struct kgmp_file *file, struct iov_iter *iter)
{
	struct kiocb call;

	init_sync_kiocb(&call, file->file);
	call.ki_flags |= IOCB_NOWAIT;
	if (iov_iter_rw(iter) == READ)
		return vfs_iocb_iter_read(file->file, &call, iter);
	return vfs_iocb_iter_write(file->file, &call, iter);
}

#endif
