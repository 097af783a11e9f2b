/* SPDX-License-Identifier: GPL-2.0-only */
/* What a runtime's memory is used for, as its tasks, its owner and debugfs see it. */
#ifndef _KGMP_RUNTIME_USAGE_H
#define _KGMP_RUNTIME_USAGE_H

#include <kgmp/memory.h>

struct kgmp_runtime;

void kgmp_usage_read(struct kgmp_runtime *rt, struct kgmp_memory_stats *stats);

#endif
