/* SPDX-License-Identifier: GPL-2.0-only */
/* A runtime: one program with its arena and tasks, owned by one process. */
#ifndef _KGMP_RUNTIME_RUNTIME_H
#define _KGMP_RUNTIME_RUNTIME_H

#include <kgmp/ioctl.h>
#include <linux/kref.h>
#include <linux/workqueue.h>

#include "io/fdtable.h"
#include "runtime/arena.h"
#include "runtime/call.h"
#include "runtime/clock.h"
#include "runtime/deadlock.h"
#include "runtime/hostcall.h"
#include "runtime/job.h"
#include "runtime/program.h"
#include "runtime/reclaim.h"
#include "runtime/scope.h"
#include "runtime/stack.h"
#include "runtime/supply.h"
#include "sched/group.h"
#include "sync/sync.h"

struct kgmp_task;

/* As in struct kgmp_ioc_attach, with the defaults filled in and the ranges checked. */
struct kgmp_limits {
	u64 stack;
	u32 tasks;
	u32 blocking;
	u32 chans;
	u32 chan_capacity;
	u32 select_cases;
	u32 fds;
};

struct kgmp_runtime {
	struct kgmp_group group;

	/* Fixed by the attach. */
	kgmp_step_fn step; /* of every task */
	struct kgmp_program program;
	struct mem_cgroup *memcg; /* for kthreads to charge to; NULL on a private scheduler */
	struct kgmp_limits limits;
	struct mm_struct *mm;
	struct pid *owner;
	u64 image;
	u64 image_size;

	struct kgmp_arena arena;
	u64 permits; /* the address of the permits, or 0: see permit.c */
	struct kgmp_sync sync;
	struct kgmp_fdtable fds;
	struct kgmp_deadlock deadlock;
	struct kgmp_stacks stacks;
	struct kgmp_pool pool;
	struct kgmp_supply supply;
	struct kgmp_hostcalls hostcalls;
	struct kgmp_results results;
	struct kgmp_calls calls;
	struct kgmp_scopes scopes;
	struct kgmp_clocks clocks;
	atomic_t nr_tasks; /* allocated, alive or not */
	struct work_struct squeeze;
	struct delayed_work review; /* see reclaim.c */
	struct mutex shrink_lock; /* serializes the freeing of spare kernel objects */

	spinlock_t status_lock; /* for @status, which is written once */
	struct kgmp_ioc_status status;
	struct work_struct teardown;
	struct completion ended;
	struct kref refs;
};

/* A line of text that tells the user why an attach is refused. */
struct kgmp_why {
	char text[160];
};

#define kgmp_refuse(why, error, format, ...) \
	(snprintf((why)->text, sizeof((why)->text), format, ##__VA_ARGS__), (error))

struct kgmp_runtime *kgmp_runtime_create(const struct kgmp_ioc_attach *attach, kgmp_step_fn step,
					 struct kgmp_why *why);
struct kgmp_runtime *kgmp_runtime_get_next(unsigned long *id);
void kgmp_runtime_put(struct kgmp_runtime *rt);
void kgmp_runtime_end(struct kgmp_runtime *rt, enum kgmp_ending ending, int code,
		      const struct kgmp_task *task, const char *text);
int kgmp_runtime_shut_down(struct kgmp_runtime *rt);
int kgmp_runtime_error(struct kgmp_runtime *rt);

int kgmp_runtimes_init(void);
void kgmp_runtimes_exit(void);

#endif
