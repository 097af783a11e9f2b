/* SPDX-License-Identifier: GPL-2.0-only */
/* The traps that show a runtime's budget, or only add a charge to another trap. */
#ifndef _KGMP_TRAP_USAGE_H
#define _KGMP_TRAP_USAGE_H

#include "runtime/task.h"

s64 kgmp_trap_memory_stats(struct kgmp_task *task);
s64 kgmp_trap_charged_poll(struct kgmp_task *task);

#endif
