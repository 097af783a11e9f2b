// SPDX-License-Identifier: MIT
/* Which file system a call is on, found without asking that file system, which may have stalled. */
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "hostcall.h"

static dev_t disk_of_fd(int fd)
{
	struct statx attributes;

	if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, 0, &attributes))
		return 0;
	return makedev(attributes.stx_dev_major, attributes.stx_dev_minor);
}

/* That of the longest start of the path that the kernel has in its cache. */
static dev_t disk_of_path(const struct arena *arena, int dir, uint64_t address)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_CACHED };
	const char *fallback = ".";
	char path[PATH_MAX];

	if (arena_copy_string(arena, address, path, sizeof(path)))
		return 0;
	if (*path == '/')
		fallback = "/";
	for (char *end = strchr(path, 0); end; end = strrchr(path, '/')) {
		dev_t disk;
		int fd;

		*end = 0;
		fd = (int)syscall(SYS_openat2, dir, *path ? path : fallback, &how, sizeof(how));
		if (fd < 0)
			continue;
		disk = disk_of_fd(fd);
		close(fd);
		return disk;
	}
	return disk_of_fd(dir);
}

/* 0 if the call is on none. */
dev_t hostcall_disk(const struct hostcall *call, const struct hostcall_row *row)
{
	for (int i = 0; i < HOSTCALL_ARGS; i++) {
		int dir = i && row->args[i - 1] == ARG_DIR ? (int)call->args[i - 1] : AT_FDCWD;

		if (row->args[i] == ARG_FD)
			return disk_of_fd((int)call->args[i]);
		if (row->args[i] == ARG_PATH_OR_NULL && !call->args[i])
			return disk_of_fd(dir);
		/* What a symbolic link is to point at is no path to look up. */
		if (row->syscall == SYS_symlinkat && !i)
			continue;
		if (row->args[i] == ARG_PATH || row->args[i] == ARG_PATH_OR_NULL)
			return disk_of_path(&call->rt->arena, dir, (uint64_t)call->args[i]);
	}
	return 0;
}
