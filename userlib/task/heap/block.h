/* SPDX-License-Identifier: MIT */
/*
 * Blocks are what malloc() and alloca() hand out. The heap gets its memory from the module's page
 * pool, in runs of consecutive pages. A large block is a run of its own. A small block is part of a
 * span: a run that is cut into blocks of one size class.
 */
#ifndef KGMP_HEAP_BLOCK_H
#define KGMP_HEAP_BLOCK_H

#include <kgmp/memory.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define PAGE ((size_t)KGMP_POOL_PAGE)
#define ALIGNMENT 16UL
#define HEADER offsetof(struct block, next)
/* An arena spans 4 GiB at most. */
#define MAX_REQUEST ((1UL << 32) - PAGE)

/* Who a block is for. The module counts the two kinds separately, so they never share a page. */
enum user {
	MALLOC,
	LOCALS,
	USERS
};

/*
 * A block of any size class has room for a whole number of units plus 8 bytes, so a request for a
 * power of two fits its class. Up to EXACT_UNITS, each number of units has a class of its own.
 * Above that, there are eight classes for each doubling of the size.
 */
#define UNIT ALIGNMENT
#define EXACT_UNITS 32
#define MAX_SMALL ((32UL << 10) + HEADER)
#define CLASSES_PER_USER 81U
#define CLASSES (USERS * CLASSES_PER_USER)

/* A program's data is unlikely to look like a tag, so free() can recognize a bad pointer. */
#define TAG_FREE 0U
#define TAG_SMALL 0x6b9d3500U /* plus the class */
#define TAG_LARGE (TAG_SMALL + CLASSES)
#define TAG_LARGE_ZEROED (TAG_LARGE + 1) /* it was all zero when it was handed out */
#define TAG_INNER (TAG_LARGE + 2) /* the aligned part of a small block */

/**
 * struct block - a header, and the start of the user's bytes
 * @tag: What kind of block it is.
 * @size: A small block's size, with the header.
 * @words_into_span: A small block's offset in its span, in longs.
 * @pages: A large block's number of pages, from the one that holds the header.
 * @lead: For TAG_INNER, the offset in the enclosing small block.
 * @next: The link to the next block on the list, while a small one is free.
 */
struct block {
	uint32_t tag;
	union {
		struct {
			uint16_t size;
			uint16_t words_into_span;
		};
		uint32_t pages;
		uint32_t lead;
	};
	uint32_t next;
};

static inline void *memory_of(struct block *block)
{
	return &block->next;
}

static inline struct block *block_of(void *memory)
{
	return memory - HEADER;
}

static inline bool is_small(const struct block *block)
{
	return block->tag - TAG_SMALL < CLASSES;
}

static inline bool is_large(const struct block *block)
{
	return block->tag == TAG_LARGE || block->tag == TAG_LARGE_ZEROED;
}

/* A link is the low 32 bits of an address in the arena. It is never 0, so 0 can end a list. */
static inline uint32_t link_to(const void *address)
{
	return (uint32_t)(uintptr_t)address;
}

/* Turns a link back into an address. @nearby is any address in the arena. */
static inline void *follow(uint32_t link, const void *nearby)
{
	return (void *)((uintptr_t)nearby >> 32 << 32 | link);
}

static inline size_t class_of(size_t bytes, enum user user)
{
	/* BPF has no instruction that finds the highest bit. */
	static const uint8_t shifts[] = {
		[1] = 2,	[2 ... 3] = 3,	 [4 ... 7] = 4,
		[8 ... 15] = 5, [16 ... 31] = 6, [32 ... 63] = 7,
	};
	size_t index = (bytes + UNIT - HEADER - 1) / UNIT;

	if (unlikely(index > EXACT_UNITS)) {
		size_t shift = shifts[(index - 1) / EXACT_UNITS];

		index = ((index - 1) >> shift) + 8 * shift + 9;
	}
	return index + (size_t)user * CLASSES_PER_USER;
}

/* The size of a class's blocks, with the header. */
static inline size_t size_of_class(size_t index)
{
	size_t units = index % CLASSES_PER_USER;

	if (units > EXACT_UNITS)
		units = ((units - 17) % 8 + 9) << (units - 17) / 8;
	return units * UNIT + 2 * HEADER;
}

static inline enum user user_of_class(size_t index)
{
	return index < CLASSES_PER_USER ? MALLOC : LOCALS;
}

#endif
