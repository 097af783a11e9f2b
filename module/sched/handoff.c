// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calls that block an M. Before a call that is known to block, the M hands its P off to another M,
 * and the G needs a turn: see turns.c. During a call that should not block, the M keeps its P
 * unless the tick takes it: see stall.c.
 */
#include "sched/step.h"

/* Tries the P that the M left, then any idle one. With neither, its step must end. */
void kgmp_m_regain_p(struct kgmp_m *m)
{
	struct kgmp_p *p;

	if (m->call)
		kgmp_stall_end(m);
	p = kgmp_p_take_idle(m, m->old_p);
	if (p)
		kgmp_m_take_up(m, p);
	else
		kgmp_m_raise(m);
}

/* As kgmp_m_regain_p(), in the middle of a step of @g. */
noinline void kgmp_g_regain_p(struct kgmp_g *g)
{
	struct kgmp_m *m = g->m;

	WRITE_ONCE(g->used, 0);
	kgmp_m_regain_p(m);
	kgmp_note(regain, m->p, g);
	if (m->p)
		WRITE_ONCE(g->proc, m->p->id);
}

/* The M kept its P, but the call counts as a wait: the G is ready, and lets others go first. */
static void count_as_wait(struct kgmp_g *g, struct kgmp_p *p)
{
	WRITE_ONCE(g->used, 0);
	if (p->busy.running || kgmp_p_has_ready(p) || kgmp_p_has_mail(p)) {
		p->slice_start = READ_ONCE(p->ticks) - KGMP_SLICE_TICKS;
		kgmp_m_raise(g->m);
	}
}

static void end_blocking(struct kgmp_g *g)
{
	kgmp_turn_end(g);
	g->group->sched->ops->end_blocking(g->m);
}

int kgmp_block_begin_on(struct kgmp_g *self, const void *disk, bool seldom_sleeps)
{
	struct kgmp_m *m = self->m;
	int err = kgmp_g_interrupted(self) ?: kgmp_turn_take(self, disk);

	if (err)
		return err;
	m->sched->ops->begin_blocking();
	err = kgmp_g_interrupted(self);
	if (err) {
		end_blocking(self);
		return err;
	}
	WRITE_ONCE(self->parked_at, jiffies);
	if (self->deadline != KTIME_MAX && !self->shielded)
		kgmp_timer_add(self, self->deadline);
	m->call = 0;
	/* If one file system has more calls under way than there are Ps, its calls do sleep. */
	if (seldom_sleeps && kgmp_turns_in_lane(self) <= kgmp_group_procs(self->group)) {
		kgmp_m_begin_call(m, NULL);
	} else if (m->p) {
		kgmp_note(handoff, m->p, self);
		m->old_p = m->p;
		m->p = NULL;
		kgmp_p_hand_off(m->old_p);
	}
	return 0;
}

/**
 * kgmp_block_begin() - give up the P for a call that is known to block
 * @self: The running G.
 *
 * Until kgmp_block_end(), a cancel or a drain sends the thread SIGKILL, which
 * ends an interruptible or killable sleep.
 *
 * Return: 0 if the call may go ahead. -EAGAIN if too many Gs are in such calls:
 * a wait is then open, so return KGMP_PARK, and try again in the next step.
 * Otherwise what kgmp_interrupted() says.
 */
int kgmp_block_begin(struct kgmp_g *self)
{
	return kgmp_block_begin_on(self, NULL, false);
}
EXPORT_SYMBOL_GPL(kgmp_block_begin);

/**
 * kgmp_block_end() - come back from a blocking call
 * @self: The running G.
 *
 * If no P is free, kgmp_should_yield() is now true.
 */
void kgmp_block_end(struct kgmp_g *self)
{
	if (self->timer_armed)
		kgmp_timer_remove(self);
	end_blocking(self);
	if (kgmp_m_end_call(self->m))
		count_as_wait(self, self->m->p);
	else
		kgmp_g_regain_p(self);
}
EXPORT_SYMBOL_GPL(kgmp_block_end);

/**
 * kgmp_call_begin() - mark a call that should not block, but might
 * @self: The running G.
 *
 * This costs next to nothing. If the thread does sleep, it loses its P within a
 * millisecond or so. Such a call is not interrupted, and these marks do not nest.
 */
void kgmp_call_begin(struct kgmp_g *self)
{
	kgmp_step_begin_call(self);
}
EXPORT_SYMBOL_GPL(kgmp_call_begin);

/**
 * kgmp_call_end() - come back from such a call
 * @self: The running G.
 *
 * If the P was taken and no other is free, kgmp_should_yield() is now true.
 */
void kgmp_call_end(struct kgmp_g *self)
{
	kgmp_step_end_call(self);
}
EXPORT_SYMBOL_GPL(kgmp_call_end);
