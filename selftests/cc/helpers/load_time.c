// SPDX-License-Identifier: GPL-2.0-only
/* Prints the time that kgmp_load_file() takes on an image: the best of three, unless it is long. */
#include <kgmp/kgmp.h>
#include <stdio.h>
#include <time.h>

#define REPEATS 3
#define LONG_SECONDS 2.0

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	char log[KGMP_LOG_SIZE] = "usage: load_time IMAGE";
	struct kgmp_options options = { .size = sizeof(options),
					.log = log,
					.log_size = sizeof(log) };
	double best = 0;

	for (int i = 0; i < REPEATS && best < LONG_SECONDS; i++) {
		double start = now(), time;
		struct kgmp *rt;

		if (argc != 2 || kgmp_load_file(&rt, argv[1], &options)) {
			fprintf(stderr, "%s\n", log);
			return 1;
		}
		time = now() - start;
		if (!i || time < best)
			best = time;
		kgmp_unload(rt);
	}
	printf("%.3f s\n", best);
	return 0;
}
