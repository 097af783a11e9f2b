/* SPDX-License-Identifier: GPL-2.0-only */
/* Making a G runnable on the caller's own P. These run for every G, so they are inline. */
#ifndef _KGMP_SCHED_RUNQ_H
#define _KGMP_SCHED_RUNQ_H

#include "sched/sched.h"

void kgmp_runq_overflow(struct kgmp_p *p, struct kgmp_g *g);
void kgmp_runq_share_next(struct kgmp_p *p, struct kgmp_g *displaced);
void kgmp_runq_demote_next(struct kgmp_p *p);
void kgmp_runq_drain(struct kgmp_p *p, struct kgmp_queue *gs);
void kgmp_runq_put_all(struct kgmp_p *p, struct kgmp_queue *gs);
void kgmp_runq_sort_ring(struct kgmp_p *p);
void kgmp_backlog_give_up(struct kgmp_p *p);
void kgmp_inbox_put(struct kgmp_g *g);
unsigned int kgmp_inbox_take(struct kgmp_p *p, struct kgmp_p *from);

/* The caller wakes a spinner after these two, unless it is about to run @g itself. */
static __always_inline void kgmp_runq_put_in_ring(struct kgmp_p *p, struct kgmp_g *g)
{
	if (unlikely(!kgmp_ring_push(&p->ring, g)))
		kgmp_runq_overflow(p, g);
}

static __always_inline void kgmp_runq_put(struct kgmp_p *p, struct kgmp_g *g)
{
	if (unlikely(g->priority || kgmp_g_is_busy(g)))
		kgmp_rank_put(p, g);
	else
		kgmp_runq_put_in_ring(p, g);
}

/*
 * Puts @g in runnext. A G that readies another usually parks a moment later, and a thief would only
 * move the two onto different CPUs. So an idle P is woken for runnext, which is called an offer,
 * only now and then; or every time, for as long as thieves take the offers. If the first G does not
 * park after all, the tick wakes an idle P.
 */
static __always_inline void kgmp_runq_put_next(struct kgmp_p *p, struct kgmp_g *g)
{
	struct kgmp_g *displaced = NULL;

	if (unlikely(g->priority < 0) && kgmp_p_has_ready(p)) {
		kgmp_runq_share_next(p, g);
		return;
	}
	/* Thieves only empty runnext. The release pairs with the cmpxchg in steal_next(). */
	if (READ_ONCE(p->runnext))
		displaced = xchg(&p->runnext, g);
	else
		smp_store_release(&p->runnext, g); /* see above */
	if (displaced || unlikely(READ_ONCE(p->offer_next)))
		kgmp_runq_share_next(p, displaced);
}

#endif
