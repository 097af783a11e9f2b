// SPDX-License-Identifier: GPL-2.0-only
/*
 * Handing out ids, and taking them back. The free indices form a doubly linked list: the slot of
 * each holds its two neighbours as an xarray value. So a page of slots that holds no G can be
 * unlinked and freed.
 */
#include <linux/sched.h>

#include "sched/ids.h"

static u32 free_after(void **slot)
{
	return xa_to_value(*slot) & KGMP_ID_INDEX_MAX;
}

/* The result is meaningless for the first index of the list. */
static u32 free_before(void **slot)
{
	return xa_to_value(*slot) >> KGMP_ID_INDEX_BITS;
}

static void set_neighbours(void **slot, u32 before, u32 after)
{
	WRITE_ONCE(*slot, xa_mk_value((unsigned long)before << KGMP_ID_INDEX_BITS | after));
}

/* Makes @after follow @before in the list. Either may be 0, for its end. */
static void join(struct kgmp_ids *ids, u32 before, u32 after)
{
	void **slot;

	if (!before) {
		ids->free = after;
		return;
	}
	slot = kgmp_slot(&ids->gs, before);
	set_neighbours(slot, free_before(slot), after);
	if (after) {
		slot = kgmp_slot(&ids->gs, after);
		set_neighbours(slot, before, free_after(slot));
	}
}

/* The list is empty, and @page is the new one for the indices from @first on. */
static void list_page(struct kgmp_ids *ids, void **page, u32 first)
{
	for (u32 i = !first; i < KGMP_PAGE_SLOTS; i++)
		set_neighbours(&page[i], first + i - 1,
			       i + 1 < KGMP_PAGE_SLOTS ? first + i + 1 : 0);
	ids->free = first ?: 1;
}

/* Makes sure that an index is free. It may drop the lock to sleep. */
static noinline int find_free(struct kgmp_ids *ids) __must_hold(&ids->lock)
{
	int err = 0;

	while (!ids->free && !err) {
		u32 first = ids->vacant;
		void **page = kgmp_slot(&ids->gs, first);

		if (page) {
			/* Only a new page has this slot empty. */
			if (!page[1])
				list_page(ids, page, first);
			ids->vacant += KGMP_PAGE_SLOTS;
			continue;
		}
		if (first > KGMP_ID_INDEX_MAX)
			return -EBUSY;
		spin_unlock(&ids->lock);
		err = kgmp_slots_prepare(&ids->gs, first);
		spin_lock(&ids->lock);
	}
	return ids->free ? 0 : err;
}

/* Gives @g its id. May sleep. */
int kgmp_ids_add(struct kgmp_ids *ids, struct kgmp_g *g)
{
	void **slot;
	u32 index;
	int err;

	guard(spinlock)(&ids->lock);
	err = likely(ids->free) ? 0 : find_free(ids);
	if (err)
		return err;
	index = ids->free;
	slot = kgmp_slot(&ids->gs, index);
	ids->free = free_after(slot);
	if (index > ids->last)
		WRITE_ONCE(ids->last, index);
	WRITE_ONCE(*slot, g);
	WRITE_ONCE(g->id, ids->generation | index);
	return 0;
}

void kgmp_ids_remove(struct kgmp_ids *ids, struct kgmp_g *g)
{
	u64 generation = g->id & ~KGMP_ID_INDEX_MAX;
	u32 index = g->id & KGMP_ID_INDEX_MAX;

	guard(spinlock)(&ids->lock);
	set_neighbours(kgmp_slot(&ids->gs, index), 0, 0);
	join(ids, index, ids->free);
	ids->free = index;
	/*
	 * A pooled G's generation grew with each reuse. The next G at this index must start past
	 * it, so that those ids stay stale. Generations wrap at bit 63.
	 */
	if ((s64)((generation - ids->generation) << 1) < 0)
		generation = ids->generation;
	ids->generation = (generation + KGMP_ID_GENERATION) & S64_MAX;
}

static bool is_all_free(void **page)
{
	for (u32 i = 0; i < KGMP_PAGE_SLOTS; i++) {
		if (!xa_is_value(page[i]))
			return false;
	}
	return true;
}

/* If the page of slots that starts at @first holds no G, takes it out and returns it. */
static void **detach_if_free(struct kgmp_ids *ids, u32 first)
{
	void **page;

	guard(spinlock)(&ids->lock);
	page = kgmp_slot(&ids->gs, first);
	if (page && !is_all_free(page))
		return NULL;
	if (ids->last - first < KGMP_PAGE_SLOTS)
		WRITE_ONCE(ids->last, first - 1);
	if (!page)
		return NULL;
	for (u32 i = 0; i < KGMP_PAGE_SLOTS; i++)
		join(ids, ids->free == first + i ? 0 : free_before(&page[i]), free_after(&page[i]));
	ids->vacant = min(ids->vacant, first);
	return kgmp_slots_detach(&ids->gs, first);
}

/* Frees the pages that hold no G, except the first page. May sleep. */
void kgmp_ids_shrink(struct kgmp_ids *ids)
{
	for (u32 first = round_down(kgmp_ids_last(ids), KGMP_PAGE_SLOTS); first;
	     first -= KGMP_PAGE_SLOTS) {
		kgmp_slots_free_page(&ids->gs, detach_if_free(ids, first));
		cond_resched();
	}
}
