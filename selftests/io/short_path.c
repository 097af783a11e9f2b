// SPDX-License-Identifier: GPL-2.0-only
// test: cpus=2
/* The short paths of reads and writes. The assertions are in tasks/. */
#include "harness.h"
#include "scheduler.h"

TEST(no_byte_is_lost_or_doubled)
{
	struct kgmp *rt = load_on(1, "short_path", (struct kgmp_options){});

	enter_scratch();
	run(rt, "drained_reads", 0);
	run(rt, "page_edges", 0);
	use_procs(0);
	rt = load("short_path");
	run(rt, "small_writes", 0);
}

TEST_HARNESS_MAIN
