// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=debug cpus=2 schedulers=shared,private
/* A program that frees a buffer under a read must not free the kernel's pages under it. */
#include "cgroup.h"
#include "fixture.h"
#include "harness.h"
#include "lib/gate.h"

#define MIB (1L << 20)
#define SIZE (8 * MIB)

TEST(pages_outlast_the_read_that_is_filling_them)
{
	long before, buffer, fd;
	struct kgmp *rt;

	enter_scratch();
	gate_mount();
	fd = gate_file(1);
	ASSERT_LE(0, fd);
	join_new_cgroup("returned_pages", "max");
	rt = load("returned_pages");
	fd = kgmp_dup_in(rt, (int)fd);
	buffer = run(rt, "get_pages", SIZE);
	gate_shut();
	start(rt, "read_into", fd, buffer, 4096);
	await_blocked(rt, 1);

	before = memory_current();
	ASSERT_EQ(0, run(rt, "put_pages", buffer, SIZE));
	/* A slow trim stops once the read counts as stuck, and leaves the rest to later reviews. */
	EXPECT_GT(run(rt, "trim_pages"), 0);
	EXPECT_GT(memory_current(), before - 2 * MIB);
	gate_open();
	EXPECT_LT(0, collect_value(rt));
	EXPECT_TRUE(eventually(memory_current() < before - SIZE + 2 * MIB));
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
