// SPDX-License-Identifier: GPL-2.0-only
/* A free of what is not a block in use is a panic. */
#include "heap.h"

/* NOLINTBEGIN(clang-analyzer-unix.Malloc) */
static void free_twice(void *memory, bool trim)
{
	void *again = opaque(memory);

	free(memory);
	if (trim)
		malloc_trim(0);
	free(again);
}

static void a_large_block_twice(void)
{
	free_twice(malloc(100 * KIB), false);
}

static void a_block_whose_page_is_gone(void)
{
	free_twice(malloc(100), true);
}

static void an_aligned_block_twice(void)
{
	free_twice(aligned_alloc(2048, 100), false);
}

static void the_middle_of_a_block(void)
{
	free(opaque((char *)memset(malloc(100), 0xff, 100) + 32));
}

static void realloc_after_free(void)
{
	void *memory = malloc(100), *again = opaque(memory);

	free(memory);
	opaque(realloc(again, 90));
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

#define REFUSED(function) CASE(function, .panic = "not allocated")

const struct test_case cases[] = {
	REFUSED(a_large_block_twice),	 REFUSED(a_block_whose_page_is_gone),
	REFUSED(an_aligned_block_twice), REFUSED(the_middle_of_a_block),
	REFUSED(realloc_after_free),	 {},
};
