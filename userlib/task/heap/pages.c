// SPDX-License-Identifier: MIT
/* Takes runs of pages from the module's pool. */
#include "pages.h"

uint64_t __kgmp_bytes_in_use[USERS];

__attribute__((noinline)) void __kgmp_pages_get(struct run *run, size_t size, enum user user)
{
	static bool announced[USERS];
	uint64_t zeroed;
	long start;

	if (!__atomic_load_n(&announced[user], __ATOMIC_RELAXED)) {
		__kgmp_trap(KGMP_TRAP_COUNT_USE, kind_of(user), &__kgmp_bytes_in_use[user]);
		__atomic_store_n(&announced[user], true, __ATOMIC_RELAXED);
	}
	start = __kgmp_trap_value(&zeroed, KGMP_TRAP_PAGES_GET, size, kind_of(user));
	*run = (struct run){ start > 0 ? (void *)start : NULL, zeroed };
}
