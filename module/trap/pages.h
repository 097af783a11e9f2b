/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KGMP_TRAP_PAGES_H
#define _KGMP_TRAP_PAGES_H

#include "runtime/task.h"

s64 kgmp_trap_memory(struct kgmp_task *task);
s64 kgmp_trap_pages_get(struct kgmp_task *task);
s64 kgmp_trap_pages_get_at(struct kgmp_task *task);
s64 kgmp_trap_pages_put(struct kgmp_task *task);
s64 kgmp_trap_trim(struct kgmp_task *task);
s64 kgmp_trap_count_use(struct kgmp_task *task);
s64 kgmp_trap_page_map(struct kgmp_task *task);

#endif
