// SPDX-License-Identifier: MIT
/*
 * How --check finds an access to a page that nothing uses. The compiler adds its calls after it has
 * optimized, so these functions are marked as used.
 */
#include <kgmp/memory.h>

#include "check.h"

uint32_t __kgmp_arena_pages;
static const volatile uint8_t *page_map;

/*
 * The map is fetched before main(). At the first check, the wait for the map's memory would change
 * the order in which tasks run.
 */
__attribute__((constructor(101))) static void find_page_map(void)
{
	uint64_t pages;
	long address = __kgmp_trap_value(&pages, KGMP_TRAP_PAGE_MAP);

	if (address < 0)
		return;
	page_map = (const uint8_t *)address;
	__kgmp_arena_pages = pages;
}

__attribute__((used, noinline)) void __kgmp_check_page(const void *address)
{
	static const char text[] =
		"invalid memory access: a page of the arena that was never allocated, or was freed";
	uint32_t page = ((uint32_t)(uintptr_t)address - KGMP_ARENA_GUARD) / KGMP_POOL_PAGE;

	if (__builtin_expect(page < __kgmp_arena_pages && page_map[page / 8] >> page % 8 & 1, 1))
		return;
	if (__kgmp_arena_pages && is_in_arena(address))
		__kgmp_fail_check(text, sizeof(text) - 1);
}

__attribute__((used, always_inline)) void __kgmp_check_page_if(bool in_doubt, const void *address)
{
	if (__builtin_expect(in_doubt, 0))
		__kgmp_check_page(address);
}

__attribute__((used, noinline)) void __kgmp_check_pages(const void *start, size_t size)
{
	size_t step = KGMP_POOL_PAGE - (uintptr_t)start % KGMP_POOL_PAGE;

	while (size && is_in_arena(start)) {
		__kgmp_check_page(start);
		size -= size < step ? size : step;
		start += step;
		step = KGMP_POOL_PAGE;
	}
}
