// SPDX-License-Identifier: GPL-2.0-only
/* Stacks that grow, are reused, and run out. */
#include "harness.h"
#include "lib/loads.h"

#define DEPTH 100000L
#define SUM (DEPTH * (DEPTH + 1) / 2)

/* The cause of the panic that recursion without end must come to, or -1. */
static int recurse_to_death(struct kgmp *rt)
{
	struct kgmp_status status;

	start(rt, "recurse", -1);
	if (collect(rt).status != -ENOTRECOVERABLE || kgmp_status(rt, &status, sizeof(status)))
		return -1;
	return status.ending == KGMP_ENDING_PANIC ? status.code : -1;
}

TEST(deep_recursion_works_and_endless_recursion_panics)
{
	struct kgmp *rt = load_with("loads", (struct kgmp_options){ .max_stack = 32 << 20 });
	unsigned long first;

	ASSERT_EQ(SUM, run(rt, "recurse", DEPTH));
	first = stats_of(rt).arena_bytes;
	EXPECT_GT(first, DEPTH * sizeof(long));
	for (int i = 0; i < 5; i++)
		ASSERT_EQ(SUM, run(rt, "recurse", DEPTH));
	/* Without reuse it would be six times as much. */
	EXPECT_LT(stats_of(rt).arena_bytes, 2 * first);

	EXPECT_EQ(KGMP_CAUSE_STACK_OVERFLOW, recurse_to_death(rt));
	kgmp_unload(rt);
}

TEST(memory_for_stacks_runs_out_in_one_runtime_alone)
{
	struct kgmp_options small = { .max_memory = 4 << 20 };
	struct kgmp *spawner = load_with("loads", small), *recurser = load_with("loads", small);

	EXPECT_EQ(-ENOMEM, run(spawner, "start_sleepers", 1000000));
	EXPECT_GT(stats_of(spawner).spawned, 1000);
	EXPECT_EQ(5050, run(recurser, "recurse", 100));

	EXPECT_EQ(KGMP_CAUSE_STACK_MEMORY, recurse_to_death(recurser));
	EXPECT_EQ(1, stats_of(spawner).exited);
	kgmp_unload(recurser);
	kgmp_unload(spawner);
}

TEST_HARNESS_MAIN
