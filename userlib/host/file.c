// SPDX-License-Identifier: MIT
/* Reading an image's file, which may be a pipe. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "image_format.h"

#define FIRST_READ (64 << 10)

/* Stops early if the file does not start like an image, since such a file may have no end. */
static long read_image(FILE *file, char **bytes)
{
	size_t size = 0;

	for (size_t room = FIRST_READ; size <= UINT32_MAX; room *= 2) {
		char *larger = realloc(*bytes, room);

		if (!larger)
			return -ENOMEM;
		*bytes = larger;
		size += fread(larger + size, 1, room - size, file);
		if (ferror(file))
			return -errno;
		if (size < room || memcmp(larger, KGMP_IMAGE_MAGIC, strlen(KGMP_IMAGE_MAGIC)) != 0)
			return (long)size;
	}
	return -EFBIG;
}

long file_read(const char *path, char **bytes)
{
	FILE *file = fopen(path, "re");
	long size;

	if (!file)
		return -errno;
	*bytes = NULL;
	size = read_image(file, bytes);
	fclose(file);
	if (size < 0)
		free(*bytes);
	return size;
}
