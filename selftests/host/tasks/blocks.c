// SPDX-License-Identifier: GPL-2.0-only
/* memcpy, memmove and memset on blocks that are large enough for the module to move them. */
#include <errno.h>
#include <kgmp/step.h>
#include <kgmp/trap.h>
#include <string.h>

#include "../../lib/case.h"

#define ROOM (2 * KGMP_BLOCK_MAX + 12000)

static const long sizes[] = { 1000, 1024, 4095, 9001, KGMP_BLOCK_MAX, 2 * KGMP_BLOCK_MAX + 7 };
static volatile unsigned char room[ROOM];

static unsigned char pattern(long at)
{
	return (unsigned char)(at + at / 251);
}

static __attribute__((noinline)) void lay_pattern(long end)
{
	for (long at = 0; at < end; at++)
		room[at] = pattern(at);
}

/* The pattern is whole up to @end, but for a block at @to: the pattern at @from, or else zeros. */
static __attribute__((noinline)) void check_block(long to, long from, long size, long end)
{
	for (long at = 0; at < end; at++) {
		bool inside = at >= to && at < to + size;
		unsigned char moved = from < 0 ? 0 : pattern(at - to + from);

		if (room[at] != (inside ? moved : pattern(at)))
			CHECK_EQ(at, -1);
	}
}

static void moves_overlap_either_way(void)
{
	static const long starts[][2] = { { 1, 0 },
					  { 0, 1 },
					  { 4099, 13 },
					  { 13, 4099 },
					  { 5, 5 } };

	for (int i = 0; i < LENGTH(sizes); i++) {
		for (int j = 0; j < LENGTH(starts); j++) {
			long to = starts[j][0], from = starts[j][1], end = sizes[i] + 5000;

			lay_pattern(end);
			CHECK(memmove((char *)room + to, (char *)room + from, sizes[i]) ==
			      room + to);
			check_block(to, from, sizes[i], end);
		}
	}
}

static void copies_and_fills_stop_at_their_ends(void)
{
	for (int i = 0; i < LENGTH(sizes); i++) {
		long size = sizes[i] / 2 + 600, end = 2 * size + 100;

		lay_pattern(end);
		CHECK(memcpy((char *)room + 3, (char *)room + size + 9, size) == room + 3);
		check_block(3, size + 9, size, end);
		lay_pattern(end);
		CHECK(memset((char *)room + 7, 0, sizes[i]) == room + 7);
		check_block(7, -1, sizes[i], end);
	}
}

static void a_bad_block_is_refused_whole(void)
{
	lay_pattern(ROOM);
	CHECK_EQ(__kgmp_trap(KGMP_TRAP_COPY, room, 0, 8), -EFAULT);
	CHECK_EQ(__kgmp_trap(KGMP_TRAP_COPY, -8L, room, 16), -EFAULT);
	CHECK_EQ(__kgmp_trap(KGMP_TRAP_FILL, room + (1L << 31), 0, 8), -EFAULT);
	CHECK_EQ(__kgmp_trap(KGMP_TRAP_FILL, room, 0, KGMP_BLOCK_MAX + 1), -EINVAL);
	CHECK_EQ(__kgmp_trap(KGMP_TRAP_COPY, room, room + 1, -1L), -EINVAL);
	check_block(0, 0, 0, ROOM);
}

const struct test_case cases[] = {
	CASE(moves_overlap_either_way),
	CASE(copies_and_fills_stop_at_their_ends),
	CASE(a_bad_block_is_refused_whole),
	{},
};
