/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that a step may ask of the scheduler. @self is always the G whose step is running.
 *
 *	start a G			kgmp_g_begin(), kgmp_g_launch()		g.h
 *	reuse a dead one		kgmp_gpool_get(), kgmp_gpool_put()	gpool.h
 *	wait, or end a wait		kgmp_wait_open(), kgmp_claim(), ...	park.h
 *	make a call that may sleep	kgmp_call_begin(), kgmp_block_begin()	<kgmp/kernel.h>
 *	count an event			kgmp_note()				events.h
 *	keep what it finds from going	kgmp_grace_enter(), kgmp_grace_exit()	grace.h
 *	ask about its M and its P	the functions below
 *
 * Code outside sched/ includes this header, and never looks into an M or a P.
 */
#ifndef _KGMP_SCHED_STEP_H
#define _KGMP_SCHED_STEP_H

#include "sched/g.h"
#include "sched/gpool.h"
#include "sched/grace.h"
#include "sched/park.h"

/*
 * A step that ignores its preempt flag for this long ends its runtime. Compiled code polls the flag
 * within microseconds. BPF's may_goto would end the step too, but only after seconds on older
 * kernels and 250 ms on those that time it, so this must stay well below that.
 */
#define KGMP_RUNAWAY_TICKS 100
#define KGMP_MAX_SLOW_ERRANDS 64

/* The M that runs the step, for the functions below. It does not change during the step. */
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

/* Whether the step should return KGMP_AGAIN. While this is false, the step is sure to hold a P. */
static inline bool kgmp_step_must_end(const struct kgmp_m *m)
{
	return READ_ONCE(m->attention);
}

/*
 * For code that cannot call kgmp_step_must_end(): *@flag becomes 1 when the step should end. Pass
 * NULL before the step returns. Another CPU may still write to *@flag for an RCU grace period.
 */
static inline void kgmp_step_set_alarm(struct kgmp_m *m, u32 *flag)
{
	WRITE_ONCE(m->alarm, flag);
}

/* Whether the step has gone on for far too long since it was told to end. */
static inline bool kgmp_step_ran_away(const struct kgmp_m *m)
{
	return READ_ONCE(m->ignored_ticks) > KGMP_RUNAWAY_TICKS;
}

/* Whether the M is a thread of the group's owner, with the owner's credentials and cgroups. */
static inline bool kgmp_step_is_on_owner(const struct kgmp_g *self)
{
	return self->m->errand || self->m->is_guest;
}

/* Whether the M is a guest: a thread of the owner that has its own program's signal mask. */
static inline bool kgmp_step_is_on_guest(const struct kgmp_g *self)
{
	return self->m->is_guest;
}

/*
 * Asks the M to make a call in user space as soon as this step has parked. Returns where to
 * describe the call; or NULL if the M is a kthread, or if too many are held up in such calls.
 */
static inline void *kgmp_step_send_on_errand(struct kgmp_g *self)
{
	struct kgmp_m *m = self->m;

	if (!m->errand || !m->p || READ_ONCE(m->sched->nr_stalled) >= KGMP_MAX_SLOW_ERRANDS)
		return NULL;
	m->has_errand = true;
	m->p->woke_thread = true;
	kgmp_m_raise(m);
	return m->errand;
}

/* Opens a wait that ends at once, so that the M can handle a signal or pass the G to another M. */
static inline void kgmp_step_make_way(struct kgmp_g *self)
{
	kgmp_wait_open_uninterruptible(self, KGMP_WAIT_THREAD);
	if (kgmp_claim(self, 0))
		kgmp_ready(NULL, self);
	kgmp_m_raise(self->m);
}

/* kgmp_call_begin() and kgmp_call_end(), inline. */
static __always_inline void kgmp_step_begin_call(struct kgmp_g *self)
{
	kgmp_m_begin_call(self->m, self->group);
}

static __always_inline void kgmp_step_end_call(struct kgmp_g *self)
{
	if (!kgmp_m_end_call(self->m))
		kgmp_g_regain_p(self);
}

/*
 * kgmp_block_begin() for a call on the file system that @disk identifies. With @seldom_sleeps, the
 * M keeps its P unless the call does sleep.
 */
int kgmp_block_begin_on(struct kgmp_g *self, const void *disk, bool seldom_sleeps);

/* The step has woken a thread, which should get the CPU before a busy G does. */
static inline void kgmp_step_woke_thread(struct kgmp_g *self)
{
	if (self->m->p)
		self->m->p->woke_thread = true;
}

/* The G with @id holds a lock that is wanted. If it is busy, it counts as ready for a moment. */
void kgmp_hasten(struct kgmp_group *group, s64 id);

/* @priority is -1, 0 or 1. Gs that @self starts inherit it. */
static inline void kgmp_step_set_priority(struct kgmp_g *self, int priority)
{
	WRITE_ONCE(self->priority, priority);
}

/* The number of Ps that the group's Gs can run on. */
static inline unsigned int kgmp_group_procs(const struct kgmp_group *group)
{
	return READ_ONCE(group->sched->nr_active);
}

#endif
