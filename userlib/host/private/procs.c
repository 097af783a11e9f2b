// SPDX-License-Identifier: MIT
/*
 * Finds how many CPUs the process may use. A limit that cannot be read is ignored: the kernel still
 * enforces it, so the only cost is that there are more Ps than can run.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "procs.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define UNIFIED "0::"

int cpus_of_process(struct cpus *cpus)
{
	return sched_getaffinity(getpid(), sizeof(*cpus), cpus->sets);
}

/* Leaves in @line the first of the file's lines that starts with @start. */
static char *read_line(const char *path, const char *start, char *line, int size)
{
	FILE *file = fopen(path, "re");
	char *found;

	if (!file)
		return NULL;
	do {
		found = fgets(line, size, file);
	} while (found && strncmp(line, start, strlen(start)) != 0);
	fclose(file);
	return found;
}

/* The file holds a quota and a period, or "max" and a period. */
static unsigned long quota_of(const char *cgroup)
{
	char path[PATH_MAX + sizeof(CGROUP_ROOT "/cpu.max")], line[64], *rest;
	unsigned long quota, period;

	snprintf(path, sizeof(path), CGROUP_ROOT "%s/cpu.max", cgroup);
	if (!read_line(path, "", line, sizeof(line)))
		return ULONG_MAX;
	quota = strtoul(line, &rest, 10);
	period = strtoul(rest, NULL, 10);
	return quota && period ? howmany(quota, period) : ULONG_MAX;
}

static unsigned long least_quota(void)
{
	char line[PATH_MAX], *cgroup = line + strlen(UNIFIED), *end;
	unsigned long least = ULONG_MAX;

	if (!read_line("/proc/self/cgroup", UNIFIED, line, sizeof(line)))
		return least;
	/* The root counts too: in a container it is the container's own cgroup. */
	for (end = strchrnul(cgroup, '\n'); end; end = strrchr(cgroup, '/')) {
		unsigned long quota;

		*end = 0;
		quota = quota_of(cgroup);
		least = MIN(least, quota);
	}
	return least;
}

unsigned int procs_allowed(void)
{
	unsigned long quota = least_quota(), count = 1;
	struct cpus cpus;

	if (!cpus_of_process(&cpus))
		count = (unsigned long)CPU_COUNT_S(sizeof(cpus), cpus.sets);
	return (unsigned int)MIN(count, quota);
}
