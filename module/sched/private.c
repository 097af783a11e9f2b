// SPDX-License-Identifier: GPL-2.0-only
/*
 * A private scheduler. Its Ms and its sysmon are threads of one process, inside ioctls. So
 * cgroups, priorities, signals and credentials apply to them as to any thread.
 *
 * The kernel enforces much of that on a thread's way back to user space. An M therefore leaves its
 * ioctl whenever such work is pending. It also leaves to run an errand, which is a host call that a
 * step asks it to make. The scheduler treats the time away like any call that may sleep, so the
 * tick can take the M's P. Nothing here depends on a thread ever coming back.
 *
 * A guest is an M that any thread of the process borrows, to run one new G by itself.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/task_work.h>

#include "sched/private.h"
#include "sched/sched.h"

struct private_sched {
	struct kgmp_sched sched;
	struct mutex config_lock; /* for @closed, and changes to the active Ps */
	bool closed;
	struct kgmp_m *last_m; /* for the thread of a drain: the process may have no M left */
	struct kgmp_m *guest; /* a guest that no thread is using; taken by xchg() */
	spinlock_t guests_lock; /* for @guests */
	struct list_head guests; /* further unused guests */
};

static struct private_sched *private_of(struct kgmp_sched *sched)
{
	return container_of(sched, struct private_sched, sched);
}

/*
 * Whether resume_user_mode_work() has work to do. TIF_NOTIFY_RESUME alone does not say so, since it
 * can be set after every context switch.
 */
static bool has_work_on_return(void)
{
	bool pending = task_work_pending(current);

#ifdef CONFIG_MEMCG
	pending |= current->memcg_nr_pages_over_high;
#endif
#ifdef CONFIG_BLK_CGROUP
	pending |= !!current->throttle_disk;
#endif
	return pending && test_thread_flag(TIF_NOTIFY_RESUME);
}

/* The thread of a drain has no user space to go to. */
static bool heed_kernel(void)
{
	return (signal_pending(current) || has_work_on_return()) && !(current->flags & PF_KTHREAD);
}

static bool cannot_sleep(struct kgmp_sched *sched)
{
	return READ_ONCE(private_of(sched)->closed) || heed_kernel();
}

static void begin_blocking(void)
{
}

static void end_blocking(struct kgmp_m *m)
{
	if (signal_pending(current))
		kgmp_m_raise(m);
}

/* Ends an interruptible sleep without sending the process a signal. A killable sleep goes on. */
static void interrupt(struct kgmp_m *m)
{
	set_tsk_thread_flag(m->task, TIF_NOTIFY_SIGNAL);
	wake_up_process(m->task);
}

/* Runs every P that has no M. The group has stopped, so its Gs only exit. */
static void help_drain(struct kgmp_sched *sched)
{
	struct kgmp_m *m = private_of(sched)->last_m;

	if (cpumask_empty(&sched->starved))
		return;
	if (!m->task)
		m->task = get_task_struct(current);
	kgmp_m_go_spare(m);
	for (;;) {
		kgmp_m_withdraw(m);
		if (!kgmp_m_take_given(m))
			break;
		kgmp_schedule(m);
	}
}

/* The sleep is not freezable, or a drain could give a P to a frozen M. The M leaves instead. */
static const struct kgmp_sched_ops ops = {
	.sleep_state = TASK_INTERRUPTIBLE,
	.cannot_sleep = cannot_sleep,
	.heed_kernel = heed_kernel,
	.begin_blocking = begin_blocking,
	.end_blocking = end_blocking,
	.interrupt = interrupt,
	.help_drain = help_drain,
};

/* Moves @group, which has had no G yet, to a new scheduler with @procs Ps. */
int kgmp_private_create(struct kgmp_group *group, unsigned int procs)
{
	struct private_sched *private = kvzalloc(sizeof(*private), KGMP_GFP);

	if (!private)
		return -ENOMEM;
	private->last_m = kgmp_m_alloc(&private->sched, KGMP_GFP);
	if (!private->last_m)
		goto free;
	if (kgmp_sched_init(&private->sched, &ops, GFP_KERNEL_ACCOUNT))
		goto free_m;
	mutex_init(&private->config_lock);
	spin_lock_init(&private->guests_lock);
	INIT_LIST_HEAD(&private->guests);
	private->sched.only = group;
	group->sched = &private->sched;
	kgmp_turns_set_max(&private->sched.turns, group->max_blocking);
	kgmp_sched_set_active(&private->sched, cpu_possible_mask, procs);
	return 0;

free_m:
	kgmp_m_free(private->last_m);
free:
	kvfree(private);
	return -ENOMEM;
}

/* The group has drained. Every thread leaves, and is refused from now on. */
void kgmp_private_close(struct kgmp_sched *sched)
{
	struct kgmp_m *m;
	unsigned long id;

	scoped_guard(mutex, &private_of(sched)->config_lock) {
		/* Pairs with set_current_state(): an M that is missed below sees this. */
		smp_store_mb(private_of(sched)->closed, true);
	}
	kgmp_sysmon_wake(sched);
	guard(rcu)();
	xa_for_each(&sched->ms, id, m)
		wake_up_process(m->task);
}

/* No thread is inside. */
void kgmp_private_destroy(struct kgmp_sched *sched)
{
	struct kgmp_m *guest, *next;

	kgmp_sched_fini(sched);
	list_for_each_entry_safe(guest, next, &private_of(sched)->guests, spare_link)
		kgmp_m_free(guest);
	if (private_of(sched)->guest)
		kgmp_m_free(private_of(sched)->guest);
	kgmp_m_free(private_of(sched)->last_m);
	kvfree(private_of(sched));
}

/* Changes to @procs Ps unless that is 0, and serves as sysmon. Returns an enum kgmp_chore. */
int kgmp_private_monitor(struct kgmp_sched *sched, unsigned int procs)
{
	scoped_guard(mutex, &private_of(sched)->config_lock) {
		if (private_of(sched)->closed)
			return -ESHUTDOWN;
		if (procs)
			kgmp_sched_set_active(sched, cpu_possible_mask, procs);
	}
	return kgmp_sysmon_next_chore(sched);
}

static struct kgmp_m *join(struct kgmp_sched *sched)
{
	struct kgmp_m *m;

	if (!kgmp_m_may_add(sched))
		return ERR_PTR(-EAGAIN);
	m = kgmp_m_alloc(sched, KGMP_GFP);
	if (!m)
		return ERR_PTR(-ENOMEM);
	kgmp_m_set_thread(m, current);
	if (kgmp_m_add(m, KGMP_GFP)) {
		kgmp_m_free(m);
		return ERR_PTR(-ENOMEM);
	}
	m->is_new = true;
	return m;
}

static struct kgmp_m *find_own(struct kgmp_sched *sched, u32 id)
{
	struct kgmp_m *m;

	guard(rcu)();
	m = xa_load(&sched->ms, id);
	return m && m->task == current ? m : ERR_PTR(-ESRCH);
}

/*
 * The calling thread becomes the M with *@number again, and takes its P back if it can. If *@number
 * is 0 it becomes a new M, whose number is stored there. kgmp_private_work() must follow.
 */
struct kgmp_m *kgmp_private_enter(struct kgmp_sched *sched, u32 *number)
{
	struct kgmp_m *m;

	if (unlikely(READ_ONCE(private_of(sched)->closed)))
		return ERR_PTR(-ESHUTDOWN);
	m = likely(*number) ? find_own(sched, *number - 1) : join(sched);
	if (IS_ERR(m))
		return m;
	*number = m->id + 1;
	if (m->call && !kgmp_m_end_call(m))
		kgmp_m_regain_p(m);
	return m;
}

/* Readies the G whose errand @m has run, to run next. Call it just after kgmp_private_enter(). */
void kgmp_private_ready(struct kgmp_m *m, struct kgmp_g *g)
{
	kgmp_ready_on(m->p, g);
}

static void report_for_work(struct kgmp_m *m)
{
	kgmp_m_go_spare(m);
	if (m->is_new) {
		m->is_new = false;
		WRITE_ONCE(m->sched->sysmon.m_expected, false);
		kgmp_sysmon_wake(m->sched);
	}
}

/* Runs Gs until the thread has to leave. A step describes an errand in @errand. */
enum kgmp_work kgmp_private_work(struct kgmp_m *m, void *errand)
{
	m->errand = errand;
	m->has_errand = false;
	if (!m->p)
		report_for_work(m);
	while (m->p || kgmp_m_await_p(m)) {
		kgmp_schedule(m);
		if (m->p)
			break;
	}
	if (READ_ONCE(m->retired)) {
		kgmp_m_remove(m);
		return KGMP_WORK_RETIRED;
	}
	if (unlikely(m->spinning))
		kgmp_m_stop_spinning(m);
	kgmp_m_begin_call(m, NULL);
	return m->has_errand ? KGMP_WORK_CALL : KGMP_WORK_AGAIN;
}

/* A guest holds no reference to its thread: a tick finds it only while that thread has a P. */
static struct kgmp_m *get_guest(struct private_sched *private)
{
	struct kgmp_m *m = xchg(&private->guest, NULL);

	if (!m) {
		guard(spinlock)(&private->guests_lock);
		m = list_first_entry_or_null(&private->guests, struct kgmp_m, spare_link);
		if (m)
			list_del(&m->spare_link);
	}
	if (!m) {
		m = kgmp_m_alloc(&private->sched, KGMP_GFP);
		if (!m)
			return NULL;
		m->is_guest = true;
		m->id = U32_MAX;
	}
	WRITE_ONCE(m->task, current);
	return m;
}

static void put_guest(struct private_sched *private, struct kgmp_m *m)
{
	m = xchg(&private->guest, m);
	if (!m)
		return;
	guard(spinlock)(&private->guests_lock);
	list_add(&m->spare_link, &private->guests);
}

/*
 * Launches a new G by running it on the calling thread, one of the process's, until it first stops.
 * The thread borrows an idle P for that. False if there is none, and @g is still to be launched.
 */
bool kgmp_private_run_here(struct kgmp_g *g)
{
	struct private_sched *private = private_of(g->group->sched);
	struct kgmp_m *m = READ_ONCE(private->sched.nr_idle) ? get_guest(private) : NULL;
	struct kgmp_p *p = m ? kgmp_p_borrow(m) : NULL;

	if (p) {
		kgmp_m_take_up(m, p);
		kgmp_note(spawn, p, g, NULL);
		kgmp_execute(m, g);
		if (m->p)
			kgmp_p_hand_off(m->p);
	}
	if (m)
		put_guest(private, m);
	return p;
}
