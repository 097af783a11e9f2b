/* SPDX-License-Identifier: MIT */
/* What a struct kgmp is, for the library's own files. */
#ifndef KGMP_HOST_RUNTIME_H
#define KGMP_HOST_RUNTIME_H

#include <errno.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/types.h>

/* The library is built with hidden symbols. These are the exceptions. */
#pragma GCC visibility push(default)
#include <kgmp/kgmp.h>
#pragma GCC visibility pop

#include "arena.h"
#include "image.h"
#include "imports.h"
#include "tls/tls.h"

/* The functions of the task library that implement the host's memory and channel calls. */
enum export {
	EXPORT_MALLOC,
	EXPORT_FREE,
	EXPORT_CHAN_MAKE,
	EXPORT_CHAN_CLOSE,
	EXPORT_CHAN_FREE,
	EXPORT_SEND,
	EXPORT_RECV,
	EXPORT_COUNT,
};

/**
 * struct kgmp - a runtime. Only the atomic fields change after the load.
 * @fd: The open device, or -1.
 * @owner: The process that loaded it.
 * @image: The program.
 * @arena: Its memory.
 * @pool: The threads that serve its host calls.
 * @threads: The threads of its private scheduler, or NULL.
 * @tls: Its TLS configurations and sessions, which have a lock of their own.
 * @exports: The number of each function in enum export, or -ENOENT.
 * @imports: The native functions that its tasks may call.
 * @spare_cell: Arena memory to receive a value in, kept from one kgmp_host_recv() to the next.
 * @deadlocked: The last kgmp_wait() found a deadlock.
 */
struct kgmp {
	int fd;
	pid_t owner;
	struct kgmp_image image;
	struct arena arena;
	struct pool *pool;
	struct threads *threads;
	struct tls_owner tls;
	long exports[EXPORT_COUNT];
	struct imports imports;
	atomic_uintptr_t spare_cell;
	atomic_bool deadlocked;
};

static inline long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

static inline int runtime_ioctl(const struct kgmp *rt, unsigned long request, void *arg)
{
	return (int)or_errno(ioctl(rt->fd, request, arg));
}

/* exports.c */
void exports_find(struct kgmp *rt);
int exports_run_constructors(struct kgmp *rt);

#endif
