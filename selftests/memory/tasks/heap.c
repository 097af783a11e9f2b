// SPDX-License-Identifier: GPL-2.0-only
/* malloc() and its kin, in 16 MiB. Each case leaves the heap empty. */
#include "heap.h"

static void *blocks[16384];

static void free_blocks(long count)
{
	for (long i = 0; i < count; i++)
		free(blocks[i]);
}

static void a_block_is_little_larger_than_asked(void)
{
	for (size_t size = 0; size < 100 * KIB; size += 1 + size / 200) {
		char *block = opaque(malloc(size));
		size_t usable = malloc_usable_size(block);

		CHECK(block && (uintptr_t)block % 16 == 0);
		CHECK(usable >= size && usable < size + size / 8 + 16);
		block[usable - 1] = 1;
		free(block);
	}
	expect_empty_heap();
}

static void blocks_fill_their_pages(void)
{
	for (size_t size = 128; size <= 64 * KIB; size *= 2) {
		long count = 2 * MIB / size;
		struct mallinfo2 info;

		for (long i = 0; i < count; i++)
			blocks[i] = malloc(size);
		info = mallinfo2();
		CHECK(info.uordblks + info.hblkhd >= 2 * MIB);
		CHECK_EQ(heap_in_use(), info.uordblks + info.hblkhd);
		CHECK_EQ(info.uordblks + info.fordblks, info.arena);
		CHECK_EQ(info.hblks, size > 32 * KIB ? count : 0);
		CHECK(info.arena + info.hblkhd < 2 * MIB * 115 / 100);
		free_blocks(count);
	}
	expect_empty_heap();
}

static void freed_blocks_go_to_the_pool_unasked(void)
{
	long room = pool_room();
	uint64_t random = 1;

	for (int i = 0; i < LENGTH(blocks); i++)
		CHECK((blocks[i] = malloc(next_random(&random) % 1400)));
	CHECK(pool_room() < room - 10 * MIB);
	/* An odd stride visits every block, and leaves the last few in different spans. */
	for (int i = 0; i < LENGTH(blocks); i++)
		free(blocks[i * 5003 % LENGTH(blocks)]);
	CHECK(heap_in_use() <= 32 * KIB);
	CHECK(pool_room() > room - MIB);
	expect_empty_heap();
}

static void trimming_gives_pages_to_the_system(void)
{
	free(opaque(malloc(100 * KIB)));
	CHECK_EQ(malloc_trim(0), 1);
	expect_empty_heap();
}

static void a_large_block_resizes_in_place(void)
{
	char *block = opaque(memset(malloc(4 * MIB), 7, 4 * MIB));
	uintptr_t address = (uintptr_t)block;

	block = opaque(realloc(block, MIB));
	CHECK_EQ((uintptr_t)block, address);
	CHECK_EQ(heap_in_use(), MIB + PAGE);
	block = opaque(realloc(block, 3 * MIB));
	CHECK_EQ((uintptr_t)block, address);
	CHECK_EQ(heap_in_use(), 3 * MIB + PAGE);
	CHECK(is_filled(block, MIB, 7));

	block = realloc(block, 100);
	CHECK(is_filled(block, 100, 7) && malloc_usable_size(block) < 128);
	free(block);
	expect_empty_heap();
}

static void blocks_in_each_others_way_seldom_move(void)
{
	long copied = 0;

	blocks[0] = blocks[1] = NULL;
	for (long i = 0, size = 64 * KIB; size < MIB; i++, size += PAGE / 2) {
		uintptr_t old = (uintptr_t)blocks[i % 2];

		CHECK((blocks[i % 2] = opaque(realloc(blocks[i % 2], size))));
		copied += (uintptr_t)blocks[i % 2] != old ? size : 0;
	}
	CHECK(copied < 20 * MIB);
	free_blocks(2);
	expect_empty_heap();
}

static void calloc_zeroes_used_and_new_pages(void)
{
	for (size_t size = 1; size < 2 * MIB; size *= 5) {
		for (int trim = 0; trim < 2; trim++) {
			void *block = opaque(memset(opaque(malloc(size)), 0xff, size));

			free(block);
			if (trim)
				malloc_trim(0);
			block = opaque(calloc(size, 1));
			CHECK(is_filled(block, size, 0));
			free(block);
		}
	}
	expect_empty_heap();
}

static void aligned_blocks_keep_no_spare_pages(void)
{
	for (size_t alignment = 32; alignment <= 2 * MIB; alignment *= 4) {
		for (size_t size = 0; size < 200 * KIB; size = 9 * size + 1) {
			void *block = opaque(aligned_alloc(alignment, size));

			CHECK(block && (uintptr_t)block % alignment == 0);
			CHECK(malloc_usable_size(block) >= size);
			CHECK(malloc_usable_size(block) < size + size / 8 + PAGE);
			CHECK(mallinfo2().hblkhd < size + 2 * PAGE);
			memset(block, 3, malloc_usable_size(block));
			block = opaque(realloc(block, size + 5000));
			CHECK(is_filled(block, size, 3));
			free(block);
		}
	}
	expect_empty_heap();
}

struct link {
	struct link *next;
	size_t size;
	char bytes[];
};

static __attribute__((noinline)) long fill_heap(struct link **list, size_t size)
{
	struct link *link;
	long total = 0;

	errno = 0;
	for (; (link = malloc(sizeof(*link) + size)); total += size) {
		*link = (struct link){ *list, size };
		memset(link->bytes, (int)size, size);
		*list = link;
	}
	CHECK_EQ(last_error(), ENOMEM);
	return total;
}

static __attribute__((noinline)) void empty_heap(struct link **list)
{
	for (struct link *link; (link = *list); free(link)) {
		CHECK(is_filled(link->bytes, link->size, (int)link->size));
		*list = link->next;
	}
}

static void a_full_heap_refuses_and_recovers(void)
{
	char *kept = opaque(memset(malloc(50 * KIB), 9, 50 * KIB));
	void *larger = opaque(malloc(700));
	struct link *list = NULL;

	/* Once, so that the stack has grown before there is no room for it. */
	CHECK(fill_heap(&list, 100 * KIB + 1) > 14 * MIB);
	empty_heap(&list);
	CHECK(fill_heap(&list, 2001) > 13 * MIB);
	fill_heap(&list, 1);

	CHECK(!opaque(calloc(1, 100)) && !opaque(aligned_alloc(PAGE, 1)));
	errno = 0;
	CHECK(!opaque(realloc(opaque(kept), MIB)));
	CHECK_EQ(last_error(), ENOMEM);
	CHECK(is_filled(kept, 50 * KIB, 9));

	/* A block of another class serves, and a block can shrink with nowhere to move to. */
	free(larger);
	CHECK((larger = opaque(malloc(100))));
	errno = 0;
	CHECK((kept = opaque(realloc(kept, 5000))) && is_filled(kept, 5000, 9));
	CHECK_EQ(last_error(), 0);

	free(larger);
	free(kept);
	empty_heap(&list);
	CHECK(fill_heap(&list, 100 * KIB + 1) > 14 * MIB);
	empty_heap(&list);
	expect_empty_heap();
}

static struct kgmp_waitgroup allocated, gate;

static int allocate_and_park(long size)
{
	free(opaque(malloc(size)));
	kgmp_wg_done(&allocated);
	return kgmp_wg_wait(&gate);
}

static void parked_and_dead_tasks_keep_nothing(void)
{
	struct kgmp_scope scope = {};

	kgmp_wg_add(&gate, 1);
	kgmp_wg_add(&allocated, 2000);
	for (long i = 0; i < 2000; i++)
		CHILD(&scope, allocate_and_park, 1000 + i);
	kgmp_wg_wait(&allocated);
	CHECK(heap_in_use() <= 256 * KIB);
	expect_empty_heap();
	kgmp_wg_done(&gate);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	expect_empty_heap();
}

const struct test_case cases[] = {
	CASE(a_block_is_little_larger_than_asked),
	CASE(blocks_fill_their_pages),
	CASE(freed_blocks_go_to_the_pool_unasked),
	CASE(trimming_gives_pages_to_the_system),
	CASE(a_large_block_resizes_in_place),
	CASE(blocks_in_each_others_way_seldom_move),
	CASE(calloc_zeroes_used_and_new_pages),
	CASE(aligned_blocks_keep_no_spare_pages),
	CASE(a_full_heap_refuses_and_recovers),
	CASE(parked_and_dead_tasks_keep_nothing),
	{},
};
