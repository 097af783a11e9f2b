// SPDX-License-Identifier: GPL-2.0-only
/* A heap in 512 KiB. */
#include "heap.h"

static void every_size_fits_in_turn(void)
{
	for (size_t size = 1; size < 200 * KIB; size += 1 + size / 16) {
		void *block = opaque(malloc(size));

		CHECK(block);
		free(block);
	}
	expect_empty_heap();
}

const struct test_case cases[] = { CASE(every_size_fits_in_turn), {} };
