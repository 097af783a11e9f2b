/* SPDX-License-Identifier: MIT */
/* What fcntl() and close() need of record locks. */
#ifndef KGMP_TASK_RECORD_LOCK_H
#define KGMP_TASK_RECORD_LOCK_H

#include <fcntl.h>

/* One of fcntl()'s six commands for locks. 0 or a negative errno. */
long __kgmp_record_lock(int fd, int command, struct flock *lock);

/*
 * Before @fd is closed, or made a copy of *@replacement unless that is NULL. After a negative errno
 * @fd must stay as it is. It does nothing in a program that takes no record lock.
 */
long __kgmp_drop_record_locks(int fd, const int *replacement);

#endif
