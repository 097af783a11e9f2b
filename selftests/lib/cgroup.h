/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SELFTESTS_CGROUP_H
#define SELFTESTS_CGROUP_H

/* Moves the process into a memory cgroup, and makes that the current directory. */
void join_new_cgroup(const char *name, const char *memory_max);
long memory_current(void);

#endif
