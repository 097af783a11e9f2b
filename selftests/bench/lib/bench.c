// SPDX-License-Identifier: GPL-2.0-only
#include "bench.h"

#include <err.h>
#include <kgmp/kgmp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * KGMP_SECOND + time.tv_nsec;
}

long parse_count(const char *text)
{
	char *end;
	long count = strtol(text, &end, 10);

	if (*end || count <= 0)
		errx(1, "'%s' is not a count", text);
	return count;
}

long must(long result, const char *what)
{
	if (result < 0)
		errx(1, "%s: %s", what, strerror((int)-result));
	return result;
}

long must_posix(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

struct kgmp *load_image(const char *scheduler, const char *path)
{
	static const char *const libraries[] = { "libz.so.1", NULL };
	char log[KGMP_LOG_SIZE];
	struct kgmp_options options = { .size = sizeof(options),
					.log = log,
					.log_size = sizeof(log),
					.libraries = libraries };
	struct kgmp *rt;

	if (!strcmp(scheduler, "private"))
		options.flags = KGMP_PRIVATE;
	else if (strcmp(scheduler, "shared") != 0)
		errx(1, "no scheduler '%s'", scheduler);
	if (kgmp_load_file(&rt, path, &options))
		errx(1, "%s", log);
	return rt;
}

void measure(long (*run)(long n), long n)
{
	int64_t start;
	long checksum;

	run(n / 10);
	start = now();
	checksum = run(n);
	printf("ns=%ld checksum=%ld", now() - start, checksum);
}
