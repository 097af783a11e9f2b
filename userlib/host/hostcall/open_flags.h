/* SPDX-License-Identifier: MIT */
/* Tasks use the open flags of x86-64 everywhere. arm64 gives four of the bits other meanings. */
#ifndef KGMP_HOST_OPEN_FLAGS_H
#define KGMP_HOST_OPEN_FLAGS_H

/* @flags of a task, as this machine's system calls take them. */
int host_open_flags(long flags);
/* The reverse. */
int task_open_flags(int flags);

#endif
