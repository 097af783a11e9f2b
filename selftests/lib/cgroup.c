// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cgroup.h"
#include "fixture.h"

#define CGROUPS "/sys/fs/cgroup/"

void join_new_cgroup(const char *name, const char *memory_max)
{
	write_file(CGROUPS "cgroup.subtree_control", "+memory");
	if (chdir(CGROUPS) || (mkdir(name, 0755) && errno != EEXIST) || chdir(name))
		abort();
	write_file("memory.max", memory_max);
	write_file("cgroup.procs", "0");
}

long memory_current(void)
{
	FILE *file = fopen("memory.current", "r");
	long bytes;

	if (!file || fscanf(file, "%ld", &bytes) != 1)
		abort();
	fclose(file);
	return bytes;
}
