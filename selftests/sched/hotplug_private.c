// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest cpus=2 schedulers=private
/* A CPU leaves and comes back under a private scheduler, which follows when it next looks. */
#include "harness.h"
#include "lib/loads.h"

TEST(its_ps_and_ms_follow_and_no_task_is_lost)
{
	const char *all_may_use_both = "test $(taskset -acp $PPID | sed 's/.*: //' | uniq) = 0,1";
	struct kgmp *rt = load("loads");

	start(rt, "run_rounds_until_stopped", 0);
	for (unsigned int i = 0; i < 6; i++) {
		await_progress(rt, await_progress(rt, 0) + 2);
		write_file("/sys/devices/system/cpu/cpu1/online", i % 2 ? "1" : "0");
		EXPECT_TRUE(eventually(stats_of(rt).maxprocs == 1 + i % 2));
	}
	EXPECT_TRUE(eventually(!system(all_may_use_both)));
	EXPECT_EQ(0, stop_load(rt));
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
