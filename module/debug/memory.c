// SPDX-License-Identifier: GPL-2.0-only
/* The file "memory": a line for each runtime's total, and one for each of its kinds. */
#include <linux/seq_file.h>

#include "debug/files.h"
#include "runtime/runtime.h"
#include "runtime/usage.h"

static const char *const kind_names[KGMP_MEMORY_KINDS] = {
	[KGMP_MEMORY_GLOBALS] = "globals",
	[KGMP_MEMORY_HEAP] = "heap",
	[KGMP_MEMORY_STACKS] = "stacks",
	[KGMP_MEMORY_LOCALS] = "locals",
	[KGMP_MEMORY_IDLE] = "idle",
	[KGMP_MEMORY_TASKS] = "tasks",
	[KGMP_MEMORY_CHANNELS] = "channels",
	[KGMP_MEMORY_SELECTS] = "selects",
	[KGMP_MEMORY_DESCRIPTORS] = "descriptors",
};

static void show_use(struct seq_file *out, unsigned long id, const char *kind,
		     const struct kgmp_memory_use *use, u64 limit)
{
	seq_printf(out, "%7lu %-11s %12llu %12llu %12llu %12llu\n", id, kind, use->used, use->held,
		   use->peak, limit);
}

static int memory_show(struct seq_file *out, void *unused)
{
	struct kgmp_memory_stats stats;
	struct kgmp_runtime *rt;

	seq_printf(out, "%7s %-11s %12s %12s %12s %12s\n", "runtime", "kind", "used", "held",
		   "peak", "limit");
	for (unsigned long id = 0; (rt = kgmp_runtime_get_next(&id)); id++) {
		kgmp_usage_read(rt, &stats);
		kgmp_runtime_put(rt);
		show_use(out, id, "total", &stats.total, stats.limit);
		for (int kind = 0; kind < KGMP_MEMORY_KINDS; kind++)
			show_use(out, id, kind_names[kind], &stats.kinds[kind], 0);
		cond_resched();
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(memory);

void kgmp_memory_file_create(struct dentry *directory)
{
	debugfs_create_file("memory", 0400, directory, NULL, &memory_fops);
}
