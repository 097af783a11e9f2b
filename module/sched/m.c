// SPDX-License-Identifier: GPL-2.0-only
/* The life of an M, on whichever kind of thread. */
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "sched/grace.h"

struct kgmp_m *kgmp_m_alloc(struct kgmp_sched *sched, gfp_t gfp)
{
	struct kgmp_m *m = kzalloc(sizeof(*m), gfp);

	if (!m)
		return NULL;
	m->sched = sched;
	INIT_LIST_HEAD(&m->spare_link);
	m->scratch = kzalloc(KGMP_M_SCRATCH_SIZE, gfp);
	if (!m->scratch) {
		kfree(m);
		return NULL;
	}
	kgmp_grace_add_m(m);
	return m;
}

static void free_now(struct rcu_head *rcu)
{
	struct kgmp_m *m = container_of(rcu, struct kgmp_m, rcu);

	if (m->task && !m->is_guest)
		put_task_struct(m->task);
	kfree(m->scratch);
	kfree(m);
}

/* A tick, or an observer, may have found @m just before it left. */
void kgmp_m_free(struct kgmp_m *m)
{
	kgmp_grace_remove_m(m);
	call_rcu(&m->rcu, free_now);
}

/* The limit is an M for each turn at a blocking call, one for each stall, and two for each P. */
bool kgmp_m_may_add(const struct kgmp_sched *sched)
{
	const struct kgmp_turns *turns = &sched->turns;
	unsigned int most = max(READ_ONCE(turns->max_blocking), READ_ONCE(turns->nr_blocking));

	most += READ_ONCE(sched->nr_stalled) + 2 * num_possible_cpus();
	return READ_ONCE(sched->nr_ms) < min_t(unsigned int, most, PID_MAX_DEFAULT);
}

/* Gives @m its id, and shows it to observers. */
int kgmp_m_add(struct kgmp_m *m, gfp_t gfp)
{
	struct kgmp_sched *sched = m->sched;
	int err;

	xa_lock(&sched->ms);
	err = __xa_alloc(&sched->ms, &m->id, m, xa_limit_31b, gfp);
	WRITE_ONCE(sched->nr_ms, sched->nr_ms + !err);
	xa_unlock(&sched->ms);
	return err;
}

void kgmp_m_set_thread(struct kgmp_m *m, struct task_struct *task)
{
	WRITE_ONCE(m->task, get_task_struct(task));
	kgmp_note_thread(m_create, m->sched, NULL, task);
}

/* Undoes kgmp_m_add(), and frees @m. Nobody may be able to give it a P any more. */
void kgmp_m_remove(struct kgmp_m *m)
{
	struct kgmp_sched *sched = m->sched;

	if (m->task)
		kgmp_note_thread(m_retire, sched, NULL, m->task);
	xa_lock(&sched->ms);
	__xa_erase(&sched->ms, m->id);
	WRITE_ONCE(sched->nr_ms, sched->nr_ms - 1);
	xa_unlock(&sched->ms);
	kgmp_m_free(m);
}

/* @p has just become the M's. */
void kgmp_m_take_up(struct kgmp_m *m, struct kgmp_p *p)
{
	m->p = p;
	p->slice_start = READ_ONCE(p->ticks);
	kgmp_tick_start(p);
}

/* Takes up the P that the M has been given. False if there is none. */
bool kgmp_m_take_given(struct kgmp_m *m)
{
	/* Pairs with the release in give(). */
	struct kgmp_p *p = smp_load_acquire(&m->given);

	if (!p)
		return false;
	m->given = NULL;
	if (m->batch.on)
		kgmp_batch_woke(&m->batch, p);
	kgmp_m_take_up(m, p);
	return true;
}

/* Sleeps until @m, a resident or a spare, is given a P. After false it has no P, and is neither. */
bool kgmp_m_await_p(struct kgmp_m *m)
{
	const struct kgmp_sched_ops *ops = m->sched->ops;

	/* A spinner that stopped for need_resched() may have its P back, and so not sleep. */
	cond_resched();
	if (ops->batches && !READ_ONCE(m->given))
		kgmp_batch_review(&m->batch, kgmp_peek(m->beside));
	for (;;) {
		set_current_state(ops->sleep_state);
		if (READ_ONCE(m->given) || READ_ONCE(m->retired) || ops->cannot_sleep(m->sched))
			break;
		if (m->batch.on)
			kgmp_batch_sleep(&m->batch);
		else
			schedule();
	}
	__set_current_state(TASK_RUNNING);
	if (!READ_ONCE(m->given))
		kgmp_m_withdraw(m);
	return kgmp_m_take_given(m);
}
