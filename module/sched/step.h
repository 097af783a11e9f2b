/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that a step may ask of the scheduler. @self is always the G whose step is running.
 *
 *	start a G			kgmp_g_begin(), kgmp_g_launch()		g.h
 *	reuse a dead one		kgmp_gpool_get(), kgmp_gpool_put()	gpool.h
 *	wait, or end a wait		kgmp_wait_open(), kgmp_claim(), ...	park.h
 *	make a call that may sleep	kgmp_call_begin(), kgmp_block_begin()	<kgmp/kernel.h>
 *	count an event			kgmp_note()				events.h
 *	ask about its M and its P	the functions below
 *
 * Code outside sched/ includes this header, and never looks into an M or a P.
 */
#ifndef _KGMP_SCHED_STEP_H
#define _KGMP_SCHED_STEP_H

#include "sched/g.h"
#include "sched/gpool.h"
#include "sched/park.h"

/*
 * Compiled code polls within microseconds. may_goto alone allows seconds on older kernels,
 * and 250 ms on those that time it, so this must stay well below that.
 */
#define KGMP_RUNAWAY_TICKS 100

/* The M that runs the step, to be passed to the functions below. It stays the same throughout. */
static inline struct kgmp_m *kgmp_step_m(const struct kgmp_g *self)
{
	return self->m;
}

/* The step's P. A call that may sleep can leave the step with another P, or with none. */
static inline struct kgmp_p *kgmp_step_p(const struct kgmp_g *self)
{
	return self->m->p;
}

/* Where @p's part of an array from alloc_percpu() is. Only the P's holder may use that part. */
#define kgmp_per_p(array, p) per_cpu_ptr(array, (p)->id)

/* KGMP_M_SCRATCH_SIZE bytes, which are the step's until it returns. */
static inline void *kgmp_step_scratch(const struct kgmp_g *self)
{
	return self->m->scratch;
}

/* Whether the step should return KGMP_AGAIN. Unless it does so, it is sure to hold a P. */
static inline bool kgmp_step_must_end(const struct kgmp_m *m)
{
	return READ_ONCE(m->attention);
}

/* For code that cannot ask that: @flag becomes 1 at the same time. NULL before the step returns. */
static inline void kgmp_step_set_alarm(struct kgmp_m *m, u32 *flag)
{
	WRITE_ONCE(m->alarm, flag);
}

/* Whether the step has gone on for far too long since it was told to end. */
static inline bool kgmp_step_ran_away(const struct kgmp_m *m)
{
	return READ_ONCE(m->ignored_ticks) > KGMP_RUNAWAY_TICKS;
}

/* The Ps that the group's Gs can run on. */
static inline unsigned int kgmp_group_procs(const struct kgmp_group *group)
{
	return READ_ONCE(kgmp_sched.nr_active);
}

#endif
