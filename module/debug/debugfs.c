// SPDX-License-Identifier: GPL-2.0-only
/* The schedulers' state and counters, as text. docs/observability.md has the formats. */
#include <linux/seq_file.h>

#include "debug/debugfs.h"
#include "debug/files.h"
#include "runtime/runtime.h"
#include "sched/sched.h"

static struct dentry *directory;
static ktime_t loaded_at;

static unsigned int count_sleeping_ms(const struct kgmp_sched *sched)
{
	unsigned int id, count = READ_ONCE(sched->nr_spares);

	for_each_possible_cpu(id)
		count += !!kgmp_peek(kgmp_p_at(sched, id)->resident);
	return count;
}

static unsigned int queue_length(const struct kgmp_p *p)
{
	return kgmp_ring_length(&p->ring) + !!READ_ONCE(p->runnext) + kgmp_peek(p->backlog.length);
}

/* One line, in the format that Go programs print with GODEBUG=schedtrace. */
static void show_sched(struct seq_file *out, struct kgmp_sched *sched, const char *lead)
{
	const char *separator = "";
	unsigned int id;

	seq_printf(out, "%sSCHED %lldms: gomaxprocs=%u idleprocs=%u threads=%u", lead,
		   ktime_ms_delta(ktime_get(), loaded_at), READ_ONCE(sched->nr_active),
		   READ_ONCE(sched->nr_idle), READ_ONCE(sched->nr_ms));
	seq_printf(out, " spinningthreads=%d idlethreads=%u runqueue=%u [",
		   atomic_read(&sched->nr_spinning), count_sleeping_ms(sched),
		   kgmp_global_length(sched));
	for_each_cpu(id, &sched->active) {
		seq_printf(out, "%s%u", separator, queue_length(kgmp_p_at(sched, id)));
		separator = " ";
	}
	seq_puts(out, "]\n");
}

static void show_stats(struct seq_file *out, struct kgmp_sched *sched, const char *lead)
{
	unsigned int id;

	for_each_possible_cpu(id) {
		for (int event = 0; event < KGMP_NR_EVENTS; event++)
			seq_printf(out, "%sP%u %s %llu\n", lead, id, kgmp_event_names[event],
				   kgmp_peek(kgmp_p_at(sched, id)->events[event]));
	}
	for (int event = 0; event < KGMP_NR_EVENTS; event++)
		seq_printf(out, "%soutside %s %llu\n", lead, kgmp_event_names[event],
			   kgmp_event_outside(sched, event));
	for (int event = 0; event < KGMP_NR_EVENTS; event++)
		seq_printf(out, "%stotal %s %llu\n", lead, kgmp_event_names[event],
			   kgmp_event_total(sched, event));
	seq_printf(out, "%stotal alive %lld\n", lead,
		   max_t(s64,
			 kgmp_event_total(sched, KGMP_EVENT_spawn) -
				 kgmp_event_total(sched, KGMP_EVENT_exit),
			 0));
}

/* The part of a P that must be read in one piece. */
struct p_view {
	const char *state;
	int m;
	u64 busy_ns;
};

static struct p_view view_p(const struct kgmp_p *p)
{
	struct p_view view = { .state = "idle", .m = -1 };

	guard(raw_spinlock_irqsave)(&p->sched->lock);
	view.busy_ns = p->busy_ns;
	if (cpumask_test_cpu(p->id, &p->sched->awake)) {
		view.busy_ns += ktime_get_mono_fast_ns() - p->awake_at;
		view.state = p->m ? "running" : "starved";
		view.m = p->m ? p->m->id : -1;
	} else if (!p->active) {
		view.state = "off";
	}
	return view;
}

static void show_procs(struct seq_file *out, struct kgmp_sched *sched, const char *lead)
{
	unsigned int id;

	for_each_possible_cpu(id) {
		const struct kgmp_p *p = kgmp_p_at(sched, id);
		struct p_view view = view_p(p);
		const u64 *events = p->events;

		seq_printf(out, "%s%4u %-7s %4d %5u %16llu", lead, id, view.state, view.m,
			   queue_length(p), view.busy_ns);
		seq_printf(out, " %12llu %10llu %10llu %10llu\n", kgmp_peek(events[KGMP_EVENT_run]),
			   kgmp_peek(events[KGMP_EVENT_steal]),
			   kgmp_peek(events[KGMP_EVENT_preempt]),
			   kgmp_peek(events[KGMP_EVENT_handoff]) +
				   kgmp_peek(events[KGMP_EVENT_retake]));
	}
}

/* *@proc gets the P that the M holds, or -1. */
static const char *m_state(const struct kgmp_m *m, int *proc)
{
	unsigned int id;

	*proc = -1;
	for_each_cpu(id, &m->sched->awake) {
		if (READ_ONCE(kgmp_p_at(m->sched, id)->m) == m) {
			*proc = id;
			return kgmp_peek(m->spinning) ? "spinning" : "running";
		}
	}
	return kgmp_peek(m->beside) || !list_empty(&m->spare_link) ? "idle" : "blocked";
}

/* Shows the first M from @id on. False if there is none. */
static bool show_next_m(struct seq_file *out, struct kgmp_sched *sched, const char *lead,
			unsigned long *id)
{
	struct task_struct *thread;
	const char *state;
	struct kgmp_m *m;
	int proc;

	guard(rcu)();
	m = xa_find(&sched->ms, id, ULONG_MAX, XA_PRESENT);
	thread = m ? READ_ONCE(m->task) : NULL;
	if (!thread)
		return m;
	state = m_state(m, &proc);
	seq_printf(out, "%s%4lu %7d %-8s %4d %16llu\n", lead, *id, task_pid_vnr(thread), state,
		   proc, kgmp_peek(thread->se.sum_exec_runtime));
	return true;
}

static void show_threads(struct seq_file *out, struct kgmp_sched *sched, const char *lead)
{
	for (unsigned long id = 0; show_next_m(out, sched, lead, &id); id++)
		cond_resched();
}

/* Each of these is a file for the shared scheduler, and one in private/ for all the others. */
static const struct view {
	const char *name;
	void (*show)(struct seq_file *out, struct kgmp_sched *sched, const char *lead);
	const char *header;
} views[] = {
	{ "sched", show_sched },
	{ "stats", show_stats },
	{ "procs", show_procs,
	  "proc state      m queue          busy_ns         runs     steals   preempts   handoffs" },
	{ "threads", show_threads, "   m     pid state    proc           cpu_ns" },
};

static int shared_show(struct seq_file *out, void *unused)
{
	const struct view *view = out->private;

	if (view->header)
		seq_printf(out, "%s\n", view->header);
	view->show(out, &kgmp_shared, "");
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(shared);

static int private_show(struct seq_file *out, void *unused)
{
	const struct view *view = out->private;
	struct kgmp_runtime *rt;
	char lead[16];

	if (view->header)
		seq_printf(out, "runtime %s\n", view->header);
	for (unsigned long id = 0; (rt = kgmp_runtime_get_next(&id)); id++) {
		/* In a table, it is as wide as its heading. */
		snprintf(lead, sizeof(lead), "%*lu ", view->header ? 7 : 0, id);
		if (kgmp_group_is_private(&rt->group))
			view->show(out, rt->group.sched, lead);
		kgmp_runtime_put(rt);
		cond_resched();
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(private);

void kgmp_debugfs_init(void)
{
	struct dentry *private;

	loaded_at = ktime_get();
	directory = debugfs_create_dir("kgmp", NULL);
	private = debugfs_create_dir("private", directory);
	for (const struct view *view = views; view < views + ARRAY_SIZE(views); view++) {
		debugfs_create_file(view->name, 0400, directory, (void *)view, &shared_fops);
		debugfs_create_file(view->name, 0400, private, (void *)view, &private_fops);
	}
	kgmp_group_files_create(directory);
	kgmp_memory_file_create(directory);
	kgmp_latency_create(directory);
}

void kgmp_debugfs_exit(void)
{
	debugfs_remove(directory);
	kgmp_latency_measure(false);
}
