/* SPDX-License-Identifier: MIT */
/* Runs of pages from the module's pool, and the count of bytes in use. Sizes are whole pages. */
#ifndef KGMP_HEAP_PAGES_H
#define KGMP_HEAP_PAGES_H

#include <kgmp/trap.h>

#include "block.h"

/* The module reads these for its statistics. A free block in a cache counts as in use. */
extern uint64_t __kgmp_bytes_in_use[USERS];

static inline void count_use(enum user user, size_t change)
{
	__atomic_fetch_add(&__kgmp_bytes_in_use[user], change, __ATOMIC_RELAXED);
}

static inline enum kgmp_memory_kind kind_of(enum user user)
{
	return user == MALLOC ? KGMP_MEMORY_HEAP : KGMP_MEMORY_LOCALS;
}

struct run {
	void *start; /* NULL if the pool has no room */
	bool zeroed;
};

void __kgmp_pages_get(struct run *run, size_t size, enum user user);

static inline bool pages_get_at(void *start, size_t size, enum user user)
{
	return __kgmp_trap(KGMP_TRAP_PAGES_GET_AT, size, kind_of(user), start) > 0;
}

static inline void pages_put(void *start, size_t size, enum user user)
{
	__kgmp_trap(KGMP_TRAP_PAGES_PUT, size, kind_of(user), start);
}

#endif
