/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns at blocking calls, which limit how many Ms are in them: see turns.c. */
#ifndef _KGMP_SCHED_TURNS_H
#define _KGMP_SCHED_TURNS_H

#include <kgmp/kernel.h>
#include <linux/spinlock.h>

#define KGMP_DEFAULT_MAX_BLOCKING 128
#define KGMP_BLOCKING_LIMIT (PID_MAX_DEFAULT / 2)

/* How many file systems can have lanes of their own at once, in a group and in a scheduler. */
#define KGMP_GROUP_LANES 8
#define KGMP_SCHED_LANES 32

/* In g->turn_state. */
enum kgmp_turn {
	KGMP_TURN_NONE,
	KGMP_TURN_QUEUED,
	KGMP_TURN_GRANTED,
	KGMP_TURN_HELD, /* granted, and this step is the one to use it */
};

/* The blocking calls on one file system, of one group or of a whole scheduler. */
struct kgmp_lane {
	const void *disk; /* only compared */
	unsigned int users; /* at 0, the lane is free for another file system */
	unsigned int nr_blocking;

	/* Only in a group's lane. */
	struct kgmp_lane *sched_lane;
	struct list_head queue; /* of Gs */
	struct list_head link; /* in the scheduler's list, while @queue is not empty */
};

struct kgmp_turns {
	spinlock_t lock; /* also for groups' lanes, and each G's turn and @blocked */
	unsigned int max_blocking;
	unsigned int nr_blocking;
	struct list_head waiting; /* groups' lanes */
	struct kgmp_lane lanes[KGMP_SCHED_LANES];
};

void kgmp_turns_init(struct kgmp_turns *turns);
void kgmp_turns_set_max(struct kgmp_turns *turns, unsigned int max);
int kgmp_turn_take(struct kgmp_g *self, const void *disk);
unsigned int kgmp_turns_in_lane(const struct kgmp_g *self);
void kgmp_turn_end(struct kgmp_g *self);
void kgmp_turn_settle(struct kgmp_g *g);
void kgmp_block_interrupt(struct kgmp_g *g, s64 id);

#endif
