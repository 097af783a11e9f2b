// SPDX-License-Identifier: GPL-2.0-only
/* Taking work from other Ps. The thief's own queues are empty. */
#include <linux/random.h>
#include <linux/sched/clock.h>
#include <linux/topology.h>

#include "sched/runq.h"

#define PASSES 4

/* Longer than a G takes from readying another to parking, which the checkers stretch. */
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

/* Takes runnext only if its P stays with one G for the whole grace. */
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

static struct kgmp_g *take_own(struct kgmp_p *p)
{
	return xchg(&p->runnext, NULL) ?: kgmp_ring_pop(&p->ring);
}

static struct kgmp_g *steal_from(struct kgmp_p *p, struct kgmp_p *victim, bool last_pass)
{
	struct kgmp_g *g = steal_half(p, victim);

	if (g)
		return g;
	if (kgmp_p_has_woken(victim) && kgmp_inbox_take(p, victim))
		return take_own(p);
	if (!last_pass)
		return NULL;
	if (READ_ONCE(victim->timers_due) && kgmp_timers_run(p, victim))
		return take_own(p);
	return steal_next(p, victim);
}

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
			if (g)
				return g;
		}
		random = rol32(random, 32 / PASSES);
	}
	return NULL;
}
