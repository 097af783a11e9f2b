/* SPDX-License-Identifier: GPL-2.0-only */
/* Groups: the Gs of one runtime or module, which share CPU time and end together. */
#ifndef _KGMP_SCHED_GROUP_H
#define _KGMP_SCHED_GROUP_H

#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/xarray.h>

#include "sched/budget.h"
#include "sched/ids.h"
#include "sched/queue.h"
#include "sched/turns.h"

/* Reads a counter or a hint that another CPU may be changing with plain stores. */
#define kgmp_peek(value) data_race(READ_ONCE(value))

struct kgmp_p;
struct kgmp_sched;

struct kgmp_group_counts {
	u64 spawned;
	u64 exited;
	u64 runs;
	u64 stolen;
	u64 preempted;
	u64 cpu_ns;
};

/* A group's part of one P. Only the M that holds the P writes it. */
struct kgmp_group_local {
	struct kgmp_group_counts counts;
	u64 released; /* exited, and past their release function */
	struct llist_head pool;
	unsigned int pool_length;
};

/* Callbacks of the code that made the group. @p is the caller's own P, or NULL. */
struct kgmp_group_ops {
	/* Takes a G that has exited. It still has its place in the group's ids. */
	void (*recycle)(struct kgmp_p *p, struct kgmp_g *g);
	/* Called under ids.lock, just before @g, whose id is @id, is cancelled. Optional. */
	void (*cancelling)(struct kgmp_g *g, s64 id);
	/* For tracing: the number of the function that @g started in. Optional. */
	u32 (*function)(const struct kgmp_g *g);
	/* For tracing: @g is between two steps, and has just been billed for @ns. Optional. */
	void (*sample)(int proc, struct kgmp_g *g, u64 ns);
};

struct kgmp_group {
	/* Read on every step, and hardly ever written. */
	struct kgmp_group_local __percpu *local; /* indexed by P, never by the current CPU */
	const struct kgmp_group_ops *ops;
	struct kgmp_sched *sched;
	bool stopping;
	bool held_back; /* see stall.c */
	unsigned int pool_batch; /* Gs that move between a P's pool and the group's at once */
	unsigned int max_blocking;
	kgmp_release_fn release; /* of another module's group */
	u32 id;
	char name[TASK_COMM_LEN];

	/* Under the global queue's lock. */
	struct kgmp_queue runnable ____cacheline_aligned_in_smp; /* the ready ones */
	struct kgmp_queue busy;
	struct list_head runnable_link;
	u64 virtual_ns; /* CPU time, raised if it lags too far: see virtual_time() */

	spinlock_t pool_lock ____cacheline_aligned_in_smp;
	struct llist_head pool;
	unsigned int pool_length;
	unsigned int pool_unused; /* the pool's least length since the last review */
	atomic64_t spawned_outside; /* these three count what happened without a P */
	atomic64_t exited_outside;
	atomic64_t released_outside;

	/* Under the lock of the scheduler's turns. */
	unsigned int nr_blocking ____cacheline_aligned_in_smp;
	struct kgmp_lane lanes[KGMP_GROUP_LANES];

	/* Under the scheduler's lock. */
	unsigned int nr_stalled;
	struct kgmp_queue held;

	struct kgmp_ids ids ____cacheline_aligned_in_smp;
	struct kgmp_budget budget ____cacheline_aligned_in_smp;
};

/* Every group, by id. Its lock keeps them from being destroyed. */
extern struct xarray kgmp_groups;
/* The scheduler that a group starts out with. */
extern struct kgmp_sched kgmp_shared;

static inline bool kgmp_group_is_private(const struct kgmp_group *group)
{
	return group->sched != &kgmp_shared;
}

int kgmp_group_init(struct kgmp_group *group, const struct kgmp_group_ops *ops, const char *name);
int kgmp_group_publish(struct kgmp_group *group);
void kgmp_group_withdraw(struct kgmp_group *group);
void kgmp_group_fini(struct kgmp_group *group);
void kgmp_group_stop(struct kgmp_group *group);
int kgmp_group_add(struct kgmp_group *group, struct kgmp_g *g);
void kgmp_group_read_counts(struct kgmp_group *group, int proc, struct kgmp_group_counts *counts);

static inline u32 kgmp_g_function(const struct kgmp_g *g)
{
	return g->group->ops->function ? g->group->ops->function(g) : 0;
}

#endif
