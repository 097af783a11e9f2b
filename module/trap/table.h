/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of traps. */
#ifndef _KGMP_TRAP_TABLE_H
#define _KGMP_TRAP_TABLE_H

#include "runtime/task.h"

/* Without those that step.c knows by name, and with NULL for numbers not in use. */
extern const kgmp_trap_fn kgmp_traps[KGMP_TRAP_LIMIT];

/* step.c: the step function of every task. */
enum kgmp_next kgmp_task_step(struct kgmp_g *g);

#endif
