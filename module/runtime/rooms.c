// SPDX-License-Identifier: GPL-2.0-only
/*
 * A stack segment of a page or more is whole pages from the pool. Smaller ones share a page, in
 * units of KGMP_SEGMENT_UNIT, and one word has a bit for each unit that is free. A segment goes
 * where it fits most tightly, so that other pages can empty and go back to the pool.
 */
#include <kunit/visibility.h>
#include <linux/slab.h>

#include "runtime/runtime.h"

static_assert(KGMP_PAGE_UNITS == 64);

struct shared_page {
	struct hlist_node link;
	u64 free; /* a bit for each unit */
	u32 number;
	u32 longest;
};

void kgmp_rooms_init(struct kgmp_rooms *rooms)
{
	spin_lock_init(&rooms->lock);
	xa_init_flags(&rooms->pages, XA_FLAGS_ACCOUNT);
}

void kgmp_rooms_fini(struct kgmp_rooms *rooms)
{
	struct shared_page *page;
	unsigned long number;

	xa_for_each(&rooms->pages, number, page) {
		kfree(page);
		cond_resched();
	}
	xa_destroy(&rooms->pages);
}

static u64 unit_bits(u32 offset, u32 size)
{
	return (BIT_ULL(size / KGMP_SEGMENT_UNIT) - 1)
	       << offset_in_page(offset) / KGMP_SEGMENT_UNIT;
}

/* In this function and the next, at least one bit of @bits is clear. */
static u32 longest_run(u64 bits)
{
	u32 longest = 0;

	while (bits) {
		u32 length;

		bits >>= __ffs64(bits);
		length = __ffs64(~bits);
		longest = max(longest, length);
		bits >>= length;
	}
	return longest;
}

static u32 first_run(u64 bits, u32 length)
{
	/* A bit stays set if the @known bits from it on all were. */
	for (u32 known = 1, step; known < length; known += step) {
		step = min(known, length - known);
		bits &= bits >> step;
	}
	return __ffs64(bits);
}

static void file_page(struct kgmp_rooms *rooms, struct shared_page *page)
{
	page->longest = longest_run(page->free);
	hlist_add_head(&page->link, &rooms->by_longest[page->longest]);
	rooms->lengths |= BIT_ULL(page->longest);
}

static void unfile_page(struct kgmp_rooms *rooms, struct shared_page *page)
{
	hlist_del(&page->link);
	if (hlist_empty(&rooms->by_longest[page->longest]))
		rooms->lengths &= ~BIT_ULL(page->longest);
}

static void count_free(struct kgmp_rooms *rooms, s64 bytes)
{
	WRITE_ONCE(rooms->free_bytes, rooms->free_bytes + bytes);
}

static s64 take_shared(struct kgmp_rooms *rooms, u32 size)
{
	u32 units = size / KGMP_SEGMENT_UNIT, offset;
	struct shared_page *page;

	guard(spinlock)(&rooms->lock);
	if (!(rooms->lengths >> units))
		return -ENOBUFS;
	page = hlist_entry(rooms->by_longest[units + __ffs64(rooms->lengths >> units)].first,
			   struct shared_page, link);
	offset = page->number * PAGE_SIZE + first_run(page->free, units) * KGMP_SEGMENT_UNIT;
	unfile_page(rooms, page);
	page->free &= ~unit_bits(offset, size);
	file_page(rooms, page);
	count_free(rooms, -(s64)size);
	return offset;
}

/* Makes a page shared, with a segment of @size at its start. */
static int share_page(struct kgmp_rooms *rooms, u32 number, u32 size)
{
	struct shared_page *page = kmalloc(sizeof(*page), KGMP_GFP);

	if (!page || xa_is_err(xa_store(&rooms->pages, number, page, KGMP_GFP))) {
		kfree(page);
		return -ENOMEM;
	}
	guard(spinlock)(&rooms->lock);
	page->number = number;
	page->free = ~unit_bits(0, size);
	file_page(rooms, page);
	count_free(rooms, PAGE_SIZE - size);
	return 0;
}

/* Returns the offset, or -ENOBUFS if kgmp_rooms_refill() has to come first. May sleep. */
s64 kgmp_room_take(struct kgmp_runtime *rt, u32 size)
{
	struct kgmp_page_request request = { KGMP_ANY_PAGE, PFN_UP(size), KGMP_MEMORY_STACKS };
	s64 offset = size < PAGE_SIZE ? take_shared(&rt->stacks.rooms, size) : -ENOBUFS;

	if (offset >= 0 || kgmp_pool_get(rt, &request))
		return offset;
	if (size < PAGE_SIZE && share_page(&rt->stacks.rooms, request.first, size)) {
		kgmp_pool_put(rt, request.first, 1, KGMP_MEMORY_STACKS);
		return -ENOMEM;
	}
	return kgmp_pages_to_bytes(request.first);
}

/* Returns whether the page is now empty, and no longer shared. */
static bool give_shared(struct kgmp_rooms *rooms, u32 offset, u32 size)
{
	struct shared_page *page = xa_load(&rooms->pages, PFN_DOWN(offset));

	guard(spinlock)(&rooms->lock);
	unfile_page(rooms, page);
	page->free |= unit_bits(offset, size);
	count_free(rooms, size);
	if (~page->free) {
		file_page(rooms, page);
		return false;
	}
	count_free(rooms, -(s64)PAGE_SIZE);
	kfree(xa_erase(&rooms->pages, page->number));
	return true;
}

void kgmp_room_give(struct kgmp_runtime *rt, u32 offset, u32 size)
{
	if (size >= PAGE_SIZE || give_shared(&rt->stacks.rooms, offset, size))
		WARN_ON_ONCE(kgmp_pool_put(rt, PFN_DOWN(offset), PFN_UP(size), KGMP_MEMORY_STACKS));
}

static bool has_shared_room(struct kgmp_rooms *rooms, u32 size)
{
	guard(spinlock)(&rooms->lock);
	return size < PAGE_SIZE && rooms->lengths >> size / KGMP_SEGMENT_UNIT;
}

/* In one of the owner's threads. Makes room for @size, which another task may yet take first. */
int kgmp_rooms_refill(struct kgmp_runtime *rt, u32 size)
{
	struct kgmp_page_request request = { KGMP_ANY_PAGE, PFN_UP(size), KGMP_MEMORY_STACKS };
	int err;

	if (has_shared_room(&rt->stacks.rooms, size))
		return 0;
	err = kgmp_supply_pages(rt, &request);
	if (!err)
		return kgmp_pool_put(rt, request.first, request.count, KGMP_MEMORY_STACKS);
	/* The failed attempt has freed the pooled tasks, whose stacks may have left room. */
	return err == -ENOMEM && has_shared_room(&rt->stacks.rooms, size) ? 0 : err;
}
