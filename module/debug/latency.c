// SPDX-License-Identifier: GPL-2.0-only
/*
 * A histogram of the time from runnable to running. It reads the clock twice per run, so it
 * attaches to the tracepoints, and costs nothing until it is turned on.
 */
#include <linux/kstrtox.h>
#include <linux/seq_file.h>

#include "debug/files.h"
#include "sched/events.h"

/* Bucket n > 0 holds the times from 2^(n-1) ns to below 2^n, and the last one all above. */
#define BUCKETS 40

static DEFINE_MUTEX(lock); /* for turning it on and off */
static bool measuring;
static u64 started_at;
static DEFINE_PER_CPU(u64, histogram[BUCKETS]);

static void became_runnable(void *unused, int proc, struct kgmp_g *g)
{
	g->ready_at = ktime_get_mono_fast_ns();
}

static void was_readied(void *unused, int proc, struct kgmp_g *g, const struct kgmp_g *by)
{
	became_runnable(unused, proc, g);
}

static void call_ended(void *unused, int proc, struct kgmp_g *g)
{
	if (proc < 0)
		became_runnable(unused, proc, g);
}

static void runs(void *unused, int proc, struct kgmp_g *g)
{
	s64 waited = ktime_get_mono_fast_ns() - g->ready_at;

	if (g->ready_at >= READ_ONCE(started_at))
		this_cpu_inc(histogram[min(fls64(max(waited, 0LL)), BUCKETS - 1)]);
	g->ready_at = 0;
}

static void stop(void)
{
	unregister_trace_kgmp_run(runs, NULL);
	unregister_trace_kgmp_spawn(was_readied, NULL);
	unregister_trace_kgmp_wake(was_readied, NULL);
	unregister_trace_kgmp_yield(became_runnable, NULL);
	unregister_trace_kgmp_preempt(became_runnable, NULL);
	unregister_trace_kgmp_regain(call_ended, NULL);
	tracepoint_synchronize_unregister();
	WRITE_ONCE(measuring, false);
}

static int start(void)
{
	int cpu, err;

	for_each_possible_cpu(cpu)
		memset(per_cpu_ptr(&histogram[0], cpu), 0, sizeof(histogram));
	/* A G's ready_at counts only if it was set after all the probes were attached. */
	WRITE_ONCE(started_at, U64_MAX);
	err = register_trace_kgmp_run(runs, NULL);
	err = err ?: register_trace_kgmp_spawn(was_readied, NULL);
	err = err ?: register_trace_kgmp_wake(was_readied, NULL);
	err = err ?: register_trace_kgmp_yield(became_runnable, NULL);
	err = err ?: register_trace_kgmp_preempt(became_runnable, NULL);
	err = err ?: register_trace_kgmp_regain(call_ended, NULL);
	if (err) {
		stop();
		return err;
	}
	WRITE_ONCE(started_at, ktime_get_mono_fast_ns());
	WRITE_ONCE(measuring, true);
	return 0;
}

int kgmp_latency_measure(bool on)
{
	guard(mutex)(&lock);
	if (measuring)
		stop();
	return on ? start() : 0;
}

static int latency_show(struct seq_file *out, void *unused)
{
	seq_puts(out, READ_ONCE(measuring) ? "# on\n" : "# off: write 1 here to measure\n");
	seq_printf(out, "%13s %13s %12s\n", "from_ns", "below_ns", "runs");
	for (int bucket = 0; bucket < BUCKETS; bucket++) {
		u64 count = 0;
		int cpu;

		for_each_possible_cpu(cpu)
			count += data_race(per_cpu(histogram[bucket], cpu)); /* may lag */
		if (count)
			seq_printf(out, "%13llu %13llu %12llu\n", BIT_ULL(bucket) / 2,
				   bucket < BUCKETS - 1 ? BIT_ULL(bucket) : S64_MAX, count);
	}
	return 0;
}

static ssize_t latency_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	bool on;

	return kstrtobool_from_user(text, size, &on) ?: kgmp_latency_measure(on) ?: size;
}
DEFINE_SHOW_STORE_ATTRIBUTE(latency);

void kgmp_latency_create(struct dentry *directory)
{
	debugfs_create_file("latency", 0600, directory, NULL, &latency_fops);
}
