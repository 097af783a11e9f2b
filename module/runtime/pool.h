/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pool of a runtime's pages, which records what each one is used for. Pages are numbered from
 * the start of the arena. Nothing here sleeps unless it says so. What needs one of the owner's
 * threads is in supply.h.
 */
#ifndef _KGMP_RUNTIME_POOL_H
#define _KGMP_RUNTIME_POOL_H

#include <kgmp/memory.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>

#include "runtime/page_set.h"

struct kgmp_runtime;

/* A runtime keeps this many idle pages permanently, so that a small working set arms no timer. */
#define KGMP_POOL_KEPT (SZ_256K >> PAGE_SHIFT)

/* The state of a page that is in use is its enum kgmp_memory_kind. */
enum kgmp_page_state {
	KGMP_PAGE_DIRTY = KGMP_MEMORY_IDLE, /* idle, and has been used */
	KGMP_PAGE_CLEAN, /* idle, and all zero */
	KGMP_PAGE_ABSENT,
	KGMP_PAGE_CHANGING, /* on its way in or out, under the supply's lock */
};

struct kgmp_pool {
	spinlock_t lock ____cacheline_aligned_in_smp; /* for all fields */
	struct kgmp_page_set idle;
	struct kgmp_page_set unused; /* idle or absent */
	u32 capacity;
	u32 fewest_idle; /* since the last review */
	u64 map; /* see KGMP_TRAP_PAGE_MAP: its address, or 0 */
	u64 counters[KGMP_MEMORY_IDLE]; /* see KGMP_TRAP_COUNT_USE: their addresses, or 0 */
};

int kgmp_pool_init(struct kgmp_pool *pool, u32 capacity);
void kgmp_pool_fini(struct kgmp_pool *pool);
int kgmp_pool_add_zone(struct kgmp_pool *pool);

/* Under the lock. Returns the state of @first, and cuts *@count to the run that shares it. */
u8 kgmp_pool_state(const struct kgmp_pool *pool, u32 first, u32 *count);
void kgmp_pool_set_state(struct kgmp_runtime *rt, u32 first, u32 count, u8 from, u8 to);
void kgmp_pool_map_zone(struct kgmp_runtime *rt, u32 index);

/* For kgmp_page_request.first. */
#define KGMP_ANY_PAGE U32_MAX

struct kgmp_page_request {
	u32 first; /* in and out */
	u32 count;
	u8 kind;
	bool exact; /* populate no page ahead of need */
	bool zeroed; /* in: they have to be all zero; out: they are */
};

int kgmp_pool_get(struct kgmp_runtime *rt, struct kgmp_page_request *request);
int kgmp_pool_put(struct kgmp_runtime *rt, u32 first, u32 count, enum kgmp_memory_kind kind);
u64 kgmp_pool_in_use(struct kgmp_runtime *rt, enum kgmp_memory_kind kind);

static inline u64 kgmp_pages_to_bytes(u32 pages)
{
	return (u64)pages << PAGE_SHIFT;
}

#endif
