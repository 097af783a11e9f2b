// SPDX-License-Identifier: MIT
/* Reading and changing a file's attributes. */
#include <fcntl.h>
#include <kgmp/trap_io.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "call.h"

#define LINUX_STATX_BASIC 0x7ff

/* Linux's struct statx, which unlike struct stat is the same on every host. */
struct linux_statx {
	uint32_t mask, block_size;
	uint64_t attributes;
	uint32_t links, uid, gid;
	uint16_t mode;
	uint64_t inode, size, blocks, attributes_mask;
	struct linux_timestamp {
		int64_t seconds;
		uint32_t nanoseconds;
	} accessed, born, changed, modified;
	uint32_t rdev_major, rdev_minor, dev_major, dev_minor;
	uint64_t unused[14];
};

_Static_assert(sizeof(struct linux_statx) == 256, "the size of Linux's struct statx");

static struct timespec timespec_of(const struct linux_timestamp *time)
{
	return (struct timespec){ .tv_sec = time->seconds, .tv_nsec = time->nanoseconds };
}

static int finish_stat(long result, const struct linux_statx *x, struct stat *st)
{
	if (posix_result(result))
		return -1;
	*st = (struct stat){
		.st_dev = makedev(x->dev_major, x->dev_minor),
		.st_ino = x->inode,
		.st_nlink = x->links,
		.st_mode = x->mode,
		.st_uid = x->uid,
		.st_gid = x->gid,
		.st_rdev = makedev(x->rdev_major, x->rdev_minor),
		.st_size = (off_t)x->size,
		.st_blksize = x->block_size,
		.st_blocks = (blkcnt_t)x->blocks,
		.st_atim = timespec_of(&x->accessed),
		.st_mtim = timespec_of(&x->modified),
		.st_ctim = timespec_of(&x->changed),
	};
	return 0;
}

int fstatat(int dir, const char *path, struct stat *st, int flags)
{
	struct linux_statx x;

	flags |= AT_NO_AUTOMOUNT;
	return finish_stat(host_call(KGMP_HOST_STATX, dir, path, flags, LINUX_STATX_BASIC, &x), &x,
			   st);
}

int stat(const char *path, struct stat *st)
{
	return fstatat(AT_FDCWD, path, st, 0);
}

int lstat(const char *path, struct stat *st)
{
	return fstatat(AT_FDCWD, path, st, AT_SYMLINK_NOFOLLOW);
}

int fstat(int fd, struct stat *st)
{
	struct linux_statx x;
	long result = __kgmp_trap(KGMP_TRAP_FSTAT, fd, &x);

	/* A module that is older than the image lacks the trap. */
	if (result == -EREMOTE || result == -ENOSYS)
		return fstatat(fd < 0 ? -1 : fd, "", st, AT_EMPTY_PATH);
	return finish_stat(result, &x, st);
}

int faccessat(int dir, const char *path, int mode, int flags)
{
	return posix_call(KGMP_HOST_FACCESSAT2, dir, path, mode, flags);
}

int access(const char *path, int mode)
{
	return faccessat(AT_FDCWD, path, mode, 0);
}

int fchmodat(int dir, const char *path, mode_t mode, int flags)
{
	if (flags)
		return (int)posix_result(flags == AT_SYMLINK_NOFOLLOW ? -EOPNOTSUPP : -EINVAL);
	return posix_call(KGMP_HOST_FCHMODAT, dir, path, mode);
}

int chmod(const char *path, mode_t mode)
{
	return fchmodat(AT_FDCWD, path, mode, 0);
}

int fchmod(int fd, mode_t mode)
{
	return posix_call(KGMP_HOST_FCHMOD, fd, mode);
}

int utimensat(int dir, const char *path, const struct timespec times[2], int flags)
{
	return posix_call(KGMP_HOST_UTIMENSAT, dir, path, times, flags);
}

int futimens(int fd, const struct timespec times[2])
{
	return posix_call(KGMP_HOST_UTIMENSAT, fd < 0 ? -1 : fd, NULL, times, 0);
}
