// SPDX-License-Identifier: GPL-2.0-only
/*
 * A P's own runnable Gs: runnext, the ring, and the inbox. Only the P's holder may add to the first
 * two, so every other waker uses the inbox.
 */
#include "sched/runq.h"

/* After offering runnext to idle Ps, a P makes no offer for this long, unless a thief takes it. */
#define QUIET_TICKS 10

noinline void kgmp_runq_overflow(struct kgmp_p *p, struct kgmp_g *g)
{
	u32 count = kgmp_ring_take_half(&p->ring, p->batch);
	struct kgmp_queue gs = {};

	for (u32 i = 0; i < count; i++)
		kgmp_queue_push(&gs, p->batch[i]);
	kgmp_queue_push(&gs, g);
	kgmp_note_batch(overflow, p, 1, gs.length);
	kgmp_global_put(p->sched, &gs);
}

/* The slow path of kgmp_runq_put_next(): queues @displaced, or without one makes an offer. */
void kgmp_runq_share_next(struct kgmp_p *p, struct kgmp_g *displaced)
{
	if (displaced) {
		kgmp_runq_put(p, displaced);
	} else {
		WRITE_ONCE(p->offer_next, false);
		WRITE_ONCE(p->quiet_ticks, QUIET_TICKS);
	}
	kgmp_wake_spinner(p->sched);
}

void kgmp_runq_demote_next(struct kgmp_p *p)
{
	struct kgmp_g *g = xchg(&p->runnext, NULL);

	if (g)
		kgmp_runq_put(p, g);
}

static void drain_ring(struct kgmp_p *p, struct kgmp_queue *gs)
{
	struct kgmp_g *g;

	while ((g = kgmp_ring_pop(&p->ring)))
		kgmp_queue_push(gs, g);
}

void kgmp_runq_drain(struct kgmp_p *p, struct kgmp_queue *gs)
{
	struct kgmp_g *g = xchg(&p->runnext, NULL);

	if (g)
		kgmp_queue_push(gs, g);
	kgmp_rank_take_many(p, &p->ranks.ready, true, gs);
	drain_ring(p, gs);
	kgmp_rank_take_many(p, &p->ranks.busy, true, gs);
}

void kgmp_runq_put_all(struct kgmp_p *p, struct kgmp_queue *gs)
{
	struct kgmp_g *g;

	while ((g = kgmp_queue_pop(gs)))
		kgmp_runq_put(p, g);
}

/* Moves busy Gs that have yielded out of the ring, so that a G that is woken can pass them. */
void kgmp_runq_sort_ring(struct kgmp_p *p)
{
	struct kgmp_queue gs = {};

	p->busy.in_ring = false;
	drain_ring(p, &gs);
	kgmp_runq_put_all(p, &gs);
}

/* Moves the backlog to the global queue. The caller wakes a spinner. */
void kgmp_backlog_give_up(struct kgmp_p *p)
{
	struct kgmp_queue gs = {};

	scoped_guard(spinlock, &p->backlog_lock)
		swap(gs, p->backlog);
	kgmp_global_put(p->sched, &gs);
}

/* Any context. It leaves the ring alone, since it may have interrupted the ring's one producer. */
void kgmp_inbox_put(struct kgmp_g *g)
{
	struct kgmp_p *p = kgmp_p_at(g->group->sched, g->proc);

	if (unlikely(!READ_ONCE(p->active)))
		kgmp_global_offer_one(g);
	else if (llist_add(&g->link, &p->inbox))
		kgmp_p_kick(p);
}

/*
 * Moves woken Gs of @from to the ring of the caller's @p, oldest first, and returns how many.
 *
 * If a burst overflowed the ring, its oldest Gs would go to the global queue, and so run after Gs
 * that were woken later. So the ring is filled only to half, and the rest wait in order in the
 * backlog. If the ring is half full already, one G still moves whenever runnext is empty, so that a
 * ring that stays long cannot starve the backlog.
 */
unsigned int kgmp_inbox_take(struct kgmp_p *p, struct kgmp_p *from)
{
	unsigned int queued = kgmp_ring_length(&p->ring) + READ_ONCE(p->ranks.ready.length);
	int minimum = !READ_ONCE(p->runnext);
	int room = max(KGMP_RING_SIZE / 2 - (int)queued, minimum);
	int count;
	bool left;

	scoped_guard(spinlock, &from->backlog_lock) {
		kgmp_queue_push_stack(&from->backlog, llist_del_all(&from->inbox));
		for (count = 0; count < room && from->backlog.length; count++)
			kgmp_runq_put(p, kgmp_queue_pop(&from->backlog));
		left = from->backlog.length;
	}
	/* @from may have gone idle while these Gs were in neither its inbox nor its backlog. */
	if (left && from != p)
		kgmp_p_kick(from);
	return count;
}
