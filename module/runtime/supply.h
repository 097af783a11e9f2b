/* SPDX-License-Identifier: GPL-2.0-only */
/* Moving pages between the system and a runtime's pool. All of this may sleep. */
#ifndef _KGMP_RUNTIME_SUPPLY_H
#define _KGMP_RUNTIME_SUPPLY_H

#include <linux/mutex.h>

#include "runtime/limbo.h"
#include "runtime/pool.h"

struct kgmp_supply {
	struct mutex lock; /* for changes to the arena's pages */
	u32 surplus; /* idle pages that a review has found unused; under the pool's lock */
	struct kgmp_limbo limbo;
};

/* In one of the owner's threads, and not in a step. */
int kgmp_supply_pages(struct kgmp_runtime *rt, struct kgmp_page_request *request);
s64 kgmp_supply_zeroed(struct kgmp_runtime *rt, u64 size, enum kgmp_memory_kind kind);
s64 kgmp_supply_page_map(struct kgmp_runtime *rt);
void kgmp_supply_release_surplus(struct kgmp_runtime *rt);
s64 kgmp_supply_trim(struct kgmp_runtime *rt);

bool kgmp_supply_review(struct kgmp_runtime *rt);
void kgmp_supply_squeeze(struct kgmp_runtime *rt);

#endif
