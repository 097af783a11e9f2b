/* SPDX-License-Identifier: MIT */
/* What kgmp_forward(), sendfile() and splice() share. Errors are negative errnos. */
#ifndef KGMP_TASK_HOST_FORWARD_H
#define KGMP_TASK_HOST_FORWARD_H

#include <kgmp/trap_io.h>

#include "call.h"

/* The most that is copied at once. It fits a UDP datagram. */
#define PIECE (32 << 10)

/* Returns as soon as any bytes have moved, with their number. @flags are KGMP_SPLICE_*. */
long __kgmp_forward_once(int to, int from, size_t limit, unsigned int flags, off_t *to_offset);
long __kgmp_copy_at(int to, int from, size_t size, off_t *offset);
long __kgmp_splice(int from, off_t *from_offset, int to, off_t *to_offset, size_t size,
		   unsigned int flags);

static inline long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

/* The write may be short, so that it need not wait once the destination has some room. */
static inline long write_some(int fd, const char *bytes, size_t size)
{
	long count = __kgmp_trap(KGMP_TRAP_WRITE, fd, bytes, size);

	if (count == -EREMOTE)
		count = host_wait_on(KGMP_HOST_WRITE, fd, bytes, size);
	return count ?: -EIO;
}

#endif
