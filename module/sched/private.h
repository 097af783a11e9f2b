/* SPDX-License-Identifier: GPL-2.0-only */
/* A private scheduler, which runs one group's Gs on the threads of a process. */
#ifndef _KGMP_SCHED_PRIVATE_H
#define _KGMP_SCHED_PRIVATE_H

#include <kgmp/ioctl.h>

#include "sched/group.h"

int kgmp_private_create(struct kgmp_group *group, unsigned int procs);
void kgmp_private_close(struct kgmp_sched *sched);
void kgmp_private_destroy(struct kgmp_sched *sched);

/* For the process's threads. */
int kgmp_private_monitor(struct kgmp_sched *sched, unsigned int procs);
struct kgmp_m *kgmp_private_enter(struct kgmp_sched *sched, u32 *number);
void kgmp_private_ready(struct kgmp_m *m, struct kgmp_g *g);
enum kgmp_work kgmp_private_work(struct kgmp_m *m, void *errand);
bool kgmp_private_run_here(struct kgmp_g *g);

#endif
