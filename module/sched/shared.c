// SPDX-License-Identifier: GPL-2.0-only
/*
 * The shared scheduler, which serves every group that has no private one. Its threads are
 * kthreads. It has a P for each CPU that is online and not isolated, up to maxprocs.
 *
 * Its Ms may run on any of those CPUs. The kernel prefers the one where an M last ran, and moves
 * the M when a real-time thread takes that one. An M that was bound to a CPU would have to wait
 * instead, and so would its G.
 */
#include <kunit/visibility.h>
#include <linux/cpuhotplug.h>
#include <linux/freezer.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/sched/isolation.h>
#include <linux/sched/signal.h>

#include "sched/shared.h"

struct kgmp_sched kgmp_shared;
EXPORT_SYMBOL_IF_KUNIT(kgmp_shared);

static DEFINE_MUTEX(config_lock); /* for the five below, and changes to the active Ps */
static unsigned int maxprocs; /* 0: as many as there are CPUs */
static unsigned int max_blocking = 1024;
static struct cpumask online;
static struct cpumask usable;
static bool running; /* parameters can be written before the start and after the end */

static enum cpuhp_state hotplug_state;
static struct task_struct *sysmon;

static void choose_ps(void)
{
	unsigned int cpu;

	lockdep_assert_held(&config_lock);
	cpumask_clear(&usable);
	for_each_cpu(cpu, &online) {
		if (!cpu_is_isolated(cpu))
			__cpumask_set_cpu(cpu, &usable);
	}
	if (cpumask_empty(&usable))
		cpumask_copy(&usable, &online);
	kgmp_sched_set_active(&kgmp_shared, &usable, maxprocs ?: UINT_MAX);
}

static void reconfigure(void)
{
	if (!running)
		return;
	choose_ps();
	kgmp_turns_set_max(&kgmp_shared.turns, max_blocking);
	kgmp_sysmon_ask_review(&kgmp_shared);
}

int kgmp_set_maxprocs(unsigned int count)
{
	if (count > num_possible_cpus())
		return -ERANGE;
	guard(mutex)(&config_lock);
	maxprocs = count;
	reconfigure();
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_set_maxprocs);

static int write_maxprocs(const char *text, const struct kernel_param *param)
{
	unsigned int count;

	return kstrtouint(text, 0, &count) ?: kgmp_set_maxprocs(count);
}

static int read_maxprocs(char *text, const struct kernel_param *param)
{
	return sysfs_emit(text, "%u\n", READ_ONCE(kgmp_shared.nr_active));
}

static const struct kernel_param_ops maxprocs_ops = {
	.set = write_maxprocs,
	.get = read_maxprocs,
};
module_param_cb(maxprocs, &maxprocs_ops, NULL, 0644);
MODULE_PARM_DESC(maxprocs, "CPUs that run tasks (default 0: all that are not isolated)");

static int write_max_blocking(const char *text, const struct kernel_param *param)
{
	int err;

	guard(mutex)(&config_lock);
	err = param_set_uint_minmax(text, param, 1, KGMP_BLOCKING_LIMIT);
	reconfigure();
	return err;
}

static const struct kernel_param_ops max_blocking_ops = {
	.set = write_max_blocking,
	.get = param_get_uint,
};
module_param_cb(max_blocking, &max_blocking_ops, &max_blocking, 0644);
MODULE_PARM_DESC(max_blocking, "Tasks in blocking calls at once, in all runtimes (default 1024)");

static int set_online(unsigned int cpu, bool is_online)
{
	guard(mutex)(&config_lock);
	assign_bit(cpu, cpumask_bits(&online), is_online);
	reconfigure();
	return 0;
}

static int cpu_came(unsigned int cpu)
{
	return set_online(cpu, true);
}

static int cpu_went(unsigned int cpu)
{
	return set_online(cpu, false);
}

/* Keeps an M to the usable CPUs. Only sysmon calls it, and a change of CPUs brings a new review. */
static void confine(struct task_struct *task)
{
	static struct cpumask cpus;

	scoped_guard(mutex, &config_lock)
		cpumask_copy(&cpus, &usable);
	if (!cpumask_equal(&task->cpus_mask, &cpus))
		set_cpus_allowed_ptr(task, &cpus);
}

static void review(void)
{
	struct kgmp_m *m;
	unsigned long id;

	scoped_guard(mutex, &config_lock)
		choose_ps();
	xa_for_each(&kgmp_shared.ms, id, m)
		confine(m->task);
}

static int m_main(void *data)
{
	struct kgmp_m *m = data;

	set_freezable();
	allow_kernel_signal(SIGKILL);
	while (kgmp_m_await_p(m))
		kgmp_schedule(m);
	return 0;
}

/* If this fails, sysmon asks again. */
static void make_m(void)
{
	struct kgmp_m *m = kgmp_m_alloc(&kgmp_shared, GFP_KERNEL);
	struct task_struct *task;

	if (!m)
		return;
	if (kgmp_m_add(m, GFP_KERNEL)) {
		kgmp_m_free(m);
		return;
	}
	task = kthread_run(m_main, m, "kgmp/%u", m->id);
	if (IS_ERR(task)) {
		kgmp_m_remove(m);
		return;
	}
	kgmp_m_set_thread(m, task);
	confine(task);
	kgmp_m_go_spare(m);
	WRITE_ONCE(kgmp_shared.sysmon.m_expected, false);
}

static int sysmon_main(void *unused)
{
	set_user_nice(current, MIN_NICE);
	while (!kthread_should_stop()) {
		int chore = kgmp_sysmon_next_chore(&kgmp_shared);

		if (chore == KGMP_CHORE_MAKE_M)
			make_m();
		else if (chore == KGMP_CHORE_REVIEW)
			review();
	}
	return 0;
}

static bool cannot_sleep(struct kgmp_sched *sched)
{
	return kthread_should_stop();
}

static bool heed_kernel(void)
{
	try_to_freeze();
	return false;
}

/* The freezer cannot get a kernel thread out of a call, and must not wait for it. */
static void begin_blocking(void)
{
	current->flags |= PF_NOFREEZE;
}

static void end_blocking(struct kgmp_m *m)
{
	current->flags &= ~PF_NOFREEZE;
	if (signal_pending(current))
		flush_signals(current);
}

static void interrupt(struct kgmp_m *m)
{
	send_sig(SIGKILL, m->task, 1);
}

static void reap(struct kgmp_m *m)
{
	kthread_stop(m->task);
	kgmp_m_remove(m);
}

static const struct kgmp_sched_ops ops = {
	.sleep_state = TASK_IDLE | TASK_FREEZABLE,
	.batches = true,
	.cannot_sleep = cannot_sleep,
	.heed_kernel = heed_kernel,
	.begin_blocking = begin_blocking,
	.end_blocking = end_blocking,
	.interrupt = interrupt,
	.reap = reap,
};

static void set_running(bool is_running)
{
	guard(mutex)(&config_lock);
	running = is_running;
}

/* No P is active, so each M becomes a spare, though a late timer may still wake it once. */
static void stop(void)
{
	set_running(false);
	kthread_stop(sysmon);
	while (kgmp_shared.nr_ms) {
		bool more;
		struct kgmp_m *m = kgmp_m_retire_stale(&kgmp_shared, 0, &more);

		if (m)
			reap(m);
		else
			schedule_timeout_uninterruptible(1);
	}
	kgmp_sched_fini(&kgmp_shared);
	/* The Ms of every scheduler, private ones too, are freed by call_rcu(). */
	rcu_barrier();
}

int kgmp_shared_init(void)
{
	int err = kgmp_sched_init(&kgmp_shared, &ops, GFP_KERNEL);

	if (err)
		return err;
	sysmon = kthread_run(sysmon_main, NULL, "kgmp-sysmon");
	if (IS_ERR(sysmon)) {
		kgmp_sched_fini(&kgmp_shared);
		return PTR_ERR(sysmon);
	}
	set_running(true);
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "kgmp:online", cpu_came, cpu_went);
	if (err < 0) {
		stop();
		return err;
	}
	hotplug_state = err;
	return 0;
}

/* No group is left, and so no G. */
void kgmp_shared_exit(void)
{
	cpuhp_remove_state(hotplug_state);
	stop();
}
