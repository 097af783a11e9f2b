/* SPDX-License-Identifier: MIT */
/* A FILE on a descriptor. musl formats and buffers; these files lock it and move its bytes. */
#ifndef KGMP_LIBC_STREAM_H
#define KGMP_LIBC_STREAM_H

#include <kgmp/task.h>
#include <stdbool.h>

#define hidden
#include <stdio_impl.h>

/* PIPE_BUF, so that what one call prints reaches a pipe in one piece. */
#define STREAM_BUFFER 4096

/**
 * struct stream - every FILE whose lock field is not negative is one of these
 * @file: musl's part.
 * @mutex: Held during each call, and from flockfile() to funlockfile().
 * @owner: The task that holds it, or 0.
 * @eager: Written out at the end of each call, unless setvbuf() said otherwise.
 */
struct stream {
	FILE file;
	struct kgmp_mutex mutex;
	long owner;
	bool eager;
};

static inline struct stream *stream_of(FILE *file)
{
	return (struct stream *)file;
}

/* Relaxed accesses are enough: a task finds its own id here only if it stored that id itself. */
static inline long stream_owner(const struct stream *stream)
{
	return __atomic_load_n(&stream->owner, __ATOMIC_RELAXED);
}

static inline void stream_set_owner(struct stream *stream, long task)
{
	__atomic_store_n(&stream->owner, task, __ATOMIC_RELAXED);
}

/* @buffer has UNGET bytes before the STREAM_BUFFER. */
#define STREAM_FILE(descriptor, buffer)                                                     \
	.fd = (descriptor), .buf = (buffer) + UNGET, .buf_size = STREAM_BUFFER, .lbf = EOF, \
	.seek = __stdio_seek, .close = __stdio_close

#endif
