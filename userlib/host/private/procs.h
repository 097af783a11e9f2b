/* SPDX-License-Identifier: MIT */
/* How many CPUs this process can keep busy. */
#ifndef KGMP_HOST_PROCS_H
#define KGMP_HOST_PROCS_H

#include <sched.h>

/* Large enough for any kernel, which cpu_set_t alone is not. */
struct cpus {
	cpu_set_t sets[8192 / CPU_SETSIZE];
};

/* The process's affinity, which is that of its first thread. */
int cpus_of_process(struct cpus *cpus);
/*
 * Returns the number of CPUs in that affinity, or fewer if cpu.max, rounded up, allows fewer in the
 * process's cgroup or in one above it. The result is at least 1.
 */
unsigned int procs_allowed(void);

#endif
