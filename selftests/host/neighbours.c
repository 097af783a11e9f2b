// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest cpus=2
/* One runtime's appetite for CPU time or memory must not hurt another. */
#include <errno.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "harness.h"
#include "cgroup.h"
#include "fixture.h"

#define MIB (1L << 20)

static long cpu_ns(struct kgmp *rt)
{
	struct kgmp_stats stats;

	kgmp_stats(rt, &stats, sizeof(stats));
	return stats.cpu_ns;
}

TEST(ten_tasks_beside_a_hundred_thousand)
{
	struct kgmp *few = load("needs"), *many = load("needs");
	long few_ns, many_ns;
	struct kgmp_job *jobs = calloc(100000, sizeof(*jobs));

	for (int i = 0; i < 100000; i++)
		jobs[i].fn = kgmp_function(many, "run_laps");
	ASSERT_EQ(100000, kgmp_submit(many, jobs, 100000));
	ASSERT_EQ(10, kgmp_submit(few, jobs, 10));
	few_ns = cpu_ns(few);
	many_ns = cpu_ns(many);
	ASSERT_TRUE(eventually(cpu_ns(many) - many_ns > 3 * KGMP_SECOND));
	few_ns = cpu_ns(few) - few_ns;
	many_ns = cpu_ns(many) - many_ns;
	TH_LOG("the ten got %ld%% of the time", 100 * few_ns / (few_ns + many_ns));
	EXPECT_GE(3 * few_ns, few_ns + many_ns);
	EXPECT_GT(*(volatile long *)kgmp_global(few, "laps"), 0);
	kgmp_unload(few);
	kgmp_unload(many);
	free(jobs);
}

TEST(tasks_channels_and_arena_are_charged_to_the_owner)
{
	struct kgmp_stats stats;
	struct kgmp *rt;
	long before;

	join_new_cgroup("charged", "max");
	rt = load("needs");
	before = memory_current();
	ASSERT_NE(NULL, kgmp_malloc(rt, 16 * MIB));
	EXPECT_GE(memory_current() - before, 15 * MIB);

	before = memory_current();
	ASSERT_EQ(0, run(rt, "make_chans", 16, MIB / sizeof(long)));
	EXPECT_GE(memory_current() - before, 15 * MIB);

	before = memory_current();
	ASSERT_EQ(0, run(rt, "spawn_sleepers", 50000));
	kgmp_stats(rt, &stats, sizeof(stats));
	EXPECT_GE(memory_current() - before - stats.stack_bytes, 50000 * 256);
	kgmp_unload(rt);
}

/* Gives 0 if the runtime was refused memory in good order. The kernel may kill it instead. */
static int run_into_the_limit(const char *function)
{
	struct kgmp *rt;

	join_new_cgroup(function, "48M");
	rt = load("needs");
	return run(rt, function, 1000000, 10000) != -ENOMEM;
}

TEST(at_a_memory_limit_only_the_offender_fails)
{
	static const char *const appetites[] = { "make_chans", "spawn_sleepers" };
	struct kgmp *neighbour = load("needs");

	for (size_t i = 0; i < ARRAY_SIZE(appetites); i++) {
		pid_t offender = fork();
		int status;

		if (!offender)
			_exit(run_into_the_limit(appetites[i]));
		ASSERT_EQ(offender, waitpid(offender, &status, 0));
		EXPECT_TRUE(!status || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
		EXPECT_EQ(0, run(neighbour, "spawn_sleepers", 1000));
	}
	kgmp_unload(neighbour);
}

TEST_HARNESS_MAIN
