// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock cpus=1 schedulers=shared
/* A call on a segment's edge makes no trap of its own, and a stack holds little that it does not use. */
#include "harness.h"
#include "scheduler.h"

#define CALLS 2000L
#define TASKS 200

static long most_growths(struct kgmp *rt, bool waits)
{
	long most = 0;

	for (int depth = 0; depth < 24; depth++) {
		long before = scheduler_count("stack_grow"), growths;

		if (run(rt, "cross", depth, CALLS, waits) != CALLS)
			return CALLS;
		growths = scheduler_count("stack_grow") - before;
		most = growths > most ? growths : most;
	}
	return most;
}

static long stack_of_each(const char *function)
{
	struct kgmp *rt = load("segments");
	struct kgmp_stats stats;

	for (int i = 0; i < TASKS; i++)
		start(rt, function);
	await_waiters(rt, KGMP_WAIT_SLEEP, TASKS);
	kgmp_stats(rt, &stats, sizeof(stats));
	kgmp_unload(rt);
	return (long)stats.stack_bytes / TASKS;
}

TEST(segments_are_kept_across_yields_and_quick_waits)
{
	struct kgmp *rt = load("segments");

	EXPECT_LT(most_growths(rt, false), 16);
	EXPECT_LT(most_growths(rt, true), CALLS / 8);
	kgmp_unload(rt);
}

TEST(a_large_frame_takes_about_its_size)
{
	EXPECT_LT(stack_of_each("hold_large_frame"), 22 << 10);
}

TEST(a_sleeper_has_given_up_its_spare_segments)
{
	EXPECT_LT(stack_of_each("go_deep_then_sleep"), 2 << 10);
}

TEST_HARNESS_MAIN
