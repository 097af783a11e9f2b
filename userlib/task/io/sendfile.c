// SPDX-License-Identifier: MIT
/*
 * sendfile() and splice(). sendfile() has its own trap from a file to a stream socket, and
 * otherwise uses kgmp_forward().
 */
#include <fcntl.h>
#include <kgmp/task.h>
#include <sys/sendfile.h>

#include "../host/forward.h"
#include "io.h"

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
			sent = __kgmp_copy_at(to, from, size - done, offset);
		else if (sent > 0 && offset)
			*offset += sent;
		if (sent > 0)
			done += sent;
	} while (sent > 0 && done < size);
	return finish_transfer(done, sent);
}

ssize_t splice(int from, off_t *from_offset, int to, off_t *to_offset, size_t size,
	       unsigned int flags)
{
	return posix_result(__kgmp_splice(from, from_offset, to, to_offset, size, flags));
}
