/* SPDX-License-Identifier: MIT */
/*
 * Newer versions of musl mix a thread's id into the names of temporary files. The address of
 * errno tells tasks apart as well.
 */
#include <errno.h>

struct task_as_thread {
	int tid;
};

#define __pthread_self() (&(struct task_as_thread){ .tid = (long)&errno })
