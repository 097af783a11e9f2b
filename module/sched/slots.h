/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An array of 16 million pointers, whose pages come on demand.
 *
 * It is for small, dense numbers that are looked up on every call: a lookup is three loads and
 * takes no lock, where an xarray's is over a hundred instructions. The user must protect the
 * pointers in the slots. A lookup must hold rcu_read_lock(), or the lock under which the user
 * detaches pages.
 */
#ifndef _KGMP_SCHED_SLOTS_H
#define _KGMP_SCHED_SLOTS_H

#include <linux/nospec.h>

#include "sched/budget.h"

#define KGMP_SLOT_BITS 24
#define KGMP_SLOTS (1U << KGMP_SLOT_BITS)
#define KGMP_PAGE_SLOTS 512
#define KGMP_SHELF_SLOTS (KGMP_PAGE_SLOTS * KGMP_PAGE_SLOTS)

/* Zero it, and set @budget and @kind, which say how its pages are charged. */
struct kgmp_slots {
	void ***shelves[KGMP_SLOTS / KGMP_SHELF_SLOTS];
	struct kgmp_budget *budget;
	enum kgmp_memory_kind kind;
};

int kgmp_slots_prepare(struct kgmp_slots *slots, u32 index);
void **kgmp_slots_detach(struct kgmp_slots *slots, u32 index);
void kgmp_slots_free_page(struct kgmp_slots *slots, void **page);
void kgmp_slots_fini(struct kgmp_slots *slots);

/* NULL if @index is out of range, or its page has not been prepared. */
static __always_inline void **kgmp_slot(const struct kgmp_slots *slots, u32 index)
{
	void ***shelf, **page;

	if (unlikely(index >= KGMP_SLOTS))
		return NULL;
	index = array_index_nospec(index, KGMP_SLOTS);
	/* Both loads pair with the cmpxchg in fill(), by their address dependency. */
	shelf = READ_ONCE(slots->shelves[index / KGMP_SHELF_SLOTS]);
	page = likely(shelf) ? READ_ONCE(shelf[index % KGMP_SHELF_SLOTS / KGMP_PAGE_SLOTS]) : NULL;
	return likely(page) ? &page[index % KGMP_PAGE_SLOTS] : NULL;
}

#endif
