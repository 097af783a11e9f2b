/* SPDX-License-Identifier: GPL-2.0-only */
/* Work that only one of the owner's threads can do, while the task parks. */
#ifndef _KGMP_RUNTIME_HOSTCALL_H
#define _KGMP_RUNTIME_HOSTCALL_H

#include <kgmp/ioctl.h>
#include <linux/wait.h>

struct kgmp_runtime;
struct kgmp_task;

struct kgmp_hostcalls {
	spinlock_t lock ____cacheline_aligned_in_smp; /* for these, and each task's request */
	struct list_head pending;
	u64 serial;
	bool refill; /* stacks are running low; set without the lock */
	wait_queue_head_t servers;
};

void kgmp_hostcalls_init(struct kgmp_hostcalls *calls);
void kgmp_hostcalls_want_refill(struct kgmp_hostcalls *calls);

s64 kgmp_trap_host(struct kgmp_task *task);
s64 kgmp_trap_memory(struct kgmp_task *task);

/* Parks until stacks have room for @size, then goes on with @retry, or @fail if they cannot. */
s64 kgmp_await_stacks(struct kgmp_task *task, u32 size, s64 (*retry)(struct kgmp_task *),
		      s64 (*fail)(struct kgmp_task *));

long kgmp_ioctl_request(struct kgmp_runtime *rt, void *arg);
long kgmp_ioctl_reply(struct kgmp_runtime *rt, void *arg);
long kgmp_ioctl_work(struct kgmp_runtime *rt, void *arg);

#endif
