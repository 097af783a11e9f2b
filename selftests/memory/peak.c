// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock cpus=1 schedulers=shared
/* What a peak leaves in the kernel goes back by itself, and then the runtime is left in peace. */
#include <errno.h>

#include "harness.h"
#include "fixture.h"

#define TRACEFS "/sys/kernel/tracing/"
#define WORK_EVENT TRACEFS "events/workqueue/workqueue_execute_start/enable"
#define WORKING_SET (192 << 10)
/* Longer than the time between two reviews of a runtime's memory. */
#define QUIET_US 2500000

static struct kgmp_memory_stats stats;

static bool has_shrunk(struct kgmp *rt, __u64 descriptors)
{
	return !kgmp_host_memory_stats(rt, &stats, sizeof(stats)) &&
	       stats.kinds[KGMP_MEMORY_TASKS].held < WORKING_SET &&
	       stats.kinds[KGMP_MEMORY_CHANNELS].held < 32 << 10 &&
	       stats.kinds[KGMP_MEMORY_SELECTS].held <= 32 << 10 &&
	       stats.kinds[KGMP_MEMORY_DESCRIPTORS].held == descriptors;
}

/* Whether a worker has run a function of the module since the last call. */
static bool has_worked(void)
{
	FILE *trace = fopen(TRACEFS "trace", "r");
	bool found = false;
	char line[512];

	while (fgets(line, sizeof(line), trace))
		found |= !!strstr(line, "[kgmp]");
	fclose(trace);
	fclose(fopen(TRACEFS "trace", "w"));
	return found;
}

TEST(pools_and_tables_shrink_and_then_nobody_wakes)
{
	struct kgmp *rt = load("objects");
	__u64 descriptors;
	int periods = 0;

	EXPECT_EQ(-EFAULT, kgmp_host_memory_stats(rt, NULL, sizeof(stats)));
	ASSERT_EQ(0, kgmp_host_memory_stats(rt, &stats, sizeof(stats)));
	EXPECT_EQ(0, stats.limit);
	descriptors = stats.kinds[KGMP_MEMORY_DESCRIPTORS].held;
	write_file(WORK_EVENT, "1");
	write_file(TRACEFS "tracing_on", "1");
	run(rt, "pass_a_peak");
	EXPECT_TRUE(eventually(has_shrunk(rt, descriptors)));
	EXPECT_GT(stats.kinds[KGMP_MEMORY_TASKS].peak, 4 * WORKING_SET);
	EXPECT_GT(stats.kinds[KGMP_MEMORY_CHANNELS].peak, 128 << 10);
	EXPECT_GT(stats.kinds[KGMP_MEMORY_SELECTS].peak, 512 << 10);
	EXPECT_GT(stats.kinds[KGMP_MEMORY_DESCRIPTORS].peak, descriptors);

	/* The pages of the tasks' stacks follow a little later. */
	for (; periods < 10 && has_worked(); periods++)
		usleep(QUIET_US);
	write_file(WORK_EVENT, "0");
	EXPECT_TRUE(periods > 0 && periods < 10);
	kgmp_host_memory_stats(rt, &stats, sizeof(stats));
	EXPECT_LT(stats.kinds[KGMP_MEMORY_STACKS].held, stats.kinds[KGMP_MEMORY_STACKS].peak / 2);
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
