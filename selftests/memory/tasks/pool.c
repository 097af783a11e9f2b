// SPDX-License-Identifier: GPL-2.0-only
/* The traps of the page pool, in a runtime of 16 MiB. */
#include <kgmp/memory.h>
#include <kgmp/trap.h>

#include "../../lib/case.h"

#define PAGE ((long)KGMP_POOL_PAGE)
#define MIB (1L << 20)

static long zeroed;

static long get(long bytes, long kind)
{
	return __kgmp_trap_value(&zeroed, KGMP_TRAP_PAGES_GET, bytes, kind);
}

static long get_at(long address, long bytes)
{
	return __kgmp_trap(KGMP_TRAP_PAGES_GET_AT, bytes, KGMP_MEMORY_HEAP, address);
}

static long put(long address, long bytes, long kind)
{
	return __kgmp_trap(KGMP_TRAP_PAGES_PUT, bytes, kind, address);
}

static long trim(void)
{
	return __kgmp_trap(KGMP_TRAP_TRIM);
}

static long count_marked(long address, long bytes)
{
	long marked = 0;

	for (long at = 0; at < bytes; at += PAGE)
		marked += *(volatile char *)(address + at);
	return marked;
}

static void mark(long address, long bytes)
{
	for (long at = 0; at < bytes; at += PAGE)
		*(volatile char *)(address + at) = 1;
}

static void neighbours_merge_and_serve_another_kind(void)
{
	long block = get(12 * MIB, KGMP_MEMORY_HEAP);

	CHECK(block > 0);
	CHECK_EQ(get(6 * MIB, KGMP_MEMORY_LOCALS), -ENOMEM);
	for (int i = 0; i < 12; i++)
		CHECK_EQ(put(block + i * 5 % 12 * MIB, MIB, KGMP_MEMORY_HEAP), 0);
	block = get(14 * MIB, KGMP_MEMORY_LOCALS);
	CHECK(block > 0);
	mark(block, 14 * MIB);
	CHECK_EQ(count_marked(block, 14 * MIB), 14 * MIB / PAGE);
	CHECK_EQ(put(block, 14 * MIB, KGMP_MEMORY_LOCALS), 0);
}

static __attribute__((noinline)) long descend(long depth)
{
	volatile char frame[1000];

	frame[depth % sizeof(frame)] = 1;
	return depth ? descend(depth - 1) + frame[depth % sizeof(frame)] : 0;
}

static void stacks_and_the_heap_take_turns_at_the_same_pages(void)
{
	for (int round = 0; round < 2; round++) {
		long block;

		CHECK_EQ(descend(10000), 10000);
		kgmp_sleep(1);
		block = get(12 * MIB, KGMP_MEMORY_HEAP);
		CHECK(block > 0);
		CHECK_EQ(put(block, 12 * MIB, KGMP_MEMORY_HEAP), 0);
	}
}

static void pages_are_said_to_be_zero_only_when_they_are(void)
{
	long block, again;

	trim();
	block = get(MIB, KGMP_MEMORY_HEAP);
	CHECK(zeroed && !count_marked(block, MIB));
	mark(block, MIB);
	put(block, MIB, KGMP_MEMORY_HEAP);
	CHECK(get(MIB, KGMP_MEMORY_HEAP) == block && !zeroed);

	put(block, MIB, KGMP_MEMORY_HEAP);
	again = __kgmp_trap(KGMP_TRAP_MEMORY, MIB);
	CHECK(again == block && !count_marked(block, MIB));

	mark(block, MIB);
	put(block, MIB, KGMP_MEMORY_HEAP);
	CHECK(trim() >= MIB);
	CHECK_EQ(count_marked(block, MIB), 0);
	CHECK(get(MIB, KGMP_MEMORY_HEAP) == block && zeroed && !count_marked(block, MIB));
	put(block, MIB, KGMP_MEMORY_HEAP);
}

static void a_block_grows_in_place_over_idle_and_absent_pages(void)
{
	long block = get(5 * MIB, KGMP_MEMORY_HEAP);

	put(block + 2 * MIB, 2 * MIB, KGMP_MEMORY_HEAP);
	trim();
	put(block + MIB, MIB, KGMP_MEMORY_HEAP);
	CHECK_EQ(get_at(block + MIB, 3 * MIB + PAGE), -EBUSY);
	CHECK_EQ(get_at(block + MIB, 3 * MIB), block + MIB);
	mark(block, 5 * MIB);
	CHECK_EQ(count_marked(block, 5 * MIB), 5 * MIB / PAGE);
	CHECK_EQ(put(block, 5 * MIB, KGMP_MEMORY_HEAP), 0);
}

static void only_pages_of_the_named_kind_can_be_put_back(void)
{
	long block = get(2 * PAGE, KGMP_MEMORY_HEAP), local;

	CHECK_EQ(put(block, PAGE, KGMP_MEMORY_LOCALS), -EFAULT);
	CHECK_EQ(put((long)&local & -PAGE, PAGE, KGMP_MEMORY_HEAP), -EFAULT);
	CHECK_EQ(put((long)&local & -PAGE, PAGE, KGMP_MEMORY_STACKS), -EINVAL);
	CHECK_EQ(put((long)&zeroed & -PAGE, PAGE, KGMP_MEMORY_HEAP), -EFAULT);
	CHECK_EQ(put(block + (1L << 44), PAGE, KGMP_MEMORY_HEAP), -EFAULT);
	CHECK_EQ(put(block, PAGE + (1L << 44), KGMP_MEMORY_HEAP), -EFAULT);
	CHECK_EQ(put(block + 8, PAGE, KGMP_MEMORY_HEAP), -EINVAL);
	CHECK_EQ(put(block + PAGE, PAGE, KGMP_MEMORY_HEAP), 0);
	CHECK_EQ(put(block, 2 * PAGE, KGMP_MEMORY_HEAP), -EFAULT);
	CHECK_EQ(put(block, PAGE, KGMP_MEMORY_HEAP), 0);

	CHECK_EQ(get(0, KGMP_MEMORY_HEAP), -EINVAL);
	CHECK_EQ(get(PAGE + 1, KGMP_MEMORY_HEAP), -EINVAL);
	CHECK_EQ(get(PAGE, KGMP_MEMORY_IDLE), -EINVAL);
	CHECK_EQ(get(-PAGE, KGMP_MEMORY_HEAP), -ENOMEM);
	CHECK_EQ(get_at(0, PAGE), -EBUSY);
}

static void the_map_shows_the_pages_in_use(void)
{
	long pages, early = get(PAGE, KGMP_MEMORY_HEAP), late;
	const volatile unsigned char *map = (void *)__kgmp_trap_value(&pages, KGMP_TRAP_PAGE_MAP);

#define NUMBER(address) (((unsigned int)(long)(address) - (64 << 10)) / PAGE)
#define IN_USE(address) (map[NUMBER(address) / 8] >> NUMBER(address) % 8 & 1)
	CHECK_EQ(pages, 16 * MIB / PAGE);
	CHECK_EQ(__kgmp_trap(KGMP_TRAP_PAGE_MAP), (long)map);
	late = get(5 * MIB, KGMP_MEMORY_LOCALS);
	CHECK(IN_USE(early) && IN_USE(&pages) && IN_USE(&zeroed) && IN_USE(late + 5 * MIB - 1));
	put(early, PAGE, KGMP_MEMORY_HEAP);
	put(late + PAGE, 5 * MIB - PAGE, KGMP_MEMORY_LOCALS);
	CHECK(!IN_USE(early) && IN_USE(late) && !IN_USE(late + PAGE) && !IN_USE(late + 4 * MIB));
	put(late, PAGE, KGMP_MEMORY_LOCALS);
}

const struct test_case cases[] = {
	CASE(neighbours_merge_and_serve_another_kind),
	CASE(stacks_and_the_heap_take_turns_at_the_same_pages),
	CASE(pages_are_said_to_be_zero_only_when_they_are),
	CASE(a_block_grows_in_place_over_idle_and_absent_pages),
	CASE(only_pages_of_the_named_kind_can_be_put_back),
	CASE(the_map_shows_the_pages_in_use),
	{},
};
