/* SPDX-License-Identifier: GPL-2.0-only */
/* The trap that shows tasks their runtime's memory. */
#ifndef _KGMP_TRAP_USAGE_H
#define _KGMP_TRAP_USAGE_H

#include "runtime/task.h"

s64 kgmp_trap_memory_stats(struct kgmp_task *task);

#endif
