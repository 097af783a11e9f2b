/* SPDX-License-Identifier: GPL-2.0-only */
/* Room in the arena for stack segments. Offsets count from the start of the arena. */
#ifndef _KGMP_RUNTIME_ROOMS_H
#define _KGMP_RUNTIME_ROOMS_H

#include <kgmp/step.h>
#include <linux/xarray.h>

struct kgmp_runtime;

#define KGMP_PAGE_UNITS (KGMP_POOL_PAGE / KGMP_SEGMENT_UNIT)

/* The pages that are shared by segments smaller than a page. */
struct kgmp_rooms {
	spinlock_t lock ____cacheline_aligned_in_smp; /* also for each page's record */
	struct hlist_head by_longest[KGMP_PAGE_UNITS]; /* by their longest free run, in units */
	u64 lengths; /* a bit for each of those lists that has a page */
	u64 free_bytes;
	struct xarray pages; /* by number */
};

void kgmp_rooms_init(struct kgmp_rooms *rooms);
void kgmp_rooms_fini(struct kgmp_rooms *rooms);

/* @size is a multiple of KGMP_SEGMENT_UNIT; or of a page, if it is larger than one. */
s64 kgmp_room_take(struct kgmp_runtime *rt, u32 size);
void kgmp_room_give(struct kgmp_runtime *rt, u32 offset, u32 size);
int kgmp_rooms_refill(struct kgmp_runtime *rt, u32 size);

#endif
