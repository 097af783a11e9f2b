// SPDX-License-Identifier: GPL-2.0-only
/* How tasks spread over the Ps, and share the CPUs with processes. */
#include <sched.h>
#include <time.h>

#include "harness.h"
#include "lib/loads.h"

FIXTURE(procs)
{
	struct kgmp *rt;
	long count;
};

FIXTURE_SETUP(procs)
{
	use_procs(0);
	self->rt = load("loads");
	self->count = stats_of(self->rt).maxprocs;
}

FIXTURE_TEARDOWN(procs)
{
	kgmp_unload(self->rt);
	use_procs(0);
}

static long procs_that_ran_tasks(struct kgmp *rt)
{
	struct kgmp_stats share;
	long count = 0;

	for (int p = 0; p < (int)stats_of(rt).nr_procs; p++)
		count += !kgmp_proc_stats(rt, p, &share, sizeof(share)) && share.cpu_ns;
	return count;
}

/* The loops never end, so a P that stayed idle would stay so for good. */
TEST_F(procs, work_spawned_on_one_is_stolen_by_the_others)
{
	start(self->rt, "spawn_loops", self->count);
	await_progress(self->rt, self->count);
	EXPECT_TRUE(eventually(procs_that_ran_tasks(self->rt) == self->count));
	EXPECT_GE(stats_of(self->rt).stolen, self->count - 1UL);
	EXPECT_EQ(0, stop_load(self->rt));
}

static long cpu_time_ms(void)
{
	return clock() / (CLOCKS_PER_SEC / 1000);
}

TEST_F(procs, a_process_runs_beside_endless_loops)
{
	long began;

	start(self->rt, "spawn_loops", self->count);
	await_progress(self->rt, self->count);
	/*
	 * Each sleep gives the CPU back to a loop, which must then let go of it again. Left to the
	 * kernel's own bound on a BPF loop, that would take seconds each time.
	 */
	began = time(NULL);
	for (int i = 0; i < 100; i++)
		usleep(1000);
	EXPECT_LE(time(NULL) - began, 20);
	for (began = cpu_time_ms(); cpu_time_ms() - began < 50;)
		;
	EXPECT_EQ(0, stop_load(self->rt));
}

/* An idle M may look in once in a tick or so, but not once in a message. */
TEST_F(procs, ping_pong_stays_on_one)
{
	long rounds = 100000 / kernel_slowdown();
	long wakes = scheduler_count("m_wake");

	ASSERT_EQ(rounds, run(self->rt, "ping_pong", rounds));
	wakes = scheduler_count("m_wake") - wakes;
	TH_LOG("%ld round trips, %ld Ms woken, %lu steals", rounds, wakes,
	       stats_of(self->rt).stolen);
	EXPECT_LT(wakes, rounds / 5);
	EXPECT_LT(stats_of(self->rt).stolen, rounds / 10UL);
}

/*
 * A batch has a task for every P, and each spins until all run. So all but one must be stolen, or
 * else wait for a preemption beside an idle P. A busy host makes some do that, so it may retry.
 */
static bool batches_are_stolen(struct kgmp *rt, long size)
{
	enum {
		ROUNDS = 16
	};
	unsigned long before = stats_of(rt).stolen;

	run(rt, "run_batches", ROUNDS, size);
	return stats_of(rt).stolen - before >= ROUNDS * (size - 1) / 2UL;
}

TEST_F(procs, a_batch_reaches_those_that_are_going_idle)
{
	for (int tries = 1; !batches_are_stolen(self->rt, self->count); tries++)
		ASSERT_LT(tries, 50);
}

/* A private scheduler follows the process's affinity, but looks at it only twice a second. */
static bool change_procs(struct kgmp *rt, unsigned int count)
{
	cpu_set_t cpus = {};

	if (!is_private()) {
		use_procs(count);
		return true;
	}
	for (unsigned int cpu = 0; cpu < count; cpu++)
		CPU_SET(cpu, &cpus);
	return !sched_setaffinity(0, sizeof(cpus), &cpus) &&
	       eventually(stats_of(rt).maxprocs == count);
}

TEST_F(procs, every_task_runs_once_while_maxprocs_keeps_changing)
{
	struct kgmp_stats stats;

	start(self->rt, "run_rounds_until_stopped", 0);
	await_progress(self->rt, 1);
	for (long i = 0; i < (is_private() ? 8 : 1000 / kernel_slowdown()); i++)
		ASSERT_TRUE(change_procs(self->rt, 1 + i * 5 % self->count));
	await_progress(self->rt, await_progress(self->rt, 0) + 1);
	ASSERT_EQ(0, stop_load(self->rt));
	ASSERT_EQ(0, kgmp_shutdown(self->rt));
	stats = stats_of(self->rt);
	EXPECT_EQ(stats.spawned, stats.exited);
}

TEST_HARNESS_MAIN
