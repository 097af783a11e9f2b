// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest cpus=2
/* What a parked task costs. The debug kernel pads every allocation, so it is left out. */
#include "harness.h"
#include "lib/loads.h"

#define SLEEPERS 1000000L
#define BYTES_MAX 2560

/* The whole machine's, so that nothing is left out: tasks, tables, arena and page tables. */
static long free_bytes(void)
{
	return number_in("/proc/meminfo", "MemFree:") * 1024;
}

TEST(a_million_tasks_sleep_at_once)
{
	struct kgmp *rt = load("loads");
	long before = free_bytes(), each, in_arena;

	ASSERT_EQ(0, run(rt, "start_sleepers", SLEEPERS));
	ASSERT_EQ(SLEEPERS, await_progress(rt, SLEEPERS));
	each = (before - free_bytes()) / SLEEPERS;
	in_arena = stats_of(rt).arena_bytes / SLEEPERS;
	TH_LOG("%ld bytes each, %ld of them in the arena", each, in_arena);
	EXPECT_GT(each, in_arena);
	EXPECT_LE(each, BYTES_MAX);
	EXPECT_EQ(1, stats_of(rt).exited);

	ASSERT_EQ(0, kgmp_shutdown(rt));
	EXPECT_EQ(SLEEPERS + 1, stats_of(rt).exited);
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
