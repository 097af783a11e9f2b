/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A set of page numbers, in which runs of consecutive pages can be found. It is a bitmap, so
 * neighbouring runs need no merging.
 */
#ifndef _KGMP_RUNTIME_PAGE_SET_H
#define _KGMP_RUNTIME_PAGE_SET_H

#include <linux/bitmap.h>

/* Pages come in zones, so that what an arena has never used needs no bookkeeping. */
#define KGMP_ZONE_PAGES 512U

struct kgmp_page_zone {
	DECLARE_BITMAP(members, KGMP_ZONE_PAGES);
	u16 count;
	u16 longest; /* no run within the zone is longer */
};

struct kgmp_page_set {
	struct kgmp_page_zone **zones; /* the user fills these in, in order */
	unsigned long *occupied; /* a bit for each zone that has a member */
	u32 nr_zones;
	u32 count;
};

int kgmp_page_set_init(struct kgmp_page_set *set, u32 max_zones);
void kgmp_page_set_fini(struct kgmp_page_set *set);
void kgmp_page_set_change(struct kgmp_page_set *set, u32 first, u32 count, bool member);
bool kgmp_page_set_has(const struct kgmp_page_set *set, u32 first, u32 count);
long kgmp_page_set_find(struct kgmp_page_set *set, u32 count);
u32 kgmp_page_set_last_run(const struct kgmp_page_set *set, u32 *first);

/* How many of @count pages from @first on lie in the zone of the first. */
static inline u32 kgmp_zone_part(u32 first, u32 count)
{
	return min(count, KGMP_ZONE_PAGES - first % KGMP_ZONE_PAGES);
}

/* Goes through a range a zone at a time, with @first and @part for each piece. Uses up @count. */
#define kgmp_for_each_zone_part(part, first, count) \
	for (u32 part; (part = kgmp_zone_part(first, count)); (first) += part, (count) -= part)

#endif
