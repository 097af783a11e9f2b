// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's own allocations for I/O are not allowed to fail: at the cgroup's limit they kill a
 * process and try again. A thread of the owner stops trying once the owner has been killed, but a
 * kthread goes on, and kills the rest of the cgroup. So a kthread first checks that the cgroup has
 * room.
 */
#include <linux/memcontrol.h>
#include <linux/mm.h>

#include "io/headroom.h"
#include "sched/slots.h"

#ifdef CONFIG_MEMCG

/* Has the kernel reclaim that many pages from the cgroup, by taking them in a way that may fail. */
static noinline bool make_room(unsigned long pages)
{
	struct page *page, *next;
	LIST_HEAD(taken);

	for (; pages && (page = alloc_page(KGMP_GFP)); pages--)
		list_add(&page->lru, &taken);
	list_for_each_entry_safe(page, next, &taken, lru)
		__free_page(page);
	return !pages;
}

/* Whether the cgroup that the M charges to can take @size more bytes. May sleep. */
bool kgmp_has_headroom(size_t size)
{
	/* Charges are made in batches, and other Ms may be about to write as well. */
	unsigned long pages = 2 * PFN_UP(size) + MEMCG_CHARGE_BATCH;
	struct mem_cgroup *memcg;

	for (memcg = current->active_memcg; memcg; memcg = parent_mem_cgroup(memcg)) {
		if (unlikely(page_counter_read(&memcg->memory) + pages >
			     READ_ONCE(memcg->memory.max)))
			return make_room(2 * pages);
	}
	return true;
}

#else

bool kgmp_has_headroom(size_t size)
{
	return true;
}

#endif
