// SPDX-License-Identifier: MIT
/*
 * memcpy and its like. Each turn of a task's loop pays for a safe point, and an
 * arena allows any alignment, so these move whole blocks wherever they start.
 * They are weak, since a program may bring one of them and need the others.
 */
#include <kgmp/step.h>
#include <kgmp/trap.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#define WORD sizeof(uint64_t)
#define BLOCK (4 * WORD)
/* From this size on a trap is faster. What it refuses is left to the loops, where --check sees it. */
#define LARGE 1024
/* From this size on, comparing by blocks is worth a call. */
#define LONG_SCAN 128

/* Declared as aligned, or the BPF backend would split each access into bytes. */
typedef uint64_t __attribute__((may_alias)) word;

static word *word_at(const void *base, size_t offset)
{
	return (word *)(base + offset);
}

/* Copies from the lowest address up, so @to may overlap the start of @from. */
static void *copy_up(void *to, const void *from, size_t size)
{
	void *start = to;

	for (; size >= BLOCK; size -= BLOCK, to += BLOCK, from += BLOCK) {
		*word_at(to, 0) = *word_at(from, 0);
		*word_at(to, WORD) = *word_at(from, WORD);
		*word_at(to, 2 * WORD) = *word_at(from, 2 * WORD);
		*word_at(to, 3 * WORD) = *word_at(from, 3 * WORD);
	}
	for (; size >= WORD; size -= WORD, to += WORD, from += WORD)
		*word_at(to, 0) = *word_at(from, 0);
	while (size--)
		*(char *)to++ = *(const char *)from++;
	return start;
}

static size_t next_part(size_t left)
{
	return left < KGMP_BLOCK_MAX ? left : KGMP_BLOCK_MAX;
}

static __attribute__((noinline)) void *copy_large_up(void *to, const void *from, size_t size)
{
	size_t done = 0;

	while (done < size &&
	       !__kgmp_trap(KGMP_TRAP_COPY, to + done, from + done, next_part(size - done)))
		done += next_part(size - done);
	copy_up(to + done, from + done, size - done);
	return to;
}

/* These two work down from the end by traps, and return how many bytes are left at the start. */
static __attribute__((noinline)) size_t copy_large_down(void *to, const void *from, size_t size)
{
	for (size_t part = next_part(size); size; size -= part, part = next_part(size)) {
		if (__kgmp_trap(KGMP_TRAP_COPY, to + size - part, from + size - part, part))
			break;
	}
	return size;
}

static __attribute__((noinline)) size_t fill_large(void *to, int byte, size_t size)
{
	while (size &&
	       !__kgmp_trap(KGMP_TRAP_FILL, to + size - next_part(size), byte, next_part(size)))
		size -= next_part(size);
	return size;
}

__attribute__((weak)) void *memcpy(void *to, const void *from, size_t size)
{
	return size < LARGE ? copy_up(to, from, size) : copy_large_up(to, from, size);
}

__attribute__((weak)) void *memmove(void *to, const void *from, size_t size)
{
	if ((uintptr_t)to - (uintptr_t)from >= size)
		return size < LARGE ? copy_up(to, from, size) : copy_large_up(to, from, size);
	if (size >= LARGE)
		size = copy_large_down(to, from, size);
	for (; size >= WORD; size -= WORD)
		*word_at(to, size - WORD) = *word_at(from, size - WORD);
	while (size--)
		((char *)to)[size] = ((const char *)from)[size];
	return to;
}

__attribute__((weak)) void *memset(void *to, int byte, size_t size)
{
	uint64_t bytes = (unsigned char)byte * 0x0101010101010101;
	void *start = to;

	if (size >= LARGE)
		size = fill_large(to, byte, size);
	for (; size >= BLOCK; size -= BLOCK, to += BLOCK) {
		*word_at(to, 0) = bytes;
		*word_at(to, WORD) = bytes;
		*word_at(to, 2 * WORD) = bytes;
		*word_at(to, 3 * WORD) = bytes;
	}
	for (; size >= WORD; size -= WORD, to += WORD)
		*word_at(to, 0) = bytes;
	while (size--)
		*(char *)to++ = byte;
	return start;
}

/* The size of the whole blocks at the start that are equal. */
static __attribute__((cold, noinline)) size_t equal_blocks(const void *a, const void *b,
							   size_t size)
{
	const void *start = a, *end = a + size - size % BLOCK;

	for (; a != end; a += BLOCK, b += BLOCK) {
		if ((*word_at(a, 0) ^ *word_at(b, 0)) | (*word_at(a, WORD) ^ *word_at(b, WORD)) |
		    (*word_at(a, 2 * WORD) ^ *word_at(b, 2 * WORD)) |
		    (*word_at(a, 3 * WORD) ^ *word_at(b, 3 * WORD)))
			break;
	}
	return a - start;
}

__attribute__((weak)) int memcmp(const void *left, const void *right, size_t size)
{
	size_t equal = size < LONG_SCAN ? 0 : equal_blocks(left, right, size);
	const unsigned char *a = left + equal, *b = right + equal;

	size -= equal;
	for (; size >= WORD && *word_at(a, 0) == *word_at(b, 0); size -= WORD) {
		a += WORD;
		b += WORD;
	}
	for (; size; size--, a++, b++) {
		if (*a != *b)
			return *a - *b;
	}
	return 0;
}

__attribute__((weak)) int bcmp(const void *left, const void *right, size_t size)
{
	return memcmp(left, right, size);
}
