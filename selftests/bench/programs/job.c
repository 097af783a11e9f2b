// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times one function of a task program. A case that measures something other than its own
 * duration leaves that in the global "figure". The runtime lives until stdin ends, so that
 * the driver can look at it.
 */
#include <err.h>
#include <kgmp/kgmp.h>

#include "bench.h"

static struct kgmp *rt;
static struct kgmp_job job;

static long run_job(long n)
{
	struct kgmp_result result;

	job.args[0] = n;
	must(kgmp_submit(rt, &job, 1), "submit");
	must(kgmp_wait(rt, &result, 1, KGMP_FOREVER), "wait");
	if (result.status)
		kgmp_report(rt, stderr);
	must(result.status, "job");
	return result.value;
}

int main(int argc, char **argv)
{
	const long *figure;

	if (argc != 6)
		errx(1, "usage: job shared|private IMAGE FUNCTION N WIDTH");
	rt = load_image(argv[1], argv[2]);
	job.fn = must(kgmp_function(rt, argv[3]), argv[3]);
	job.args[1] = parse_count(argv[5]);
	figure = kgmp_global(rt, "figure");

	measure(run_job, parse_count(argv[4]));
	printf(" figure=%ld\n", figure ? *figure : 0);
	fflush(stdout);
	while (getchar() != EOF)
		;
	kgmp_unload(rt);
	return 0;
}
