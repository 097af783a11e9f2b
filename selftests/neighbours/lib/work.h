/* SPDX-License-Identifier: GPL-2.0-only */
/* Short ways to drive tasks/work.c. */
#ifndef SELFTESTS_NEIGHBOURS_WORK_H
#define SELFTESTS_NEIGHBOURS_WORK_H

#include "scheduler.h"

/* Always on the shared scheduler, where others could hold it up. */
struct kgmp *load_neighbour(void);
/* Sets the shared scheduler's turns at blocking calls. */
void use_turns(unsigned int count);
void reset_parameters(void);

/* One of the program's counters. */
long counter(struct kgmp *rt, const char *name);
/* Runs that many short jobs, one after the other. */
void take_naps(struct kgmp *rt, int count);

#endif
