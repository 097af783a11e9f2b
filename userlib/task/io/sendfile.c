// SPDX-License-Identifier: MIT
/* sendfile: by its own trap from a file to a stream socket, and otherwise as a forward. */
#include <kgmp/task.h>
#include <stdlib.h>
#include <sys/sendfile.h>

#include "io.h"

#define COPY_SIZE (64 << 10)

/* A pread takes nothing from the file, so what is not written is not lost. */
static long copy_at(int to, int from, size_t size, off_t offset)
{
	size_t wanted = size < COPY_SIZE ? size : COPY_SIZE;
	char *buffer = malloc(wanted ?: 1);
	long got, sent;

	if (!buffer)
		return -ENOMEM;
	got = pread(from, buffer, wanted, offset);
	sent = got > 0 ? write(to, buffer, got) : got;
	if (sent < 0)
		sent = -errno;
	free(buffer);
	return sent;
}

static ssize_t forward_rest(int to, int from, size_t size, size_t done)
{
	size_t moved;
	int err = kgmp_forward(to, from, size - done, &moved);

	return finish_transfer(done + moved, err);
}

ssize_t sendfile(int to, int from, off_t *offset, size_t size)
{
	size_t done = 0;
	long sent;

	if (offset && *offset < 0)
		return posix_result(-EINVAL);
	do {
		sent = __kgmp_trap(KGMP_TRAP_SENDFILE, to, from, size - done,
				   offset ? *offset : -1);
		if (sent == -EXDEV && !offset)
			return forward_rest(to, from, size, done);
		if (sent == -EXDEV)
			sent = copy_at(to, from, size - done, *offset);
		if (sent > 0)
			done += sent;
		if (sent > 0 && offset)
			*offset += sent;
	} while (sent > 0 && done < size);
	return finish_transfer(done, sent);
}
