/* SPDX-License-Identifier: GPL-2.0-only */
/* The host's side of "case.h". What cannot fail here ends the test. */
#ifndef SELFTESTS_CASES_H
#define SELFTESTS_CASES_H

#include "scheduler.h"

/* Runs the cases of tasks/@program.c, and prints a line of TAP for each. */
void run_cases(const char *program, struct kgmp_options options);
/* Prints the plan, and returns the test's exit status. */
int finish_cases(void);

/* What to divide sizes by on this kernel. */
long kernel_slowdown(void);

#endif
