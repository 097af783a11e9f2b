/* SPDX-License-Identifier: GPL-2.0-only */
/* The traps behind kgmp_forward(). */
#ifndef _KGMP_TRAP_FORWARD_H
#define _KGMP_TRAP_FORWARD_H

#include "runtime/task.h"

s64 kgmp_trap_forward(struct kgmp_task *task);
s64 kgmp_trap_splice(struct kgmp_task *task);
s64 kgmp_trap_unread(struct kgmp_task *task);
s64 kgmp_trap_pipe_peek(struct kgmp_task *task);
s64 kgmp_trap_pipe_skip(struct kgmp_task *task);

#endif
