/* SPDX-License-Identifier: MIT */
/*
 * Blocks, which malloc() and alloca() hand out. A small one is part of a span, a run of pages that
 * is cut into blocks of one size class. A large one is a run of its own.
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

/* The module counts these apart, so they share no page. */
enum user {
	MALLOC,
	LOCALS,
	USERS
};

/*
 * A class holds a number of units, and 8 bytes more. So a power of two fits its class with the
 * header. Up to EXACT_UNITS each number has a class; above, each doubling has eight.
 */
#define UNIT ALIGNMENT
#define EXACT_UNITS 32
#define MAX_SMALL ((32UL << 10) + HEADER)
#define CLASSES_PER_USER 81U
#define CLASSES (USERS * CLASSES_PER_USER)

/* Data is unlikely to look like a tag, which is how free() knows a bad pointer. */
#define TAG_FREE 0U
#define TAG_SMALL 0x6b9d3500U /* plus the class */
#define TAG_LARGE (TAG_SMALL + CLASSES)
#define TAG_LARGE_ZEROED (TAG_LARGE + 1) /* it was all zero when it was handed out */
#define TAG_INNER (TAG_LARGE + 2) /* the aligned part of a small block */

/**
 * struct block - a header, and the start of the user's bytes
 * @tag: What kind of block it is.
 * @size: Of a small one, with the header.
 * @words_into_span: Where a small one lies.
 * @pages: Of a large one, from the page that holds the header.
 * @lead: How far an inner one lies into the block around it.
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

/* A link is the lower half of an address, and never 0. */
static inline uint32_t link_to(const void *address)
{
	return (uint32_t)(uintptr_t)address;
}

/* @nearby is any address in the arena. */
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
