// SPDX-License-Identifier: GPL-2.0-only
/* Jobs that make one host call each, and return 0 or its negative errno. */
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

long open_file(const char *path, int flags)
{
	return open(path, flags) < 0 ? -errno : 0;
}

long stat_file(const char *path)
{
	struct stat attributes;

	return stat(path, &attributes) ? -errno : 0;
}

/* Or its EAI_ code. */
long look_up(const char *name)
{
	struct addrinfo *answers;
	int error = getaddrinfo(name, NULL, NULL, &answers);

	if (!error)
		freeaddrinfo(answers);
	return error;
}

long lock(int fd)
{
	return flock(fd, LOCK_EX) ? -errno : 0;
}

long read_byte(int fd)
{
	char byte;

	return read(fd, &byte, 1) < 0 ? -errno : 0;
}

long close_descriptor(int fd)
{
	return close(fd) ? -errno : 0;
}
