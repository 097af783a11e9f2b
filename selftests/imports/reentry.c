// SPDX-License-Identifier: GPL-2.0-only
/* An import may call libkgmp, though on a private scheduler its thread is an M. */
#include "harness.h"
#include "scheduler.h"

static struct kgmp *rt;

static long *box(long value)
{
	long *cell = kgmp_malloc(rt, sizeof(*cell));

	*cell = value;
	return cell;
}

TEST(an_import_allocates_for_its_caller_on_one_p)
{
	const struct kgmp_import imports[] = { { "box", (void (*)(void))box }, {} };
	struct kgmp_job job = { .args = { 43 } };
	struct kgmp_result result;

	rt = load_on(1, "reentry", (struct kgmp_options){ .imports = imports });
	EXPECT_EQ(42, run(rt, "unbox", 42));
	job.fn = kgmp_function(rt, "unbox");
	ASSERT_EQ(0, kgmp_call(rt, &job, &result));
	EXPECT_EQ(43, result.value);
	kgmp_unload(rt);
	use_procs(0);
}

TEST_HARNESS_MAIN
