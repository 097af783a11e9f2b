// SPDX-License-Identifier: MIT
/*
 * memchr, which tests a block of words with one branch. A trap would gain little,
 * since the kernel has no vector registers either. The size may reach past the
 * object if the byte is in it, so every load is aligned and stays in its page.
 */
#include <stdint.h>
#include <string.h>

#define WORD sizeof(uint64_t)
#define BLOCK (8 * WORD)
#define LONG_SCAN (4 * BLOCK)
#define ONES 0x0101010101010101UL
#define TOPS (ONES << 7)

typedef uint64_t __attribute__((may_alias)) word;

/* A bit of TOPS is set in the result if and only if a byte at @at equals @pattern's. */
static uint64_t matches(const void *at, uint64_t pattern)
{
	uint64_t difference = *(const word *)at ^ pattern;

	return ~difference & (difference - ONES);
}

/* How many bytes from @start, which is aligned to a word, are sure to hold no match. */
static __attribute__((cold, noinline)) size_t skip_blocks(const void *start, size_t size,
							  uint64_t pattern)
{
	const void *at = start;

	for (; (uintptr_t)at % BLOCK; at += WORD, size -= WORD) {
		if (matches(at, pattern) & TOPS)
			return at - start;
	}
	for (; size >= BLOCK; at += BLOCK, size -= BLOCK) {
		uint64_t found = 0;

#pragma unroll
		for (size_t offset = 0; offset < BLOCK; offset += WORD)
			found |= matches(at + offset, pattern);
		if (found & TOPS)
			break;
	}
	return at - start;
}

void *memchr(const void *start, int byte, size_t size)
{
	uint64_t pattern = (unsigned char)byte * ONES;
	const unsigned char *at = start;
	size_t skipped;

	for (; size && (uintptr_t)at % WORD; at++, size--) {
		if (*at == (unsigned char)byte)
			return (void *)at;
	}
	skipped = size < LONG_SCAN ? 0 : skip_blocks(at, size, pattern);
	at += skipped;
	for (size -= skipped; size >= WORD && !(matches(at, pattern) & TOPS); size -= WORD)
		at += WORD;
	for (; size; at++, size--) {
		if (*at == (unsigned char)byte)
			return (void *)at;
	}
	return NULL;
}
