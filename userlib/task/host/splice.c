// SPDX-License-Identifier: MIT
/* splice(), as one piece of a forward or of a file at an offset. Native builds share this file. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "forward.h"

#define ALL_FLAGS (SPLICE_F_MOVE | SPLICE_F_NONBLOCK | SPLICE_F_MORE | SPLICE_F_GIFT)

/* A pread takes nothing from the file, so what is not written is not lost. */
long __kgmp_copy_at(int to, int from, size_t size, off_t *offset)
{
	char *buffer;
	long count;

	size = MIN(size, PIECE);
	buffer = malloc(size ?: 1);
	if (!buffer)
		return -ENOMEM;
	count = or_errno(pread(from, buffer, size, *offset));
	if (count > 0)
		count = write_some(to, buffer, count);
	if (count > 0)
		*offset += count;
	free(buffer);
	return count;
}

static int check_offset(const off_t *offset, const struct stat *end)
{
	if (!offset)
		return 0;
	if (S_ISFIFO(end->st_mode))
		return -ESPIPE;
	return *offset < 0 || S_ISSOCK(end->st_mode) ? -EINVAL : 0;
}

long __kgmp_splice(int from, off_t *from_offset, int to, off_t *to_offset, size_t size,
		   unsigned int flags)
{
	struct stat source, sink;
	unsigned int nowait = 0;
	int err;

	if (!size)
		return 0;
	if (flags & ~ALL_FLAGS)
		return -EINVAL;
	if (fstat(from, &source) || fstat(to, &sink))
		return -errno;
	err = check_offset(from_offset, &source) ?: check_offset(to_offset, &sink);
	if (err)
		return err;
	if ((!S_ISFIFO(source.st_mode) && !S_ISFIFO(sink.st_mode)) ||
	    (source.st_dev == sink.st_dev && source.st_ino == sink.st_ino))
		return -EINVAL;
	if (from_offset && flags & SPLICE_F_NONBLOCK &&
	    !poll(&(struct pollfd){ to, POLLOUT, 0 }, 1, 0))
		return -EAGAIN;
	if (from_offset)
		return __kgmp_copy_at(to, from, size, from_offset);

	if (flags & SPLICE_F_NONBLOCK && S_ISFIFO(source.st_mode))
		nowait |= KGMP_SPLICE_SOURCE_NOWAIT;
	if (flags & SPLICE_F_NONBLOCK && S_ISFIFO(sink.st_mode))
		nowait |= KGMP_SPLICE_SINK_NOWAIT;
	return __kgmp_forward_once(to, from, size, nowait, to_offset);
}
