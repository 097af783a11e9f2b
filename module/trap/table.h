/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of traps. */
#ifndef _KGMP_TRAP_TABLE_H
#define _KGMP_TRAP_TABLE_H

#include "runtime/task.h"

/* Holds NULL for unused numbers, and for the traps that step.c calls by name. */
extern const kgmp_trap_fn kgmp_traps[KGMP_TRAP_LIMIT];

/* step.c: the step function of every task. */
enum kgmp_next kgmp_task_step(struct kgmp_g *g);

#endif
