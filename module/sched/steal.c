// SPDX-License-Identifier: GPL-2.0-only
/* Taking work from other Ps. The thief is a P that has no ready G of its own. */
#include <linux/random.h>
#include <linux/sched/clock.h>
#include <linux/topology.h>

#include "sched/runq.h"

#define PASSES 4

/* Longer than a G takes to park after it has readied another. KASAN and lockdep slow that down. */
#define GRACE_NS \
	((IS_ENABLED(CONFIG_KASAN) || IS_ENABLED(CONFIG_LOCKDEP) ? 500 : 20) * NSEC_PER_USEC)

static void note_theft(struct kgmp_p *p, struct kgmp_p *victim, struct kgmp_g *g)
{
	kgmp_group_on(g->group, p)->counts.stolen++;
	kgmp_note(steal, p, g, victim->id);
}

static struct kgmp_g *steal_half(struct kgmp_p *p, struct kgmp_p *victim)
{
	u32 count = kgmp_ring_take_half(&victim->ring, p->batch);

	for (u32 i = 0; i < count; i++) {
		note_theft(p, victim, p->batch[i]);
		if (i)
			kgmp_ring_push(&p->ring, p->batch[i]);
	}
	return count ? p->batch[0] : NULL;
}

/* Moves half of @tier to the thief's own queues. */
static bool steal_tier(struct kgmp_p *p, struct kgmp_p *victim, struct kgmp_tier *tier)
{
	struct kgmp_queue gs = {};
	struct kgmp_g *g;

	kgmp_rank_take_many(victim, tier, false, &gs);
	if (!gs.length)
		return false;
	while ((g = kgmp_queue_pop(&gs))) {
		note_theft(p, victim, g);
		kgmp_runq_put(p, g);
	}
	return true;
}

/* Takes runnext only if the victim keeps running the same G for all of GRACE_NS. */
static struct kgmp_g *steal_next(struct kgmp_p *p, struct kgmp_p *victim)
{
	const u64 *runs = &victim->events[KGMP_EVENT_run];
	struct kgmp_g *g = READ_ONCE(victim->runnext);
	u64 runs_before, give_up;

	if (!g)
		return NULL;
	runs_before = kgmp_peek(*runs);
	give_up = local_clock() + GRACE_NS;
	do {
		cpu_relax();
		if (kgmp_peek(*runs) != runs_before || need_resched() || kgmp_p_has_mail(p))
			return NULL;
	} while (local_clock() < give_up);
	if (cmpxchg(&victim->runnext, g, NULL) != g)
		return NULL;
	WRITE_ONCE(victim->offer_next, true);
	note_theft(p, victim, g);
	return g;
}

/* Returns the G to run, or else leaves what it found, if anything, in the thief's queues. */
static struct kgmp_g *steal_from(struct kgmp_p *p, struct kgmp_p *victim, bool last_pass)
{
	struct kgmp_g *g = steal_half(p, victim);

	if (g || steal_tier(p, victim, &victim->ranks.ready))
		return g;
	if ((kgmp_p_has_woken(victim) && kgmp_inbox_take(p, victim)) || !last_pass)
		return NULL;
	if (READ_ONCE(victim->timers_due) && kgmp_timers_run(p, victim))
		return NULL;
	return steal_tier(p, victim, &victim->ranks.busy) ? NULL : steal_next(p, victim);
}

/* For a P that has only busy Gs. One pass, which leaves what it finds in the thief's queues. */
void kgmp_steal_ready(struct kgmp_p *p)
{
	unsigned int id;

	for_each_cpu_wrap(id, &p->sched->awake, p->id + 1) {
		struct kgmp_p *victim = kgmp_p_at(p->sched, id);
		struct kgmp_g *g = victim == p ? NULL : steal_from(p, victim, false);

		if (g)
			kgmp_runq_put_next(p, g);
		else if (!kgmp_p_has_ready(p) && READ_ONCE(victim->timers_due))
			kgmp_timers_run(p, victim);
		if (kgmp_p_has_ready(p))
			return;
	}
}

/* For a P that has no Gs. Like steal_from(), it may find some and still return NULL. */
struct kgmp_g *kgmp_steal(struct kgmp_p *p)
{
	int node = numa_node_id();
	u32 random = get_random_u32();

	for (int pass = 1; pass <= PASSES && !need_resched(); pass++) {
		unsigned int first = reciprocal_scale(random, nr_cpu_ids), id;

		for_each_cpu_wrap(id, &p->sched->awake, first) {
			struct kgmp_p *victim = kgmp_p_at(p->sched, id);
			struct kgmp_g *g;

			if (victim == p ||
			    (pass == 1 && cpu_to_node(READ_ONCE(victim->tick_cpu)) != node))
				continue;
			g = steal_from(p, victim, pass == PASSES);
			if (g || kgmp_p_has_runnable(p))
				return g;
		}
		random = rol32(random, 32 / PASSES);
	}
	return NULL;
}
