// SPDX-License-Identifier: GPL-2.0-only
/* fstat for files whose attributes are in memory. */
#include <linux/cred.h>
#include <linux/magic.h>

#include "io/stat.h"

static bool is_local(const struct kgmp_file *file)
{
	const struct super_block *sb = file_inode(file->file)->i_sb;

	if (file->kind == KGMP_FILE_REMOTE || sb->s_magic == FUSE_SUPER_MAGIC)
		return false;
	return file->kind != KGMP_FILE_CACHED || sb->s_bdev || sb->s_magic == OVERLAYFS_SUPER_MAGIC;
}

static struct statx_timestamp timestamp(struct timespec64 time)
{
	return (struct statx_timestamp){ .tv_sec = time.tv_sec, .tv_nsec = time.tv_nsec };
}

int kgmp_file_stat(const struct kgmp_file *file, struct statx *out)
{
	struct kstat stat __uninitialized;
	int err;

	if (!is_local(file))
		return -EREMOTE;
	err = vfs_getattr(&file->file->f_path, &stat, STATX_BASIC_STATS, AT_STATX_SYNC_AS_STAT);
	if (err)
		return err;
	out->stx_mask = stat.result_mask & STATX_BASIC_STATS;
	out->stx_blksize = stat.blksize;
	out->stx_nlink = stat.nlink;
	out->stx_uid = from_kuid_munged(current_user_ns(), stat.uid);
	out->stx_gid = from_kgid_munged(current_user_ns(), stat.gid);
	out->stx_mode = stat.mode;
	out->stx_ino = stat.ino;
	out->stx_size = stat.size;
	out->stx_blocks = stat.blocks;
	out->stx_atime = timestamp(stat.atime);
	out->stx_ctime = timestamp(stat.ctime);
	out->stx_mtime = timestamp(stat.mtime);
	out->stx_rdev_major = MAJOR(stat.rdev);
	out->stx_rdev_minor = MINOR(stat.rdev);
	out->stx_dev_major = MAJOR(stat.dev);
	out->stx_dev_minor = MINOR(stat.dev);
	return 0;
}
