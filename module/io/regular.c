// SPDX-License-Identifier: GPL-2.0-only
/* Regular files: what the page cache can do at once is done without giving up the P. */
#include <linux/magic.h>
#include <linux/uio.h>

#include "io/regular.h"

static bool position_is_shared(const struct kgmp_file *file, loff_t offset)
{
	return offset == KGMP_AT_POSITION && file->file->f_mode & FMODE_ATOMIC_POS;
}

/* Does nothing for a call that brings its own @offset. */
int kgmp_position_lock(struct kgmp_file *file, loff_t offset, bool may_block)
{
	struct mutex *lock = &file->file->f_pos_lock;

	if (!position_is_shared(file, offset))
		return 0;
	if (may_block)
		return mutex_lock_killable(lock);
	return mutex_trylock(lock) ? 0 : KGMP_IO_BLOCKS;
}

void kgmp_position_unlock(struct kgmp_file *file, loff_t offset)
{
	if (position_is_shared(file, offset))
		mutex_unlock(&file->file->f_pos_lock);
}

/* Direct I/O waits for the device even with RWF_NOWAIT. */
static bool honours_nowait(const struct file *file)
{
	return file->f_mode & FMODE_NOWAIT && !(file->f_flags & O_DIRECT);
}

/* All or nothing, since callers take a short read for the end of the file. */
static ssize_t read_cached(struct file *file, struct iov_iter *iter, loff_t *position)
{
	struct kiocb call;
	ssize_t count;

	if (!honours_nowait(file))
		return KGMP_IO_BLOCKS;
	init_sync_kiocb(&call, file);
	call.ki_pos = *position;
	count = kiocb_set_rw_flags(&call, RWF_NOWAIT, READ) ?:
							      vfs_iocb_iter_read(file, &call, iter);
	*position = call.ki_pos;
	if (count == -EAGAIN || count == -EOPNOTSUPP)
		return KGMP_IO_BLOCKS;
	if (count > 0 && iov_iter_count(iter) && *position < i_size_read(file_inode(file)))
		return KGMP_IO_BLOCKS;
	return count;
}

/* It may stop short, which would let another writer's append into the middle of this one. */
static ssize_t write_cached(struct file *file, struct iov_iter *iter, loff_t *position)
{
	ssize_t count;

	if (!honours_nowait(file) || !(file->f_op->fop_flags & FOP_BUFFER_WASYNC) ||
	    file->f_flags & (O_APPEND | O_DSYNC))
		return KGMP_IO_BLOCKS;
	count = vfs_iter_write(file, iter, position, RWF_NOWAIT);
	return count == -EAGAIN || count == -EOPNOTSUPP ? KGMP_IO_BLOCKS : count;
}

/* Whether a write that may block will most likely only fill the page cache. */
bool kgmp_regular_buffers_writes(const struct kgmp_file *file)
{
	const struct inode *inode = file_inode(file->file);

	return !(file->file->f_flags & (O_DIRECT | O_DSYNC)) && !IS_SYNC(inode) &&
	       inode->i_sb->s_magic != FUSE_SUPER_MAGIC;
}

/* The kernel's own check of RLIMIT_FSIZE sees the M's limit, and not the owner's. */
static int apply_size_limit(const struct kgmp_file *file, struct iov_iter *iter, loff_t position)
{
	const struct inode *inode = file_inode(file->file);

	if (file->size_limit == RLIM_INFINITY || !S_ISREG(inode->i_mode) || !iov_iter_count(iter))
		return 0;
	if (file->file->f_flags & O_APPEND)
		position = i_size_read(inode);
	if (position >= file->size_limit)
		return -EFBIG;
	iov_iter_truncate(iter, file->size_limit - position);
	return 0;
}

static __always_inline ssize_t transfer_at(struct kgmp_file *file, struct iov_iter *iter,
					   loff_t *position, bool may_block)
{
	bool plain = may_block || file->kind == KGMP_FILE_MEMORY;
	int error;

	if (iov_iter_rw(iter) == READ)
		return plain ? vfs_iter_read(file->file, iter, position, 0) :
			       read_cached(file->file, iter, position);

	error = apply_size_limit(file, iter, *position);
	if (error)
		return error;
	return plain ? vfs_iter_write(file->file, iter, position, 0) :
		       write_cached(file->file, iter, position);
}

/* Reads or writes, by the direction of @iter. */
ssize_t kgmp_regular_transfer(struct kgmp_file *file, struct iov_iter *iter, loff_t offset,
			      bool may_block)
{
	fmode_t mode = file->file->f_mode, needed;
	loff_t position;
	ssize_t count;

	needed = iov_iter_rw(iter) == READ ? FMODE_READ : FMODE_WRITE;
	if (!(mode & needed))
		return -EBADF;
	if (offset != KGMP_AT_POSITION &&
	    !(mode & (needed == FMODE_READ ? FMODE_PREAD : FMODE_PWRITE)))
		return -ESPIPE;

	count = kgmp_position_lock(file, offset, may_block);
	if (count)
		return count;
	position = offset == KGMP_AT_POSITION ? file->file->f_pos : offset;
	count = transfer_at(file, iter, &position, may_block);
	if (count > 0 && offset == KGMP_AT_POSITION)
		file->file->f_pos = position;
	kgmp_position_unlock(file, offset);
	return count;
}

loff_t kgmp_regular_seek(struct kgmp_file *file, loff_t offset, unsigned int whence, bool may_block)
{
	loff_t position;

	if (whence > SEEK_MAX)
		return -EINVAL;
	position = kgmp_position_lock(file, KGMP_AT_POSITION, may_block);
	if (position)
		return position;
	position = vfs_llseek(file->file, offset, whence);
	kgmp_position_unlock(file, KGMP_AT_POSITION);
	return position;
}
