// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files "runtimes" and "tasks". A position in either is an id, so no lock is
 * held from one line to the next, and what ends meanwhile is simply not listed.
 */
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include "debug/files.h"
#include "runtime/task.h"
#include "sched/events.h"

/* One line of "tasks", copied while its G could not be freed. */
struct task_line {
	struct kgmp_task_info info;
	u32 runtime;
	kgmp_step_fn step; /* of another module's G */
};

/* The list is in the order of the enum. */
static const struct trace_print_flags reasons[] = { { KGMP_WAIT_NONE, "-" },
						    KGMP_WAIT_REASONS(KGMP_REASON_SYMBOL) };

static const char *const state_names[] = {
	[KGMP_TASK_RUNNABLE] = "runnable",
	[KGMP_TASK_RUNNING] = "running",
	[KGMP_TASK_WAITING] = "waiting",
	[KGMP_TASK_BLOCKED] = "blocked",
};

static void show_group(struct seq_file *out, struct kgmp_group *group)
{
	struct kgmp_runtime *rt = kgmp_group_runtime(group);
	struct kgmp_group_counts counts;

	kgmp_group_read_counts(group, KGMP_ALL_PROCS, &counts);
	seq_printf(out, "%7u %7d %8lld %10llu %10llu", group->id, rt ? pid_vnr(rt->owner) : 0,
		   max_t(s64, counts.spawned - counts.exited, 0), counts.spawned, counts.exited);
	seq_printf(out, " %11llu %9llu %9llu %14llu", counts.runs, counts.stolen, counts.preempted,
		   counts.cpu_ns);
	seq_printf(out, " %11llu %11llu ", rt ? kgmp_arena_present_bytes(&rt->arena) : 0,
		   kgmp_budget_held(&group->budget, KGMP_MEMORY_STACKS));
	seq_escape_str(out, group->name, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
	seq_putc(out, '\n');
}

/* Shows the first group from @id on. False if there is none. */
static bool show_next_group(struct seq_file *out, unsigned long *id)
{
	struct kgmp_group *group;

	guard(spinlock)(&kgmp_groups.xa_lock);
	group = xa_find(&kgmp_groups, id, ULONG_MAX, XA_PRESENT);
	if (group)
		show_group(out, group);
	return group;
}

static int runtimes_show(struct seq_file *out, void *unused)
{
	seq_printf(out, "%7s %7s %8s %10s %10s %11s %9s %9s %14s %11s %11s %s\n", "runtime", "pid",
		   "tasks", "spawned", "exited", "runs", "stolen", "preempted", "cpu_ns",
		   "arena_bytes", "stack_bytes", "name");
	for (unsigned long id = 0; show_next_group(out, &id); id++)
		cond_resched();
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(runtimes);

static void copy_task(struct kgmp_g *g, struct task_line *line)
{
	line->runtime = g->group->id;
	if (kgmp_group_runtime(g->group)) {
		kgmp_task_describe(kgmp_task_of(g), &line->info);
		line->step = NULL;
	} else {
		kgmp_g_describe(g, &line->info);
		line->step = data_race(g->step); /* set before the G is alive */
	}
}

/*
 * A position is a group's id above a G's index. Copies the G at *@pos, or gives
 * -EAGAIN with *@pos moved on, or -ENOENT at the end.
 */
static int try_position(loff_t *pos, struct task_line *line)
{
	unsigned long id = *pos >> KGMP_ID_INDEX_BITS, index = *pos & KGMP_ID_INDEX_MAX;
	struct kgmp_group *group;
	struct kgmp_g *g;

	guard(spinlock)(&kgmp_groups.xa_lock);
	group = xa_find(&kgmp_groups, &id, ULONG_MAX, XA_PRESENT);
	if (!group)
		return -ENOENT;
	if (id != *pos >> KGMP_ID_INDEX_BITS)
		index = 0;

	guard(spinlock)(&group->ids.lock);
	g = kgmp_ids_find_alive(&group->ids, index);
	*pos = id << KGMP_ID_INDEX_BITS | (index <= group->ids.last ? index : KGMP_ID_INDEX_MAX);
	if (!g) {
		++*pos;
		return -EAGAIN;
	}
	copy_task(g, line);
	return 0;
}

static void *tasks_start(struct seq_file *out, loff_t *pos)
{
	int err;

	if (!*pos)
		return SEQ_START_TOKEN;
	do {
		cond_resched();
		err = try_position(pos, out->private);
	} while (err == -EAGAIN);
	return err ? NULL : out->private;
}

static void *tasks_next(struct seq_file *out, void *line, loff_t *pos)
{
	++*pos;
	return tasks_start(out, pos);
}

static void tasks_stop(struct seq_file *out, void *line)
{
}

static int tasks_show(struct seq_file *out, void *item)
{
	const struct task_line *line = item;

	if (item == SEQ_START_TOKEN) {
		seq_printf(out, "%12s %7s %-8s %4s %-9s %9s %s\n", "task", "runtime", "state",
			   "proc", "reason", "wait_ms", "fn");
		return 0;
	}
	seq_printf(out, "%12lld %7u %-8s %4u %-9s %9llu ", line->info.id, line->runtime,
		   state_names[line->info.state], line->info.proc, reasons[line->info.reason].name,
		   line->info.wait_ns / NSEC_PER_MSEC);
	if (line->step)
		seq_printf(out, "%ps\n", line->step);
	else
		seq_printf(out, "%u\n", line->info.fn);
	return 0;
}

static int tasks_open(struct inode *inode, struct file *file)
{
	static const struct seq_operations operations = {
		.start = tasks_start,
		.next = tasks_next,
		.stop = tasks_stop,
		.show = tasks_show,
	};

	return seq_open_private(file, &operations, sizeof(struct task_line));
}

static const struct file_operations tasks_fops = {
	.owner = THIS_MODULE,
	.open = tasks_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release_private,
};

void kgmp_group_files_create(struct dentry *directory)
{
	debugfs_create_file("runtimes", 0400, directory, NULL, &runtimes_fops);
	debugfs_create_file("tasks", 0400, directory, NULL, &tasks_fops);
}
