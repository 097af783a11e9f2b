/* SPDX-License-Identifier: GPL-2.0-only */
/* The kind of scheduler that the test runs on: its counters, and its number of Ps. */
#ifndef SELFTESTS_SCHEDULER_H
#define SELFTESTS_SCHEDULER_H

#include "fixture.h"

/* These read debugfs. Private schedulers are summed, and each counts until its runtime is freed. */
long scheduler_count(const char *name);
long scheduler_threads(void);

/* Sets the shared scheduler's number of Ps. 0 gives every CPU one. */
void use_procs(unsigned int count);
/* The same while no task runs, and waits until every M has noticed. */
void settle_procs(unsigned int count);
/* Loads onto a scheduler with that many Ps. The shared one keeps them until use_procs(). */
struct kgmp *load_on(unsigned int procs, const char *program, struct kgmp_options options);

#endif
