// SPDX-License-Identifier: MIT
/* musl maps the file of a time zone. Tasks cannot map, so they read it. */
#include <fcntl.h>
#include <kgmp/task.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static unsigned char *read_whole(int fd, size_t *size)
{
	unsigned char *bytes;
	struct stat status;

	if (fstat(fd, &status))
		return NULL;
	bytes = malloc(status.st_size);
	if (bytes && read(fd, bytes, status.st_size) == status.st_size) {
		*size = status.st_size;
		return bytes;
	}
	free(bytes);
	return NULL;
}

/* No cancel may cut this read short, since all tasks go on to use the zone that it gives. */
const unsigned char *__map_file(const char *path, size_t *size)
{
	int shielded = kgmp_shield(1), fd = open(path, O_RDONLY);
	unsigned char *bytes = NULL;

	if (fd >= 0) {
		bytes = read_whole(fd, size);
		close(fd);
	}
	kgmp_shield(shielded);
	return bytes;
}

int __munmap(void *bytes, size_t size)
{
	(void)size;
	free(bytes);
	return 0;
}
