// SPDX-License-Identifier: GPL-2.0-only
/*
 * A P's queues for the Gs that do not belong in its ring: those that are busy, and those whose
 * priority is not normal. There are two tiers, ready and busy, each with a queue for each priority.
 * A lock is good enough here, since the queues see little traffic, and a P skips them while they
 * are empty.
 *
 * Among ready Gs and among busy ones, the highest priority goes first. So that none starves, a
 * priority gets one turn once it has been passed over PASSES times for each G that waits above it.
 */
#include "sched/runq.h"

#define PASSES 4
/* Further Gs go to the global queue, like those that the ring has no room for. */
#define MAX_LENGTH KGMP_RING_SIZE

enum {
	HIGH,
	NORMAL,
	LOW
};

static unsigned int level_of(const struct kgmp_g *g)
{
	return NORMAL - g->priority;
}

static void count_gs(struct kgmp_ranks *ranks, struct kgmp_tier *tier, int change)
{
	lockdep_assert_held(&ranks->lock);
	WRITE_ONCE(tier->length, tier->length + change);
	WRITE_ONCE(ranks->length, ranks->length + change);
}

static struct kgmp_g *pop(struct kgmp_ranks *ranks, struct kgmp_tier *tier, unsigned int level)
{
	struct kgmp_g *g = kgmp_queue_pop(&tier->queues[level]);

	if (g)
		count_gs(ranks, tier, -1);
	return g;
}

static void put(struct kgmp_p *p, struct kgmp_tier *tier, struct kgmp_g *g)
{
	struct kgmp_queue *queue = &tier->queues[level_of(g)];

	scoped_guard(raw_spinlock_irqsave, &p->ranks.lock) {
		if (queue->length < MAX_LENGTH) {
			kgmp_queue_push(queue, g);
			count_gs(&p->ranks, tier, 1);
			return;
		}
	}
	kgmp_note_batch(overflow, p, 1, 1);
	kgmp_global_put_one(g);
}

/* The slow path of kgmp_runq_put(). */
void kgmp_rank_put(struct kgmp_p *p, struct kgmp_g *g)
{
	put(p, kgmp_g_is_busy(g) ? &p->ranks.busy : &p->ranks.ready, g);
}

/* Busy Gs that all keep yielding delay nobody, so they may share the ring, which is cheaper. */
static void return_to_ring(struct kgmp_p *p)
{
	struct kgmp_tier *tier = &p->ranks.busy;
	struct kgmp_queue gs = {};
	struct kgmp_g *g;

	p->busy.yields = 0;
	if (kgmp_p_has_ready(p) || kgmp_p_has_mail(p) ||
	    kgmp_peek(tier->queues[NORMAL].length) != READ_ONCE(tier->length))
		return;
	kgmp_rank_take_many(p, tier, true, &gs);
	while ((g = kgmp_queue_pop(&gs)))
		kgmp_runq_put_in_ring(p, g);
	p->busy.in_ring = true;
}

/* Queues a G that has yielded, behind the busy Gs too. */
void kgmp_rank_put_last(struct kgmp_p *p, struct kgmp_g *g)
{
	if (!kgmp_p_has_busy(p)) {
		kgmp_runq_put(p, g);
		return;
	}
	put(p, &p->ranks.busy, g);
	if (++p->busy.yields > 2 * READ_ONCE(p->ranks.busy.length))
		return_to_ring(p);
}

/* Queues a busy G that was preempted in the middle of its slice, so that it finishes that first. */
void kgmp_rank_put_back(struct kgmp_p *p, struct kgmp_g *g)
{
	struct kgmp_ranks *ranks = &p->ranks;

	guard(raw_spinlock_irqsave)(&ranks->lock);
	kgmp_queue_push_front(&ranks->busy.queues[level_of(g)], g);
	count_gs(ranks, &ranks->busy, 1);
	ranks->unfinished = g;
}

/* Whether a ready G of high priority waits, and @g is not one. */
bool kgmp_rank_is_outranked(const struct kgmp_p *p, const struct kgmp_g *g)
{
	return level_of(g) != HIGH && kgmp_peek(p->ranks.ready.queues[HIGH].length);
}

/* The level whose turn it is. @extra more Gs of normal priority wait elsewhere. */
static unsigned int choose(const struct kgmp_tier *tier, unsigned int extra)
{
	unsigned int above = 0, chosen = HIGH;

	for (unsigned int level = HIGH; level <= LOW; level++) {
		unsigned int waiting = tier->queues[level].length;

		if (waiting && tier->passed[level] >= PASSES * above)
			chosen = level;
		above += waiting + (level == NORMAL ? extra : 0);
	}
	return chosen;
}

static struct kgmp_g *take_turn(struct kgmp_ranks *ranks, struct kgmp_tier *tier,
				unsigned int chosen)
{
	for (unsigned int level = chosen + 1; level <= LOW; level++)
		tier->passed[level] += !!tier->queues[level].length;
	tier->passed[chosen] = 0;
	return pop(ranks, tier, chosen);
}

/* Priority holds only within a group: another group's G is passed at most every other time. */
static bool must_let_by(struct kgmp_ranks *ranks)
{
	const struct kgmp_g *high = kgmp_queue_first(&ranks->ready.queues[HIGH]);
	const struct kgmp_g *normal = kgmp_queue_first(&ranks->ready.queues[NORMAL]);

	if (!high || !normal || normal->group == high->group)
		return false;
	ranks->let_by = !ranks->let_by;
	return ranks->let_by;
}

/* The next ready G, from these queues or the ring. */
struct kgmp_g *kgmp_rank_take_ready(struct kgmp_p *p)
{
	struct kgmp_ranks *ranks = &p->ranks;
	struct kgmp_tier *tier = &ranks->ready;
	unsigned int chosen;
	struct kgmp_g *g;

	if (!READ_ONCE(tier->length))
		return kgmp_ring_pop(&p->ring);
	guard(raw_spinlock_irqsave)(&ranks->lock);
	/* Move the ring's oldest G here, so that no thief takes it while it is being chosen. */
	g = tier->queues[NORMAL].length ? NULL : kgmp_ring_pop(&p->ring);
	if (g) {
		kgmp_queue_push(&tier->queues[NORMAL], g);
		count_gs(ranks, tier, 1);
	}
	chosen = choose(tier, kgmp_ring_length(&p->ring));
	return take_turn(ranks, tier, chosen == HIGH && must_let_by(ranks) ? NORMAL : chosen);
}

/* The next busy G. *@resumes says whether it is the one that kgmp_rank_put_back() queued. */
struct kgmp_g *kgmp_rank_take_busy(struct kgmp_p *p, bool *resumes)
{
	struct kgmp_ranks *ranks = &p->ranks;
	struct kgmp_tier *tier = &ranks->busy;
	const struct kgmp_g *unfinished;

	guard(raw_spinlock_irqsave)(&ranks->lock);
	unfinished = ranks->unfinished;
	ranks->unfinished = NULL;
	for (unsigned int level = HIGH; unfinished && level <= LOW; level++) {
		*resumes = kgmp_queue_first(&tier->queues[level]) == unfinished;
		if (*resumes)
			return pop(ranks, tier, level);
	}
	*resumes = false;
	return take_turn(ranks, tier, choose(tier, 0));
}

/* Appends to @gs all of the Gs in a tier of @p, or half of each priority's, rounded up. */
void kgmp_rank_take_many(struct kgmp_p *p, struct kgmp_tier *tier, bool all, struct kgmp_queue *gs)
{
	if (!READ_ONCE(tier->length))
		return;
	guard(raw_spinlock_irqsave)(&p->ranks.lock);
	for (unsigned int level = HIGH; level <= LOW; level++) {
		unsigned int left = all ? 0 : tier->queues[level].length / 2;

		while (tier->queues[level].length > left)
			kgmp_queue_push(gs, pop(&p->ranks, tier, level));
	}
}

/* Takes @g out if it waits among the busy Gs of @p. The caller need not hold @p. */
bool kgmp_rank_remove_busy(struct kgmp_p *p, struct kgmp_g *g)
{
	struct kgmp_tier *tier = &p->ranks.busy;

	if (!kgmp_p_has_busy(p))
		return false;
	guard(raw_spinlock_irqsave)(&p->ranks.lock);
	for (unsigned int level = HIGH; level <= LOW; level++) {
		if (kgmp_queue_remove(&tier->queues[level], g, MAX_LENGTH + 1)) {
			count_gs(&p->ranks, tier, -1);
			return true;
		}
	}
	return false;
}
