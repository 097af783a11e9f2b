/* SPDX-License-Identifier: GPL-2.0-only */
/* The traps that concern a task itself, and its children. */
#ifndef _KGMP_TRAP_TASK_H
#define _KGMP_TRAP_TASK_H

#include "runtime/task.h"

s64 kgmp_trap_spawn(struct kgmp_task *task);
s64 kgmp_trap_scope_spawn(struct kgmp_task *task);
s64 kgmp_trap_scope_cancel(struct kgmp_task *task);
s64 kgmp_trap_stack(struct kgmp_task *task);
s64 kgmp_trap_sleep(struct kgmp_task *task);
s64 kgmp_trap_sleep_until(struct kgmp_task *task);
s64 kgmp_trap_clock(struct kgmp_task *task);
s64 kgmp_trap_maxprocs(struct kgmp_task *task);
s64 kgmp_trap_priority(struct kgmp_task *task);
s64 kgmp_trap_panic(struct kgmp_task *task);
s64 kgmp_trap_exit(struct kgmp_task *task);
s64 kgmp_trap_cancel(struct kgmp_task *task);
s64 kgmp_trap_deadline(struct kgmp_task *task);
s64 kgmp_trap_shield(struct kgmp_task *task);
s64 kgmp_trap_interrupted(struct kgmp_task *task);

#endif
