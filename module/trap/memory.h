/* SPDX-License-Identifier: GPL-2.0-only */
/* The traps of <kgmp/step.h> that copy and fill the arena. */
#ifndef _KGMP_TRAP_MEMORY_H
#define _KGMP_TRAP_MEMORY_H

#include "runtime/task.h"

s64 kgmp_trap_copy(struct kgmp_task *task);
s64 kgmp_trap_fill(struct kgmp_task *task);

#endif
