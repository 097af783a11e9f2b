/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The Gs of one group, by id. The low bits of an id are an index, which finds the G. The rest are a
 * generation, which tells the G's lives apart: a G that is reused after its exit has a new id.
 */
#ifndef _KGMP_SCHED_IDS_H
#define _KGMP_SCHED_IDS_H

#include <kgmp/kernel.h>
#include <linux/spinlock.h>
#include <linux/xarray.h>

#include "sched/slots.h"

#define KGMP_ID_INDEX_BITS KGMP_SLOT_BITS
#define KGMP_ID_GENERATION BIT_ULL(KGMP_ID_INDEX_BITS)
#define KGMP_ID_INDEX_MAX (KGMP_ID_GENERATION - 1)

struct kgmp_ids {
	spinlock_t lock; /* for all fields; it also keeps a listed G from being freed */
	u32 last; /* no G has a higher index; the lowest is 1 */
	u32 free; /* the first of the free indices, or 0: see ids.c */
	u32 vacant; /* the start of a page, below which every page is in use */
	u64 generation; /* later than that of any G that has been removed */
	struct kgmp_slots gs;
};

int kgmp_ids_add(struct kgmp_ids *ids, struct kgmp_g *g);
void kgmp_ids_remove(struct kgmp_ids *ids, struct kgmp_g *g);
void kgmp_ids_shrink(struct kgmp_ids *ids);

/* The highest index, for a loop that takes the lock anew at each one. */
static inline u32 kgmp_ids_last(const struct kgmp_ids *ids)
{
	return READ_ONCE(ids->last);
}

/* Under the lock. The G at the index of @id, which may be dead or in another life; or NULL. */
static inline struct kgmp_g *kgmp_ids_find(const struct kgmp_ids *ids, u64 id)
{
	void **slot = kgmp_slot(&ids->gs, id & KGMP_ID_INDEX_MAX);

	return slot && !xa_is_value(*slot) ? *slot : NULL;
}

/* As kgmp_ids_find(), but NULL if that G is dead. */
static inline struct kgmp_g *kgmp_ids_find_alive(const struct kgmp_ids *ids, u64 id)
{
	struct kgmp_g *g = kgmp_ids_find(ids, id);

	/* Pairs with the release in kgmp_g_begin(), which runs without the lock. */
	return g && smp_load_acquire(&g->alive) ? g : NULL;
}

#endif
