// SPDX-License-Identifier: MIT
/* Moves a stream's bytes to and from its descriptor. */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "stream.h"

size_t __stdio_read(FILE *file, unsigned char *to, size_t size)
{
	bool direct = size >= file->buf_size;
	ssize_t got = read(file->fd, direct ? to : file->buf, direct ? size : file->buf_size);

	if (got <= 0) {
		file->flags |= got ? F_ERR : F_EOF;
		return 0;
	}
	if (direct)
		return got;
	size = MIN(size, (size_t)got);
	memcpy(to, file->buf, size);
	file->rpos = file->buf + size;
	file->rend = file->buf + got;
	return size;
}

static __attribute__((noinline)) size_t write_all(int fd, const unsigned char *from, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t wrote = write(fd, from + done, size - done);

		if (wrote <= 0)
			break;
		done += wrote;
	}
	return done;
}

/* Writes the buffer and then @from, as one write if they fit it. Returns how much of @from went. */
size_t __stdio_write(FILE *file, const unsigned char *from, size_t size)
{
	size_t buffered = file->wpos - file->wbase, joined = 0, done;

	if (size && size <= (size_t)(file->wend - file->wpos)) {
		memcpy(file->wpos, from, size);
		joined = size;
	}
	done = write_all(file->fd, file->wbase, buffered + joined);
	if (done == buffered + joined)
		done += write_all(file->fd, from, size - joined);

	if (done < buffered + size) {
		file->flags |= F_ERR;
		file->wbase = NULL;
		file->wpos = NULL;
		file->wend = NULL;
		return MAX(done, buffered) - buffered;
	}
	file->wbase = file->buf;
	file->wpos = file->buf;
	file->wend = file->buf + file->buf_size;
	return size;
}

/* The write is shielded, so that a task can still print after a cancel or its deadline. */
size_t __stdout_write(FILE *file, const unsigned char *from, size_t size)
{
	int shielded = kgmp_shield(1);

	size = __stdio_write(file, from, size);
	kgmp_shield(shielded);
	return size;
}

off_t __stdio_seek(FILE *file, off_t offset, int whence)
{
	return lseek(file->fd, offset, whence);
}

int __stdio_close(FILE *file)
{
	return close(file->fd);
}
