// SPDX-License-Identifier: MIT
/* A file's owner, and the older calls for its times. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <utime.h>

#include "../host/call.h"

#define MICROSECONDS 1000000

int fchownat(int dir, const char *path, uid_t user, gid_t group, int flags)
{
	return posix_call(KGMP_HOST_FCHOWNAT, dir, path, user, group, flags);
}

int chown(const char *path, uid_t user, gid_t group)
{
	return fchownat(AT_FDCWD, path, user, group, 0);
}

int lchown(const char *path, uid_t user, gid_t group)
{
	return fchownat(AT_FDCWD, path, user, group, AT_SYMLINK_NOFOLLOW);
}

int fchown(int fd, uid_t user, gid_t group)
{
	return fd < 0 ? (int)posix_result(-EBADF) : fchownat(fd, "", user, group, AT_EMPTY_PATH);
}

int utimes(const char *path, const struct timeval times[2])
{
	struct timespec exact[2];

	for (int i = 0; times && i < 2; i++) {
		if (times[i].tv_usec < 0 || times[i].tv_usec >= MICROSECONDS)
			return (int)posix_result(-EINVAL);
		exact[i] = (struct timespec){ times[i].tv_sec, times[i].tv_usec * 1000 };
	}
	return utimensat(AT_FDCWD, path, times ? exact : NULL, 0);
}

int utime(const char *path, const struct utimbuf *times)
{
	if (!times)
		return utimes(path, NULL);
	return utimes(path, (struct timeval[]){ { times->actime, 0 }, { times->modtime, 0 } });
}
