/* SPDX-License-Identifier: MIT */
/*
 * The shadow of --check=heap: a byte, its mark, for each 16 bytes of the arena, a granule. A mark
 * from 1 to 15 says that only so many bytes of the granule are its block's. A block lies like this:
 *
 *	| BEFORE ... struct header | CLEAR ... 1 to 15, or all FREED | AFTER ... |
 */
#ifndef KGMP_TASK_RT_CHECK_SHADOW_H
#define KGMP_TASK_RT_CHECK_SHADOW_H

#include "check.h"

#define GRANULE 16

enum mark {
	CLEAR = 0, /* also all that is no checked block */
	BEFORE = GRANULE,
	AFTER,
	FREED,
};

/**
 * struct header - what is known of a block, just before its bytes
 * @size: As it was asked for.
 * @lead: Bytes from the start of the allocator's block to this block's own.
 * @extent: Bytes of the allocator's block.
 * @is_freed: It is in the quarantine.
 * @allocated_at: The user's "file:line", or NULL for the host.
 * @freed_at: The same.
 * @next: The block that was freed after it.
 */
struct header {
	uint32_t size, lead, extent, is_freed;
	const char *allocated_at, *freed_at;
	struct header *next;
} __attribute__((aligned(GRANULE)));

/* Makes the marks of a range writable. False without memory. */
bool __kgmp_shadow_reserve(const void *start, size_t size);
/* @start and @size are multiples of GRANULE. */
void __kgmp_shadow_mark(const void *start, size_t size, uint8_t mark);
/* The header of the block, freed or not, that starts at @memory. Or NULL. */
struct header *__kgmp_shadow_header(const void *memory);
/* Panics with what was done at @address, and all that is known of the block around it. */
_Noreturn void __kgmp_shadow_report(const char *fault, const void *address);

void __kgmp_check_read(const void *start, size_t size);

#endif
