// SPDX-License-Identifier: GPL-2.0-only
/* Runs empty jobs one at a time, by kgmp_call(). */
#include <err.h>
#include <kgmp/kgmp.h>

#include "bench.h"

static struct kgmp *rt;
static long identity;

static long run_calls(long n)
{
	long sum = 0;

	for (long i = 0; i < n; i++) {
		struct kgmp_job job = { .fn = identity, .args = { i } };
		struct kgmp_result result;

		must(kgmp_call(rt, &job, &result), "call");
		sum += result.value + result.status;
	}
	return sum;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(1, "usage: call shared|private IMAGE N");
	rt = load_image(argv[1], argv[2]);
	identity = must(kgmp_function(rt, "identity"), "identity");

	measure(run_calls, parse_count(argv[3]));
	putchar('\n');
	kgmp_unload(rt);
	return 0;
}
