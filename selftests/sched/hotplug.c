// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest cpus=2 schedulers=shared
/* A CPU leaves and comes back under load. */
#include "harness.h"
#include "lib/loads.h"

#define SECOND_CPU "/sys/devices/system/cpu/cpu1/online"

static void await_more_rounds(struct kgmp *rt)
{
	await_progress(rt, await_progress(rt, 0) + 2);
}

TEST(no_task_or_timer_is_left_on_a_cpu_that_goes)
{
	struct kgmp *rt = load("loads");

	start(rt, "run_rounds_until_stopped", 0);
	for (int i = 0; i < 3; i++) {
		await_more_rounds(rt);
		write_file(SECOND_CPU, "0");
		EXPECT_EQ(1, stats_of(rt).maxprocs);
		await_more_rounds(rt);
		write_file(SECOND_CPU, "1");
		EXPECT_EQ(2, stats_of(rt).maxprocs);
	}
	EXPECT_EQ(0, stop_load(rt));
	kgmp_unload(rt);
}

/* Ms are kept off a CPU that goes, and the kernel would not let them back by itself. */
TEST(ms_return_to_a_cpu_that_has_come_back)
{
	const char *any_is_confined = "pgrep ^kgmp/ | xargs -n1 taskset -cp | grep -qv ': 0,1$'";
	const char *one_is_there = "ps -eo psr=,comm= | grep -q '^ *1 kgmp/'";
	struct kgmp *rt = load("loads");

	start(rt, "spawn_loops", 2);
	await_progress(rt, 2);
	write_file(SECOND_CPU, "0");
	write_file(SECOND_CPU, "1");
	EXPECT_TRUE(eventually(system(any_is_confined) && !system(one_is_there)));
	EXPECT_EQ(0, stop_load(rt));
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
