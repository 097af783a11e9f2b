// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock cpus=1 schedulers=shared quick=no
/* Reviews of a runtime's memory stop once nothing is left to return. */
#include <sys/mount.h>

#include "fixture.h"
#include "harness.h"

#define TRACING "/sys/kernel/tracing/"
#define PEAK (8L << 20)

/* Longer than two of their periods. */
static int reviews_in_five_seconds(void)
{
	char line[300];
	int count = 0;
	FILE *trace;

	write_file(TRACING "trace", "");
	sleep(5);
	trace = fopen(TRACING "trace", "r");
	while (fgets(line, sizeof(line), trace))
		count += !!strstr(line, "[kgmp]");
	fclose(trace);
	return count;
}

TEST(an_idle_runtime_wakes_nobody_after_its_peak_has_gone)
{
	struct kgmp *rt = load("returns");

	mount("none", TRACING, "tracefs", 0, NULL);
	write_file(TRACING "events/workqueue/workqueue_execute_start/enable", "1");
	run(rt, "put_pages", run(rt, "get_pages", PEAK), PEAK);
	EXPECT_GT(reviews_in_five_seconds(), 0);
	EXPECT_TRUE(reviews_in_five_seconds() == 0 || reviews_in_five_seconds() == 0);
	write_file(TRACING "events/workqueue/workqueue_execute_start/enable", "0");
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
