// SPDX-License-Identifier: GPL-2.0-only
/* A search skips empty zones, and looks only at the two ends of a zone whose runs are too short. */
#include <kunit/visibility.h>
#include <linux/slab.h>

#include "runtime/page_set.h"
#include "sched/slots.h"

int kgmp_page_set_init(struct kgmp_page_set *set, u32 max_zones)
{
	set->zones = kvcalloc(max_zones, sizeof(*set->zones), KGMP_GFP);
	set->occupied = bitmap_zalloc(max_zones, KGMP_GFP);
	return set->zones && set->occupied ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_page_set_init);

void kgmp_page_set_fini(struct kgmp_page_set *set)
{
	kvfree(set->zones);
	bitmap_free(set->occupied);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_page_set_fini);

/* Adds pages of which none is a member, or removes pages that all are. */
void kgmp_page_set_change(struct kgmp_page_set *set, u32 first, u32 count, bool member)
{
	set->count += member ? count : -count;
	kgmp_for_each_zone_part(part, first, count) {
		struct kgmp_page_zone *zone = set->zones[first / KGMP_ZONE_PAGES];

		if (member) {
			bitmap_set(zone->members, first % KGMP_ZONE_PAGES, part);
			zone->count += part;
			zone->longest = zone->count;
		} else {
			bitmap_clear(zone->members, first % KGMP_ZONE_PAGES, part);
			zone->count -= part;
		}
		__assign_bit(first / KGMP_ZONE_PAGES, set->occupied, zone->count);
	}
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_page_set_change);

bool kgmp_page_set_has(const struct kgmp_page_set *set, u32 first, u32 count)
{
	if ((u64)first + count > (u64)set->nr_zones * KGMP_ZONE_PAGES)
		return false;
	kgmp_for_each_zone_part(part, first, count) {
		const struct kgmp_page_zone *zone = set->zones[first / KGMP_ZONE_PAGES];
		u32 start = first % KGMP_ZONE_PAGES;

		if (find_next_zero_bit(zone->members, start + part, start) < start + part)
			return false;
	}
	return true;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_page_set_has);

/* The start of the run that ends just before @end; or @end, if there is none. */
static u32 start_of_run(const struct kgmp_page_zone *zone, u32 end)
{
	for (u32 word = BITS_TO_LONGS(end); word--;) {
		unsigned long gaps = ~zone->members[word];

		if (word == BIT_WORD(end - 1))
			gaps &= BITMAP_LAST_WORD_MASK(end);
		if (gaps)
			return word * BITS_PER_LONG + __fls(gaps) + 1;
	}
	return 0;
}

static int find_in_zone(struct kgmp_page_zone *zone, u32 count)
{
	unsigned int start, end, longest = 0;

	if (zone->longest < count)
		return -ENOSPC;
	for_each_set_bitrange(start, end, zone->members, KGMP_ZONE_PAGES) {
		if (end - start >= count)
			return start;
		longest = max(longest, end - start);
	}
	zone->longest = longest;
	return -ENOSPC;
}

/* The lowest page that starts a run of @count, or -ENOSPC. */
long kgmp_page_set_find(struct kgmp_page_set *set, u32 count)
{
	u32 carried = 0; /* members just below zone @expected */
	unsigned long index, expected = 0;

	if (count > set->count)
		return -ENOSPC;
	for_each_set_bit(index, set->occupied, set->nr_zones) {
		struct kgmp_page_zone *zone = set->zones[index];
		long base = index * KGMP_ZONE_PAGES;
		int start;

		if (index != expected)
			carried = 0;
		expected = index + 1;
		if (carried &&
		    carried + find_first_zero_bit(zone->members, KGMP_ZONE_PAGES) >= count)
			return base - carried;
		start = find_in_zone(zone, count);
		if (start >= 0)
			return base + start;
		if (zone->count < KGMP_ZONE_PAGES)
			carried = 0;
		carried += KGMP_ZONE_PAGES - start_of_run(zone, KGMP_ZONE_PAGES);
	}
	return -ENOSPC;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_page_set_find);

/* The length of the highest run, as far as it lies in one zone, and its start in *@first. */
u32 kgmp_page_set_last_run(const struct kgmp_page_set *set, u32 *first)
{
	const struct kgmp_page_zone *zone;
	u32 index, start, end;

	if (!set->count)
		return 0;
	index = find_last_bit(set->occupied, set->nr_zones);
	zone = set->zones[index];
	end = find_last_bit(zone->members, KGMP_ZONE_PAGES) + 1;
	start = start_of_run(zone, end);
	*first = index * KGMP_ZONE_PAGES + start;
	return end - start;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_page_set_last_run);
