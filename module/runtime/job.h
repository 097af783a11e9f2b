/* SPDX-License-Identifier: GPL-2.0-only */
/* Jobs: tasks that the host submits, and how their values get back to it. */
#ifndef _KGMP_RUNTIME_JOB_H
#define _KGMP_RUNTIME_JOB_H

#include <linux/mutex.h>
#include <linux/wait.h>

#include "sched/queue.h"

struct kgmp_runtime;
struct kgmp_task;

/* A finished job's task holds its result until that is collected, so no result can be lost. */
struct kgmp_results {
	struct llist_head finished ____cacheline_aligned_in_smp;
	wait_queue_head_t collectors;
	struct mutex order_lock; /* for @in_order */
	struct kgmp_queue in_order;
};

static inline bool kgmp_is_function(s64 fn)
{
	return fn > 0 && fn <= U32_MAX;
}

void kgmp_results_init(struct kgmp_results *results);
bool kgmp_results_waiting(struct kgmp_results *results);
void kgmp_job_finish(struct kgmp_task *task);
struct kgmp_task *kgmp_job_create_task(struct kgmp_runtime *rt, bool exempt);

long kgmp_ioctl_submit(struct kgmp_runtime *rt, void *arg);
long kgmp_ioctl_wait(struct kgmp_runtime *rt, void *arg);

#endif
