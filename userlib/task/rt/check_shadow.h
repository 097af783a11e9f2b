/* SPDX-License-Identifier: MIT */
/*
 * The shadow memory of --check=heap. The arena is divided into granules of 16 bytes, and each has
 * one byte of shadow, its mark. A mark from 1 to 15 says that only that many bytes of the granule
 * belong to the block. The marks of a block and its red zones are:
 *
 *	| BEFORE ... struct header | CLEAR ... 1 to 15, or all FREED | AFTER ... |
 */
#ifndef KGMP_TASK_RT_CHECK_SHADOW_H
#define KGMP_TASK_RT_CHECK_SHADOW_H

#include "check.h"

#define GRANULE 16

enum mark {
	CLEAR = 0, /* also for all memory outside checked blocks */
	BEFORE = GRANULE,
	AFTER,
	FREED,
};

/**
 * struct header - what is known of a block, just before its bytes
 * @size: The size that the program asked for.
 * @lead: The offset of the program's bytes in the real allocator's block.
 * @extent: The size of the real allocator's block.
 * @is_freed: The block is in the quarantine.
 * @allocated_at: The user's "file:line", or NULL for the host.
 * @freed_at: Likewise, for the call that freed it.
 * @next: The next newer block in the quarantine.
 */
struct header {
	uint32_t size, lead, extent, is_freed;
	const char *allocated_at, *freed_at;
	struct header *next;
} __attribute__((aligned(GRANULE)));

/* Allocates the marks of a range, unless they exist. False without memory. */
bool __kgmp_shadow_reserve(const void *start, size_t size);
/* @start and @size are multiples of GRANULE. */
void __kgmp_shadow_mark(const void *start, size_t size, uint8_t mark);
/* The header of the block, freed or not, that starts at @memory. Or NULL. */
struct header *__kgmp_shadow_header(const void *memory);
/* Panics with what was done at @address, and all that is known of the block around it. */
_Noreturn void __kgmp_shadow_report(const char *fault, const void *address);

void __kgmp_check_read(const void *start, size_t size);

#endif
