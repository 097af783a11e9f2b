/* SPDX-License-Identifier: GPL-2.0-only */
/* The shared scheduler, for the module's start and end, its observers and its tests. */
#ifndef _KGMP_SCHED_SHARED_H
#define _KGMP_SCHED_SHARED_H

#include "sched/sched.h"

int kgmp_shared_init(void);
void kgmp_shared_exit(void);
int kgmp_set_maxprocs(unsigned int count);

#endif
