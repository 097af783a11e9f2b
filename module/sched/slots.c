// SPDX-License-Identifier: GPL-2.0-only
/* Allocating and freeing the pages of an array of slots. */
#include <linux/sched.h>
#include <linux/slab.h>

#include "sched/slots.h"

#define PAGE_BYTES (KGMP_PAGE_SLOTS * sizeof(void *))

/* Makes @link lead to a page of pointers. */
static int fill(struct kgmp_slots *slots, void **link)
{
	void *page;

	if (READ_ONCE(*link))
		return 0;
	page = kgmp_budget_alloc(slots->budget, slots->kind, PAGE_BYTES, __GFP_ZERO);
	if (!page)
		return -ENOMEM;
	/* Pairs with the loads in kgmp_slot(). */
	if (cmpxchg(link, NULL, page))
		kgmp_budget_free(slots->budget, slots->kind, page, PAGE_BYTES);
	return 0;
}

/* A shelf points to 512 pages of slots. It is small beside them, and so is never freed. */
static void **link_to_page(struct kgmp_slots *slots, u32 index)
{
	void ***shelf = READ_ONCE(slots->shelves[index / KGMP_SHELF_SLOTS]);

	return (void **)&shelf[index % KGMP_SHELF_SLOTS / KGMP_PAGE_SLOTS];
}

/* Makes kgmp_slot() work for @index, which is in range. May sleep, and needs no lock. */
int kgmp_slots_prepare(struct kgmp_slots *slots, u32 index)
{
	int err = fill(slots, (void **)&slots->shelves[index / KGMP_SHELF_SLOTS]);

	return err ?: fill(slots, link_to_page(slots, index));
}

/* Takes out the page that holds @index, and returns it for kgmp_slots_free_page(). */
void **kgmp_slots_detach(struct kgmp_slots *slots, u32 index)
{
	return xchg(link_to_page(slots, index), NULL);
}

/* @page may be NULL. May sleep. */
void kgmp_slots_free_page(struct kgmp_slots *slots, void **page)
{
	kgmp_budget_free_rcu(slots->budget, slots->kind, page, PAGE_BYTES);
}

void kgmp_slots_fini(struct kgmp_slots *slots)
{
	for (int i = 0; i < ARRAY_SIZE(slots->shelves); i++) {
		void ***shelf = slots->shelves[i];

		for (int j = 0; shelf && j < KGMP_PAGE_SLOTS; j++)
			kvfree(shelf[j]);
		kvfree(shelf);
		cond_resched();
	}
}
