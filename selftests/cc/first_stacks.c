// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,debug
/* A spawned function gets a first stack of the size that it needs, unless --first-stack says. */
#include <kgmp/kgmp.h>

#include "exact_stacks.kgmp.h"
#include "fixed_stacks.kgmp.h"
#include "harness.h"
#include "scheduler.h"

#define TASKS 4000L
#define USUAL 512

enum waiter {
	SMALL,
	MEDIUM,
	LARGE
};

static struct kgmp *load_array(const void *image, size_t size)
{
	struct kgmp *rt = NULL;

	kgmp_load(&rt, image, size, NULL);
	return rt;
}

struct outcome {
	long stack_bytes, growths;
};

/* Runs TASKS of @waiter at once. Aborts if one saw its stack harmed. */
static struct outcome crowd(struct kgmp *rt, enum waiter waiter)
{
	struct kgmp_job job = { .fn = kgmp_function(rt, "crowd"), .args = { waiter, TASKS } };
	long before = scheduler_count("stack_grow");
	struct kgmp_result result;
	struct kgmp_stats stats;

	if (kgmp_submit(rt, &job, 1) != 1 || kgmp_wait(rt, &result, 1, KGMP_FOREVER) != 1 ||
	    result.status || result.value || kgmp_stats(rt, &stats, sizeof(stats)))
		abort();
	return (struct outcome){ (long)stats.stack_bytes, scheduler_count("stack_grow") - before };
}

TEST(each_function_gets_what_it_needs)
{
	static const long limits[] = { [SMALL] = USUAL / 2, [MEDIUM] = USUAL };

	for (enum waiter waiter = SMALL; waiter <= MEDIUM; waiter++) {
		struct kgmp *rt = load_array(exact_stacks, sizeof(exact_stacks));
		struct outcome outcome;

		ASSERT_NE(NULL, rt);
		outcome = crowd(rt, waiter);
		EXPECT_GT(TASKS * limits[waiter], outcome.stack_bytes);
		EXPECT_EQ(0, outcome.growths);
		kgmp_unload(rt);
	}
}

TEST(the_option_holds_for_every_function)
{
	struct kgmp *rt = load_array(fixed_stacks, sizeof(fixed_stacks));

	ASSERT_NE(NULL, rt);
	EXPECT_LE(TASKS * USUAL, crowd(rt, SMALL).stack_bytes);
	kgmp_unload(rt);
}

/* A few tasks are still on their way to the pool when the next crowd starts. */
TEST(a_reused_small_stack_grows_only_once)
{
	struct kgmp *rt = load_array(exact_stacks, sizeof(exact_stacks));

	ASSERT_NE(NULL, rt);
	crowd(rt, SMALL);
	EXPECT_LE(TASKS, crowd(rt, LARGE).growths);
	EXPECT_LT(TASKS / 2, crowd(rt, MEDIUM).growths);
	EXPECT_GT(TASKS / 2, crowd(rt, MEDIUM).growths);
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
