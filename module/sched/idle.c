// SPDX-License-Identifier: GPL-2.0-only
/*
 * Idle Ps, sleeping Ms, and the protocol that wakes them.
 *
 * No runnable G may wait while a P is idle, yet waking a thread for every G would cost more than
 * running the G. So an M that is looking for work counts as spinning, and while one spins no other
 * M is woken. No wake-up is lost, because the two sides take these steps:
 *
 *	making a G runnable		giving up a P, or spinning
 *	  publish the G			  mark the P idle, stop spinning
 *	  smp_mb()			  smp_mb()
 *	  an idle P, and no spinner?	  work in any queue?
 *	    wake a spinner		    wake a spinner
 *
 * The barriers pair, so at least one side sees the other. A spinner that finds
 * work also takes the right-hand steps, so Ps wake one after another for as long
 * as work is left. The spinner that an idling M wakes is often itself.
 *
 * runnext is outside this protocol: see kgmp_runq_put_next().
 */
#include <kunit/visibility.h>
#include <linux/sched/clock.h>

#include "sched/runq.h"

static void mark_idle(struct kgmp_p *p)
{
	struct kgmp_sched *sched = p->sched;

	lockdep_assert_held(&sched->lock);
	WRITE_ONCE(p->m, NULL);
	WRITE_ONCE(p->offer_next, true);
	p->busy_ns += ktime_get_mono_fast_ns() - p->awake_at;
	cpumask_clear_cpu(p->id, &sched->awake);
	if (p->active) {
		__cpumask_set_cpu(p->id, &sched->idle);
		WRITE_ONCE(sched->nr_idle, sched->nr_idle + 1);
	}
}

static void leave_idle_set(struct kgmp_p *p)
{
	struct kgmp_sched *sched = p->sched;

	lockdep_assert_held(&sched->lock);
	if (cpumask_test_cpu(p->id, &sched->idle)) {
		__cpumask_clear_cpu(p->id, &sched->idle);
		WRITE_ONCE(sched->nr_idle, sched->nr_idle - 1);
	}
}

static void mark_awake(struct kgmp_p *p)
{
	struct kgmp_sched *sched = p->sched;

	leave_idle_set(p);
	p->awake_at = ktime_get_mono_fast_ns();
	cpumask_set_cpu(p->id, &sched->awake);
}

static bool is_awake(const struct kgmp_p *p)
{
	return cpumask_test_cpu(p->id, &p->sched->awake);
}

static void set_holder(struct kgmp_p *p, struct kgmp_m *m)
{
	lockdep_assert_held(&p->sched->lock);
	/* Pairs with the loads in tick() and kgmp_busy_preempt(), by their address dependency. */
	smp_store_release(&p->m, m);
}

/* Returns the thread to wake once the lock is dropped. */
static struct task_struct *give(struct kgmp_p *p, struct kgmp_m *m, bool spinning)
{
	m->spinning = spinning;
	set_holder(p, m);
	/* Pairs with the acquire in kgmp_m_take_given(). */
	smp_store_release(&m->given, p);
	return m->task;
}

static void unlink_spare(struct kgmp_m *m)
{
	list_del_init(&m->spare_link);
	WRITE_ONCE(m->sched->nr_spares, m->sched->nr_spares - 1);
}

static void set_resident(struct kgmp_p *p, struct kgmp_m *m)
{
	p->resident = m;
	if (m)
		m->beside = p;
}

static struct kgmp_m *take_resident(struct kgmp_p *p)
{
	struct kgmp_m *m = p->resident;

	p->resident = NULL;
	if (m)
		m->beside = NULL;
	return m;
}

/* The resident of @p, else the spare that ran most recently. */
static struct kgmp_m *take_sleeper(struct kgmp_p *p)
{
	struct kgmp_m *m = take_resident(p);

	if (m)
		return m;
	m = list_first_entry_or_null(&p->sched->spares, struct kgmp_m, spare_link);
	if (m)
		unlink_spare(m);
	return m;
}

/* No P may starve while any M sleeps, since making a new M can fail. */
static struct kgmp_m *take_any_resident(struct kgmp_sched *sched)
{
	unsigned int id;

	for_each_cpu(id, &sched->idle) {
		if (kgmp_p_at(sched, id)->resident)
			return take_resident(kgmp_p_at(sched, id));
	}
	return NULL;
}

/*
 * Finds an M for an awake P, and returns its thread for the caller to wake. If no M sleeps, the P
 * starves until sysmon has made one: the caller may be an interrupt, and cannot.
 */
static struct task_struct *staff(struct kgmp_p *p, bool spinning)
{
	struct kgmp_sched *sched = p->sched;
	struct kgmp_m *m = take_sleeper(p) ?: take_any_resident(sched);

	if (m)
		return give(p, m, spinning);
	/* The P has no spinner until an M comes, and must not keep others from being woken. */
	if (spinning)
		atomic_dec(&sched->nr_spinning);
	WRITE_ONCE(p->m, NULL);
	cpumask_set_cpu(p->id, &sched->starved);
	kgmp_sysmon_wake(sched);
	return NULL;
}

/* Gives @m a starved P and returns the thread to wake, or else makes @m a spare. */
static struct task_struct *shelve(struct kgmp_m *m)
{
	struct kgmp_sched *sched = m->sched;
	unsigned int id = cpumask_first(&sched->starved);

	lockdep_assert_held(&sched->lock);
	if (id < nr_cpu_ids) {
		cpumask_clear_cpu(id, &sched->starved);
		atomic_inc(&sched->nr_spinning);
		return give(kgmp_p_at(sched, id), m, true);
	}
	m->spare_since = jiffies;
	list_add(&m->spare_link, &sched->spares);
	WRITE_ONCE(sched->nr_spares, sched->nr_spares + 1);
	if (sched->nr_spares == 1)
		kgmp_sysmon_wake(sched);
	return NULL;
}

static struct task_struct *evict_resident(struct kgmp_p *p)
{
	struct kgmp_m *m = take_resident(p);

	return m ? shelve(m) : NULL;
}

static unsigned long lock_sched(struct kgmp_sched *sched) __acquires(&sched->lock)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&sched->lock, flags);
	return flags;
}

/* Interrupts stay off until after the wake-up, so RCU keeps @task from being freed. */
static void unlock_and_wake(struct kgmp_sched *sched, unsigned long flags, struct task_struct *task)
	__releases(&sched->lock)
{
	raw_spin_unlock(&sched->lock);
	if (task && task != current)
		kgmp_note_thread(m_wake, sched, NULL, task);
	if (task)
		wake_up_process(task);
	local_irq_restore(flags);
}

/* An idle P, if possible one whose resident last ran on another CPU than the caller's. */
static struct kgmp_p *pick_idle(struct kgmp_sched *sched)
{
	struct kgmp_p *fallback = NULL;
	unsigned int id;

	for_each_cpu_wrap(id, &sched->idle, raw_smp_processor_id() + 1) {
		struct kgmp_p *p = kgmp_p_at(sched, id);

		if (p->resident && task_cpu(p->resident->task) != raw_smp_processor_id())
			return p;
		if (!fallback || p->resident)
			fallback = p;
	}
	return fallback;
}

void kgmp_start_spinner(struct kgmp_sched *sched, struct kgmp_p *preferred)
{
	struct task_struct *task = NULL;
	unsigned long flags;
	struct kgmp_p *p;

	/* If the caller were preempted after the cmpxchg, no other waker could start a spinner. */
	guard(preempt)();
	if (atomic_cmpxchg(&sched->nr_spinning, 0, 1))
		return;
	flags = lock_sched(sched);
	p = preferred && cpumask_test_cpu(preferred->id, &sched->idle) ? preferred :
									 pick_idle(sched);
	if (p) {
		mark_awake(p);
		task = staff(p, true);
	} else {
		/* Under the lock, so that a P that idles after this sees no false spinner. */
		atomic_dec(&sched->nr_spinning);
	}
	unlock_and_wake(sched, flags, task);
}

/* Any context. Call it after leaving mail for @p, which may be idle or not even active. */
void kgmp_p_kick(struct kgmp_p *p)
{
	struct kgmp_sched *sched = p->sched;
	struct task_struct *task = NULL;
	unsigned long flags;

	/* Pairs with the barriers in look_again() and may_begin(). */
	smp_mb();
	if (is_awake(p)) {
		if (READ_ONCE(p->preemptible))
			kgmp_busy_preempt(p);
		if (kgmp_spinner_needed(sched))
			kgmp_start_spinner(sched, NULL);
		return;
	}
	flags = lock_sched(sched);
	if (!is_awake(p)) {
		mark_awake(p);
		task = staff(p, false);
	}
	unlock_and_wake(sched, flags, task);
}

static bool work_anywhere(struct kgmp_sched *sched)
{
	unsigned int id;

	if (kgmp_global_length(sched))
		return true;
	for_each_cpu(id, &sched->awake) {
		struct kgmp_p *p = kgmp_p_at(sched, id);

		if (kgmp_p_has_queued(p) || kgmp_p_has_mail(p))
			return true;
	}
	return false;
}

/* The right-hand side of the protocol above. @idled is the P just given up, or NULL. */
static void look_again(struct kgmp_sched *sched, struct kgmp_p *idled)
{
	/* Pairs with the barriers in kgmp_wake_spinner() and kgmp_p_kick(). */
	smp_mb();
	if (idled && kgmp_p_has_mail(idled))
		kgmp_p_kick(idled);
	if (kgmp_spinner_needed(sched) && work_anywhere(sched))
		kgmp_start_spinner(sched, idled);
}

/* False if enough Ms spin already: half as many as there are awake Ps. */
bool kgmp_m_start_spinning(struct kgmp_m *m)
{
	struct kgmp_sched *sched = m->sched;
	int busy = READ_ONCE(sched->nr_active) - READ_ONCE(sched->nr_idle);
	int spinning = atomic_read(&sched->nr_spinning);

	if (m->spinning)
		return true;
	do {
		if (2 * (spinning + 1) > busy)
			return false;
	} while (!atomic_try_cmpxchg(&sched->nr_spinning, &spinning, spinning + 1));
	m->spinning = true;
	return true;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_m_start_spinning);

/* The M has found a G. */
void kgmp_m_stop_spinning(struct kgmp_m *m)
{
	struct kgmp_sched *sched = m->sched;

	m->spinning = false;
	atomic_dec(&sched->nr_spinning);
	look_again(sched, NULL);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_m_stop_spinning);

/* The M has found nothing. It gives up its P, and is about to sleep. */
void kgmp_m_go_idle(struct kgmp_m *m)
{
	struct kgmp_sched *sched = m->sched;
	struct task_struct *task = NULL;
	struct kgmp_p *p = m->p;
	unsigned long flags;

	m->p = NULL;
	flags = lock_sched(sched);
	mark_idle(p);
	if (m->spinning) {
		m->spinning = false;
		atomic_dec(&sched->nr_spinning);
	}
	if (p->active && cpumask_empty(&sched->starved))
		set_resident(p, m);
	else
		task = shelve(m);
	unlock_and_wake(sched, flags, task);
	look_again(sched, p);
}

/* The M is new, or has lost its P. */
void kgmp_m_go_spare(struct kgmp_m *m)
{
	struct kgmp_sched *sched = m->sched;
	unsigned long flags = lock_sched(sched);

	unlock_and_wake(sched, flags, shelve(m));
}

/* Stops listing @m as a sleeper. It may have been given a P, or been retired, just before. */
void kgmp_m_withdraw(struct kgmp_m *m)
{
	guard(raw_spinlock_irqsave)(&m->sched->lock);
	if (m->beside)
		take_resident(m->beside);
	else if (!list_empty(&m->spare_link))
		unlink_spare(m);
}

/* Gives each idle P without a resident a spare, so that the P's next wake-up is quick. */
static void adopt_spares(struct kgmp_sched *sched)
{
	unsigned int id;

	for_each_cpu(id, &sched->idle) {
		struct kgmp_p *p = kgmp_p_at(sched, id);

		set_resident(p, take_sleeper(p));
	}
}

/*
 * Retires an M that has been spare for @idle_for jiffies, and returns it. Without ops->reap the M
 * frees itself, and may be gone already. *@more says whether there were any spares.
 */
struct kgmp_m *kgmp_m_retire_stale(struct kgmp_sched *sched, unsigned long idle_for, bool *more)
{
	struct kgmp_m *m;

	guard(rcu)();
	scoped_guard(raw_spinlock_irqsave, &sched->lock) {
		adopt_spares(sched);
		*more = sched->nr_spares;
		if (!*more)
			return NULL;
		m = list_last_entry(&sched->spares, struct kgmp_m, spare_link);
		if (!time_after(jiffies, m->spare_since + idle_for))
			return NULL;
		unlink_spare(m);
		WRITE_ONCE(m->retired, true);
	}
	wake_up_process(m->task);
	return m;
}

/* Makes @p idle. A borrowed P still has its resident, which a starved P may need by now. */
static struct task_struct *leave_idle(struct kgmp_p *p)
{
	mark_idle(p);
	return p->active && cpumask_empty(&p->sched->starved) ? NULL : evict_resident(p);
}

/* Passes @p, which the caller holds, to another M; or makes it idle if there is no work. */
void kgmp_p_hand_off(struct kgmp_p *p)
{
	struct kgmp_sched *sched = p->sched;
	struct task_struct *task = NULL;
	unsigned long flags;

	kgmp_busy_end(p);
	/* If no M can be had, thieves might not find runnext. */
	kgmp_runq_demote_next(p);
	flags = lock_sched(sched);
	if (kgmp_p_has_runnable(p) || kgmp_p_has_mail(p) || kgmp_global_length(sched))
		task = staff(p, false);
	else
		task = leave_idle(p);
	unlock_and_wake(sched, flags, task);
	look_again(sched, p);
}

/* For an M back from a call: @preferred if that is free, else any free P, else NULL. */
struct kgmp_p *kgmp_p_take_idle(struct kgmp_m *m, struct kgmp_p *preferred)
{
	struct kgmp_sched *sched = m->sched;
	struct task_struct *task = NULL;
	unsigned long flags = lock_sched(sched);
	struct kgmp_p *p = preferred;

	if (cpumask_test_cpu(p->id, &sched->starved)) {
		cpumask_clear_cpu(p->id, &sched->starved);
	} else {
		if (!cpumask_test_cpu(p->id, &sched->idle))
			p = pick_idle(sched);
		if (p) {
			mark_awake(p);
			task = evict_resident(p);
		}
	}
	if (p)
		set_holder(p, m);
	unlock_and_wake(sched, flags, task);
	/* A waker may have left that P starved instead of starting a spinner. */
	look_again(sched, NULL);
	return p;
}

/* Any idle P, or NULL, for an M that will soon hand it off again. Its resident sleeps on. */
struct kgmp_p *kgmp_p_borrow(struct kgmp_m *m)
{
	struct kgmp_sched *sched = m->sched;
	struct kgmp_p *p;

	guard(raw_spinlock_irqsave)(&sched->lock);
	if (!sched->nr_idle)
		return NULL;
	p = kgmp_p_at(sched, cpumask_first(&sched->idle));
	mark_awake(p);
	set_holder(p, m);
	return p;
}

/*
 * No M has to stop for this. The M of a P that is now inactive passes its Gs on when it next looks
 * for a G.
 */
void kgmp_p_set_active(struct kgmp_p *p, bool active)
{
	struct kgmp_sched *sched = p->sched;
	struct task_struct *task = NULL;
	unsigned long flags = lock_sched(sched);

	WRITE_ONCE(p->active, active);
	assign_bit(p->id, cpumask_bits(&sched->active), active);
	WRITE_ONCE(sched->nr_active, cpumask_weight(&sched->active));
	if (is_awake(p)) {
		if (p->m)
			kgmp_m_raise(p->m);
	} else if (active) {
		mark_awake(p);
		task = staff(p, false);
	} else {
		leave_idle_set(p);
		task = evict_resident(p);
	}
	unlock_and_wake(sched, flags, task);
}
