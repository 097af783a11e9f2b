// SPDX-License-Identifier: GPL-2.0-only
/* The kind of scheduler that the test runs on: its counters, and its number of Ps. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scheduler.h"

/* Of the numbers that follow @label in one of the scheduler's files. */
static long sum_after(const char *name, const char *label)
{
	bool is_empty = true, has_label = false;
	char path[64], line[1024];
	long sum = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/sys/kernel/debug/kgmp/%s%s", is_private() ? "private/" : "",
		 name);
	file = fopen(path, "r");
	while (file && fgets(line, sizeof(line), file)) {
		const char *found = strstr(line, label);

		is_empty = false;
		has_label |= !!found;
		sum += found ? strtol(found + strlen(label), NULL, 10) : 0;
	}
	if (!file || !(has_label || (is_empty && is_private()))) {
		warnx("no '%s' in %s", label, path);
		abort();
	}
	fclose(file);
	return sum;
}

long scheduler_count(const char *name)
{
	char label[64];

	snprintf(label, sizeof(label), "total %s ", name);
	return sum_after("stats", label);
}

long scheduler_threads(void)
{
	return sum_after("sched", " threads=");
}

void use_procs(unsigned int count)
{
	char text[24];

	snprintf(text, sizeof(text), "%ld", count ?: sysconf(_SC_NPROCESSORS_ONLN));
	write_file("/sys/module/kgmp/parameters/maxprocs", text);
}

void settle_procs(unsigned int count)
{
	use_procs(count);
	/* Until then, an M whose P has just been taken away can still steal a task. */
	if (!eventually(!sum_after("sched", " spinningthreads=")))
		errx(1, "an M spins though no task runs");
}

struct kgmp *load_on(unsigned int procs, const char *program, struct kgmp_options options)
{
	if (is_private())
		options.procs = procs;
	else
		use_procs(procs);
	return load_with(program, options);
}
