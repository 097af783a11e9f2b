/* SPDX-License-Identifier: GPL-2.0-only */
/* Work that only one of the owner's threads can do, while the task parks. */
#ifndef _KGMP_RUNTIME_HOSTCALL_H
#define _KGMP_RUNTIME_HOSTCALL_H

#include <kgmp/ioctl.h>
#include <linux/wait.h>

struct kgmp_runtime;
struct kgmp_task;

struct kgmp_hostcalls {
	spinlock_t lock ____cacheline_aligned_in_smp; /* also for each task's request */
	struct list_head pending;
	u64 serial;
	bool release; /* pages wait to go back to the system; set without the lock */
	wait_queue_head_t servers;
};

void kgmp_hostcalls_init(struct kgmp_hostcalls *calls);
void kgmp_hostcalls_want_release(struct kgmp_hostcalls *calls);

s64 kgmp_trap_host(struct kgmp_task *task);

/*
 * A chore is the module's own work on memory, which needs the owner's address space. The task
 * parks until @chore has run on a copy of its trap's arguments, and goes on with @then.
 */
typedef s64 (*kgmp_chore_fn)(struct kgmp_runtime *rt, const u64 *args);
s64 kgmp_await_chore(struct kgmp_task *task, kgmp_chore_fn chore,
		     s64 (*then)(struct kgmp_task *task, s64 result));

long kgmp_ioctl_request(struct kgmp_runtime *rt, void *arg);
long kgmp_ioctl_reply(struct kgmp_runtime *rt, void *arg);
long kgmp_ioctl_work(struct kgmp_runtime *rt, void *arg);

#endif
