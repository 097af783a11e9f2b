/* SPDX-License-Identifier: GPL-2.0-only */
/* Threads for a private scheduler that break every rule of KGMP_IOC_WORK now and then. */
#ifndef SELFTESTS_STRESS_CARELESS_H
#define SELFTESTS_STRESS_CARELESS_H

/* For one runtime at a time. The caller must catch SIGUSR1. */
void careless_start(int device, long seed);
/* The runtime has ended. */
void careless_join(void);
/* How many the Ms have been given so far. */
long careless_host_calls(void);

#endif
