/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls: tasks that one of the owner's threads starts and waits for. */
#ifndef _KGMP_RUNTIME_CALL_H
#define _KGMP_RUNTIME_CALL_H

#include <linux/spinlock.h>

#include "sched/queue.h"

struct kgmp_runtime;
struct kgmp_task;

struct kgmp_calls {
	spinlock_t lock; /* for @pool, and each task->call */
	struct kgmp_queue pool; /* apart from the group's: calls are exempt from the cap on tasks */
};

void kgmp_call_finish(struct kgmp_task *task);
struct kgmp_task *kgmp_call_retire_task(struct kgmp_runtime *rt);
long kgmp_ioctl_call(struct kgmp_runtime *rt, void *arg);

#endif
