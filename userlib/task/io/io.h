/* SPDX-License-Identifier: MIT */
/*
 * What the descriptor calls share. Each tries a trap first. The trap gives -EREMOTE for a
 * descriptor that the module does not serve, and the call then becomes a host call.
 */
#ifndef KGMP_TASK_IO_H
#define KGMP_TASK_IO_H

#include <kgmp/trap_io.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/uio.h>

#include "../host/call.h"

/*
 * Finishes a call that has moved @done bytes, and whose last trap gave @last. Bytes that have moved
 * must be reported even after an error, so the call then returns a short count and also sets errno.
 */
static inline ssize_t finish_transfer(size_t done, long last)
{
	if (last >= 0)
		return (ssize_t)done;
	errno = (int)-last;
	return done ? (ssize_t)done : -1;
}

/* A broken stdout or stderr raises SIGPIPE, as pipelines expect. Other descriptors do not. */
static inline ssize_t finish_write(int fd, size_t done, long last)
{
	if (last == -EPIPE && (fd == STDOUT_FILENO || fd == STDERR_FILENO))
		host_call(KGMP_HOST_RAISE, SIGPIPE);
	return finish_transfer(done, last);
}

static inline size_t iovecs_size(const struct iovec *iov, size_t count)
{
	size_t size = 0;

	for (size_t i = 0; i < count; i++)
		size += iov[i].iov_len;
	return size;
}

#endif
