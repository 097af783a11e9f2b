// SPDX-License-Identifier: GPL-2.0-only
/* Submits empty jobs a batch at a time, and collects each batch before the next. */
#include <err.h>
#include <kgmp/kgmp.h>
#include <stdlib.h>

#include "bench.h"

static struct kgmp *rt;
static struct kgmp_job *jobs;
static struct kgmp_result *results;
static long identity;
static int batch;

static long collect(int left)
{
	long sum = 0;

	while (left) {
		long count = must(kgmp_wait(rt, results, left, KGMP_FOREVER), "wait");

		for (long i = 0; i < count; i++)
			sum += results[i].value + results[i].status;
		left -= (int)count;
	}
	return sum;
}

static long run_batches(long n)
{
	long sum = 0;

	for (long next = 0; next < n;) {
		int count = 0;

		while (count < batch && next < n)
			jobs[count++] = (struct kgmp_job){ .fn = identity, .args = { next++ } };
		sum += collect((int)must(kgmp_submit(rt, jobs, count), "submit"));
	}
	return sum;
}

int main(int argc, char **argv)
{
	if (argc != 5)
		errx(1, "usage: submit shared|private IMAGE N BATCH");
	rt = load_image(argv[1], argv[2]);
	identity = must(kgmp_function(rt, "identity"), "identity");
	batch = (int)parse_count(argv[4]);
	jobs = calloc(batch, sizeof(*jobs));
	results = calloc(batch, sizeof(*results));
	if (!jobs || !results)
		err(1, "calloc");

	measure(run_batches, parse_count(argv[3]));
	putchar('\n');
	kgmp_unload(rt);
	return 0;
}
