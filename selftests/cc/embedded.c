// SPDX-License-Identifier: GPL-2.0-only
// test: cpus=2
/* Programs built with --embed, as a host sees them: symbols, results, and tasks side by side. */
#include <errno.h>
#include <kgmp/kgmp.h>
#include <limits.h>

#include "harness.h"
#include "large_tls.kgmp.h"
#include "small_tls.kgmp.h"

#define TASKS 16
#define ROUNDS 300L

FIXTURE(program)
{
	struct kgmp *rt;
};

FIXTURE_VARIANT(program)
{
	const void *image;
	size_t size;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(program, small_tls) { small_tls, sizeof(small_tls) };
FIXTURE_VARIANT_ADD(program, large_tls) { large_tls, sizeof(large_tls) };
/* clang-format on */

FIXTURE_SETUP(program)
{
	ASSERT_EQ(0, kgmp_load(&self->rt, variant->image, variant->size, NULL));
}

FIXTURE_TEARDOWN(program)
{
	kgmp_unload(self->rt);
}

/* Runs @name(@first, @second), @name(@first + 1, @second) and so on, and sums their results. */
static long run(struct kgmp *rt, const char *name, int count, long first, long second)
{
	struct kgmp_result result;
	long sum = 0;

	for (int i = 0; i < count; i++) {
		struct kgmp_job job = { .fn = kgmp_function(rt, name),
					.args = { first + i, second } };

		if (job.fn < 0 || kgmp_submit(rt, &job, 1) != 1)
			return LONG_MIN;
	}
	for (int i = 0; i < count; i++) {
		if (kgmp_wait(rt, &result, 1, INT64_MAX) != 1 || result.status)
			return LONG_MIN;
		sum += result.value;
	}
	return sum;
}

TEST_F(program, symbols_and_results)
{
	const int *initialized = kgmp_global(self->rt, "initialized");
	const char **greeting = kgmp_global(self->rt, "greeting");

	ASSERT_TRUE(initialized && greeting);
	EXPECT_EQ(9, initialized[2]);
	EXPECT_STREQ("hello", *greeting);
	EXPECT_EQ(NULL, kgmp_global(self->rt, "hidden"));
	EXPECT_EQ(NULL, kgmp_global(self->rt, "cells"));
	EXPECT_EQ(-ENOENT, kgmp_function(self->rt, "malloc"));

	EXPECT_EQ(-5, run(self->rt, "negate", 1, 5, 0));
	EXPECT_EQ(0xfffffffaL, run(self->rt, "complement", 1, 5, 0));
	EXPECT_EQ(-2, run(self->rt, "narrow", 1, 0x1fe, 0));
	EXPECT_EQ(0xffff, run(self->rt, "narrow_unsigned", 1, -1, 0));
	EXPECT_EQ(-1, run(self->rt, "below", 1, 0, 0));
	EXPECT_EQ(0, run(self->rt, "nothing", 1, 77, 0));
}

/* The second batch gets the stacks that the first left behind. */
TEST_F(program, thread_locals_are_per_task)
{
	EXPECT_EQ(0, run(self->rt, "keep_own", TASKS, 1, 0));
	EXPECT_EQ(0, run(self->rt, "keep_own", TASKS, 100, 0));
}

TEST_F(program, contended_atomics_lose_nothing)
{
	EXPECT_EQ(0, run(self->rt, "contend", TASKS, 0, ROUNDS));
	EXPECT_EQ(0, run(self->rt, "count_wrong_totals", 1, TASKS * ROUNDS, 0));
}

TEST_F(program, all_operations_on_a_wide_atomic_take_the_same_lock)
{
	EXPECT_EQ(0, run(self->rt, "count_users_of_other_locks", 1, 0, 0));
}

TEST_HARNESS_MAIN
