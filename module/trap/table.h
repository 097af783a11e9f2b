/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of traps. */
#ifndef _KGMP_TRAP_TABLE_H
#define _KGMP_TRAP_TABLE_H

#include "runtime/task.h"

/* Without those that step.c knows by name, and with NULL for numbers not in use. */
extern const kgmp_trap_fn kgmp_traps[KGMP_TRAP_LIMIT];

s64 kgmp_trap_spawn(struct kgmp_task *task);

#endif
