/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The scheduler as other kernel modules see it.
 *
 * A G is a task: a step function, and the struct that the G is embedded in. It has no stack of its
 * own. Each call of the function, a step, runs to its end on a worker thread (an M) and says what
 * should happen next. A worker runs Gs only while it holds a P, of which there is at most one for
 * each CPU. Gs belong to a group, which is the unit of fairness and shutdown.
 */
#ifndef _KGMP_KERNEL_H
#define _KGMP_KERNEL_H

#include <linux/atomic.h>
#include <linux/ktime.h>
#include <linux/list.h>
#include <linux/llist.h>
#include <linux/timerqueue.h>

struct kgmp_g;
struct kgmp_group;
struct kgmp_m;

/**
 * enum kgmp_next - what a step asks for
 * @KGMP_AGAIN: Another step, at once if the time slice allows.
 * @KGMP_YIELD: Another step, after the other runnable Gs.
 * @KGMP_PARK: Another step when the wait opened by kgmp_park_prepare() ends.
 * @KGMP_EXIT: No more steps.
 */
enum kgmp_next {
	KGMP_AGAIN,
	KGMP_YIELD,
	KGMP_PARK,
	KGMP_EXIT,
};

typedef enum kgmp_next (*kgmp_step_fn)(struct kgmp_g *g);
typedef void (*kgmp_release_fn)(struct kgmp_g *g);

/* Embed this and zero it. Every field is the scheduler's. */
struct kgmp_g {
	struct llist_node link; /* in whichever queue, inbox or pool holds it */
	kgmp_step_fn step;
	struct kgmp_group *group;
	struct kgmp_m *m; /* while it runs */
	atomic_long_t wait; /* see sched/park.h */
	s64 id;
	s64 cancelled_id; /* not a flag, so a late cancel misses the G's next life */
	ktime_t deadline;
	struct timerqueue_node timer;
	struct list_head turn; /* in the queue for a blocking call */
	u64 ready_at; /* while latency is measured */
	u32 parked_at; /* jiffies */
	int wait_result;
	u16 proc; /* the P that it last ran on, which holds its timer */
	u8 reason; /* enum kgmp_wait_reason */
	u8 turn_state; /* enum kgmp_turn */
	u8 lane; /* while it has a turn, or waits for one */
	s8 priority;
	u8 used; /* ticks that it has run since it last waited, up to a slice */
	bool hastened; /* see kgmp_hasten() */
	bool timer_armed;
	bool shielded; /* it ignores cancels and its deadline for now */
	bool alive;
	bool blocked; /* in a blocking call */
};

struct kgmp_group *kgmp_group_create(const char *name, kgmp_release_fn release);
void kgmp_group_drain(struct kgmp_group *group);
void kgmp_group_destroy(struct kgmp_group *group);

s64 kgmp_start(struct kgmp_group *group, struct kgmp_g *g, kgmp_step_fn step);
s64 kgmp_spawn(struct kgmp_g *self, struct kgmp_g *g, kgmp_step_fn step);
bool kgmp_should_yield(struct kgmp_g *self);

void kgmp_park_prepare(struct kgmp_g *self, ktime_t until);
int kgmp_park_result(struct kgmp_g *self);
bool kgmp_wake(struct kgmp_g *g);
bool kgmp_wake_from(struct kgmp_g *self, struct kgmp_g *g);

int kgmp_cancel(struct kgmp_group *group, s64 id);
int kgmp_interrupted(struct kgmp_g *self);

int kgmp_block_begin(struct kgmp_g *self);
void kgmp_block_end(struct kgmp_g *self);
void kgmp_call_begin(struct kgmp_g *self);
void kgmp_call_end(struct kgmp_g *self);

#endif
