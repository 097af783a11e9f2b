// SPDX-License-Identifier: GPL-2.0-only
/* mmap() and its kin, in 16 MiB. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <sys/mman.h>

#include "heap.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define NO_MAPPING(error, call) FAILS(error, (long)(call))

static __attribute__((noinline)) char *map_filled(size_t size, int fill)
{
	char *start = mmap(NULL, size, READ_WRITE, ANONYMOUS, -1, 0);

	CHECK(start != MAP_FAILED && (uintptr_t)start % PAGE == 0);
	CHECK(is_filled(start, size, 0));
	return memset(start, fill, size);
}

static long mapped(void)
{
	struct mallinfo2 info = mallinfo2();

	return heap_in_use() - (long)(info.uordblks + info.hblkhd);
}

static void pages_are_zero_and_go_back(void)
{
	for (int i = 0; i < 3; i++) {
		char *start = map_filled(6 * MIB + 1, 1);

		CHECK_EQ(mapped(), 6 * MIB + PAGE);
		CHECK_EQ(munmap(start, 6 * MIB + 1), 0);
	}
	expect_empty_heap();
}

static void any_range_can_be_unmapped(void)
{
	char *start = map_filled(10 * PAGE, 2), *block;

	CHECK_EQ(munmap(start, PAGE), 0);
	CHECK_EQ(munmap(start + 9 * PAGE, PAGE), 0);
	CHECK_EQ(munmap(start + 3 * PAGE, 4 * PAGE), 0);
	CHECK_EQ(mapped(), 4 * PAGE);
	malloc_trim(0);
	CHECK(is_filled(start + PAGE, 2 * PAGE, 2) && is_filled(start + 7 * PAGE, 2 * PAGE, 2));

	/* The holes may hold blocks by now, and those are no mappings. */
	block = memset(valloc(PAGE), 3, PAGE);
	CHECK_EQ(munmap(block, PAGE), 0);
	CHECK_EQ(munmap(start, 10 * PAGE), 0);
	CHECK_EQ(mapped(), 0);
	malloc_trim(0);
	CHECK(is_filled(block, PAGE, 3));
	free(block);
	expect_empty_heap();
}

static void a_mapping_resizes_and_moves(void)
{
	char *start = map_filled(MIB, 4), *moved;

	CHECK(mremap(start, MIB, 2 * PAGE, 0) == start);
	CHECK(mremap(start, 2 * PAGE, 4 * PAGE, 0) == start);
	CHECK(is_filled(start, 2 * PAGE, 4) && is_filled(start + 2 * PAGE, 2 * PAGE, 0));

	/* Its own third page is in the way of the first two. */
	NO_MAPPING(ENOMEM, mremap(start, 2 * PAGE, 8 * PAGE, 0));
	NO_MAPPING(ENOMEM, mremap(start, 2 * PAGE, 17 * MIB, MREMAP_MAYMOVE));
	moved = mremap(start, 2 * PAGE, 8 * PAGE, MREMAP_MAYMOVE);
	CHECK(moved != MAP_FAILED && moved != start);
	CHECK(is_filled(moved, 2 * PAGE, 4) && is_filled(moved + 2 * PAGE, 6 * PAGE, 0));
	CHECK_EQ(mapped(), 10 * PAGE);
	NO_MAPPING(EFAULT, mremap(start, PAGE, 2 * PAGE, MREMAP_MAYMOVE));
	CHECK_EQ(munmap(start, 4 * PAGE) | munmap(moved, 8 * PAGE), 0);
	expect_empty_heap();
}

static void advice_is_followed(void)
{
	char *start = map_filled(3 * PAGE, 5);

	CHECK_EQ(madvise(start, 3 * PAGE, MADV_WILLNEED), 0);
	CHECK_EQ(posix_madvise(start, 3 * PAGE, POSIX_MADV_DONTNEED), 0);
	CHECK_EQ(madvise(start + PAGE, 1, MADV_DONTNEED), 0);
	CHECK(is_filled(start, PAGE, 5) && is_filled(start + PAGE, PAGE, 0));
	CHECK(is_filled(start + 2 * PAGE, PAGE, 5));
	FAILS(EINVAL, madvise(start, PAGE, MADV_REMOVE));
	CHECK_EQ(mprotect(start, PAGE, READ_WRITE), 0);
	FAILS(ENOTSUP, mprotect(start, PAGE, PROT_NONE));
	CHECK_EQ(munmap(start, 3 * PAGE), 0);
	FAILS(ENOMEM, madvise(start, PAGE, MADV_DONTNEED));
}

static void other_mappings_are_refused(void)
{
	static const struct {
		size_t length;
		int protection, flags, error;
	} refused[] = {
		{ 0, READ_WRITE, ANONYMOUS, EINVAL },
		{ PAGE, READ_WRITE, MAP_ANONYMOUS, EINVAL },
		{ PAGE, PROT_READ, MAP_PRIVATE, ENODEV },
		{ PAGE, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, ENOTSUP },
		{ PAGE, READ_WRITE, ANONYMOUS | MAP_FIXED, ENOTSUP },
		{ PAGE, READ_WRITE | PROT_EXEC, ANONYMOUS, ENOTSUP },
		{ PAGE, PROT_NONE, ANONYMOUS, ENOTSUP },
		{ 17 * MIB, READ_WRITE, ANONYMOUS, ENOMEM },
		{ SIZE_MAX, READ_WRITE, ANONYMOUS, ENOMEM },
	};

	for (int i = 0; i < LENGTH(refused); i++)
		NO_MAPPING(refused[i].error, mmap(NULL, refused[i].length, refused[i].protection,
						  refused[i].flags, 0, 0));
	FAILS(EINVAL, munmap((void *)1, PAGE));
	FAILS(EINVAL, munmap(NULL, 0));
	FAILS(EINVAL, munmap(NULL, SIZE_MAX));
	expect_empty_heap();
}

const struct test_case cases[] = {
	CASE(pages_are_zero_and_go_back),  CASE(any_range_can_be_unmapped),
	CASE(a_mapping_resizes_and_moves), CASE(advice_is_followed),
	CASE(other_mappings_are_refused),  {},
};
