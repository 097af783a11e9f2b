// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each blocking call ties up an M, so their number is limited: a G needs a turn to make one. A
 * group and its scheduler each have a limited number of turns. Gs that find none wait in a lane,
 * which is a queue for one group and one file system. Lanes are served in rotation.
 *
 * A disk that has stalled keeps every turn that it gets, and may get them all. So a file system
 * whose calls hold less than a sixteenth of the limit gets a turn even if none is left.
 */
#include "sched/sched.h"

#define SURE_PART 16

static struct kgmp_turns *turns_of(const struct kgmp_g *g)
{
	return &g->group->sched->turns;
}

static struct kgmp_lane *lane_of(const struct kgmp_g *g)
{
	return &g->group->lanes[g->lane];
}

/* Joins the lane of @disk, else a free lane. If there is neither, @disk shares the first lane. */
static struct kgmp_lane *join_lane(struct kgmp_lane *lanes, unsigned int count, const void *disk)
{
	struct kgmp_lane *lane, *free = NULL;

	for (lane = lanes; lane < lanes + count && lane->disk != disk; lane++) {
		if (!free && !lane->users)
			free = lane;
	}
	if (lane == lanes + count) {
		lane = free ?: lanes;
		if (free)
			free->disk = disk;
	}
	lane->users++;
	return lane;
}

static void enter_lanes(struct kgmp_g *g, const void *disk)
{
	struct kgmp_lane *lane = join_lane(g->group->lanes, KGMP_GROUP_LANES, disk);

	g->lane = lane - g->group->lanes;
	if (lane->users == 1) {
		INIT_LIST_HEAD(&lane->queue);
		lane->sched_lane = join_lane(turns_of(g)->lanes, KGMP_SCHED_LANES, disk);
	}
}

static void leave_lanes(struct kgmp_g *g)
{
	struct kgmp_lane *lane = lane_of(g);

	if (!--lane->users)
		lane->sched_lane->users--;
}

static bool has_room(const struct kgmp_lane *lane, unsigned int used, unsigned int max)
{
	return used < max || (lane->disk && lane->nr_blocking * SURE_PART < max);
}

static bool turn_is_free(const struct kgmp_g *g)
{
	const struct kgmp_turns *turns = turns_of(g);
	const struct kgmp_lane *lane = lane_of(g);

	return has_room(lane, g->group->nr_blocking, g->group->max_blocking) &&
	       has_room(lane->sched_lane, turns->nr_blocking, turns->max_blocking);
}

static void count_turn(struct kgmp_g *g, int change)
{
	WRITE_ONCE(turns_of(g)->nr_blocking, turns_of(g)->nr_blocking + change);
	g->group->nr_blocking += change;
	lane_of(g)->nr_blocking += change;
	lane_of(g)->sched_lane->nr_blocking += change;
}

static void join_queue(struct kgmp_g *g)
{
	struct kgmp_lane *lane = lane_of(g);

	if (list_empty(&lane->queue))
		list_add_tail(&lane->link, &turns_of(g)->waiting);
	list_add_tail(&g->turn, &lane->queue);
	WRITE_ONCE(g->turn_state, KGMP_TURN_QUEUED);
}

static void leave_queue(struct kgmp_g *g)
{
	struct kgmp_lane *lane = lane_of(g);

	list_del(&g->turn);
	if (list_empty(&lane->queue))
		list_del(&lane->link);
	else
		list_move_tail(&lane->link, &turns_of(g)->waiting);
}

static struct kgmp_g *next_in_line(struct kgmp_turns *turns)
{
	struct kgmp_lane *lane;

	list_for_each_entry(lane, &turns->waiting, link) {
		struct kgmp_g *g = list_first_entry(&lane->queue, struct kgmp_g, turn);

		if (turn_is_free(g))
			return g;
	}
	return NULL;
}

static void grant_turns(struct kgmp_turns *turns)
{
	struct kgmp_g *g;

	lockdep_assert_held(&turns->lock);
	while ((g = next_in_line(turns))) {
		leave_queue(g);
		if (kgmp_claim(g, 0)) {
			count_turn(g, 1);
			WRITE_ONCE(g->turn_state, KGMP_TURN_GRANTED);
			kgmp_ready(NULL, g);
		} else {
			leave_lanes(g);
			/* Pairs with the acquire in execute(). */
			smp_store_release(&g->turn_state, KGMP_TURN_NONE);
		}
	}
}

void kgmp_turns_init(struct kgmp_turns *turns)
{
	spin_lock_init(&turns->lock);
	INIT_LIST_HEAD(&turns->waiting);
}

void kgmp_turns_set_max(struct kgmp_turns *turns, unsigned int max)
{
	guard(spinlock)(&turns->lock);
	WRITE_ONCE(turns->max_blocking, min_t(unsigned int, max, KGMP_BLOCKING_LIMIT));
	grant_turns(turns);
}

/* Marks @self as blocked, or opens a wait for a turn and gives -EAGAIN. */
int kgmp_turn_take(struct kgmp_g *self, const void *disk)
{
	guard(spinlock)(&turns_of(self)->lock);
	if (self->turn_state == KGMP_TURN_HELD) {
		WRITE_ONCE(self->turn_state, KGMP_TURN_NONE);
	} else {
		enter_lanes(self, disk);
		if (!list_empty(&lane_of(self)->queue) || !turn_is_free(self)) {
			kgmp_wait_open(self, KGMP_WAIT_THREAD, KTIME_MAX);
			join_queue(self);
			return -EAGAIN;
		}
		count_turn(self, 1);
	}
	/* Pairs with the barrier in kgmp_interrupt(). */
	smp_store_mb(self->blocked, true);
	return 0;
}

/* How many turns the lane of @self, which has a turn, holds. Only a hint. */
unsigned int kgmp_turns_in_lane(const struct kgmp_g *self)
{
	return kgmp_peek(lane_of(self)->nr_blocking);
}

/* Gives up the turn of @self, which has made its call, or has ended its step without making it. */
void kgmp_turn_end(struct kgmp_g *self)
{
	guard(spinlock)(&turns_of(self)->lock);
	WRITE_ONCE(self->blocked, false);
	WRITE_ONCE(self->turn_state, KGMP_TURN_NONE);
	count_turn(self, -1);
	leave_lanes(self);
	grant_turns(turns_of(self));
}

/* @g is about to run after a wait for a turn. If it got none, it leaves its lane. */
void kgmp_turn_settle(struct kgmp_g *g)
{
	guard(spinlock)(&turns_of(g)->lock);
	if (g->turn_state == KGMP_TURN_QUEUED) {
		leave_queue(g);
		leave_lanes(g);
	}
	WRITE_ONCE(g->turn_state,
		   g->turn_state == KGMP_TURN_GRANTED ? KGMP_TURN_HELD : KGMP_TURN_NONE);
}

/* The lock confirms that the M is still in the call that the interruption is meant for. */
void kgmp_block_interrupt(struct kgmp_g *g, s64 id)
{
	guard(spinlock)(&turns_of(g)->lock);
	if (g->blocked && g->id == id && (!g->shielded || READ_ONCE(g->group->stopping)))
		g->group->sched->ops->interrupt(g->m);
}
