/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of the heap share. */
#ifndef SELFTESTS_HEAP_H
#define SELFTESTS_HEAP_H

#include <kgmp/memory.h>
#include <kgmp/trap.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "../../lib/case.h"

#define KIB 1024L
#define MIB (1024 * KIB)
#define PAGE (4 * KIB)

/* What the library tells the module. */
extern uint64_t __kgmp_bytes_in_use[];
#define heap_in_use() ((long)peek(__kgmp_bytes_in_use[0]))
#define locals_in_use() ((long)peek(__kgmp_bytes_in_use[1]))

/* Keeps the optimizer from dropping an allocation, or from assuming anything about it. */
static inline void *opaque(void *memory)
{
	void *volatile copy = memory;

	return copy;
}

static inline int last_error(void)
{
	return *(volatile int *)&errno;
}

static inline uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return *state >> 33;
}

static __attribute__((noinline, unused)) bool is_filled(const void *memory, size_t size, int fill)
{
	const unsigned char *bytes = memory;

	return !size || (bytes[0] == (unsigned char)fill && !memcmp(bytes, bytes + 1, size - 1));
}

/* How much the pool could give another kind, found without the heap's help. */
static __attribute__((noinline, unused)) long pool_room(void)
{
	long room = 0, list = 0, run;

	while ((run = __kgmp_trap(KGMP_TRAP_PAGES_GET, 4 * PAGE, KGMP_MEMORY_LOCALS)) > 0) {
		*(long *)run = list;
		list = run;
		room += 4 * PAGE;
	}
	while ((run = list)) {
		list = *(long *)run;
		CHECK_EQ(__kgmp_trap(KGMP_TRAP_PAGES_PUT, 4 * PAGE, KGMP_MEMORY_LOCALS, run), 0);
	}
	return room;
}

/* Flushes the caches too. */
static __attribute__((noinline, unused)) void expect_empty_heap(void)
{
	struct mallinfo2 info = mallinfo2();

	CHECK_EQ(info.arena, 0);
	CHECK_EQ(info.hblks, 0);
	CHECK_EQ(info.hblkhd, 0);
	CHECK_EQ(heap_in_use(), 0);
	CHECK_EQ(locals_in_use(), 0);
}

#endif
