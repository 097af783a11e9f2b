// SPDX-License-Identifier: MIT
/* malloc() and its kin, built on the heap in ../heap, which tasks and their host share. */
#include <errno.h>
#include <kgmp/task.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "heap/cache.h"
#include "heap/large.h"

/* realloc() grows a moved block by at least 1/GROWTH_PART, so many small steps take linear time. */
#define GROWTH_PART 8

static __attribute__((noinline)) void *out_of_memory(void)
{
	errno = ENOMEM;
	return NULL;
}

__attribute__((noinline)) void *malloc(size_t bytes)
{
	struct block *block = likely(bytes <= MAX_SMALL) ? small_take(class_of(bytes, MALLOC)) :
							   __kgmp_large_take(bytes, MALLOC);

	return likely(block) ? memory_of(block) : out_of_memory();
}

/* The small or large block that holds @memory. */
static __attribute__((noinline)) struct block *checked_block_of(void *memory)
{
	struct block *block = block_of(memory);

	if ((uintptr_t)memory % ALIGNMENT == 0) {
		if (block->tag == TAG_INNER)
			block = (void *)block - block->lead;
		if (is_small(block) || is_large(block))
			return block;
	}
	kgmp_panic("free or realloc of memory that is not allocated");
}

__attribute__((noinline)) void free(void *memory)
{
	struct block *block;

	if (!memory)
		return;
	block = block_of(memory);
	if (unlikely((uintptr_t)memory % ALIGNMENT || !is_small(block))) {
		block = checked_block_of(memory);
		if (is_large(block)) {
			__kgmp_large_give(block, MALLOC);
			return;
		}
		block_of(memory)->tag = TAG_FREE;
	}
	small_give(block);
}

void *calloc(size_t count, size_t size)
{
	size_t bytes = count * size;
	void *memory;

	if (count && size && MAX(count, size) > MAX_REQUEST)
		return out_of_memory();
	memory = malloc(bytes);
	if (!memory || (bytes > MAX_SMALL && block_of(memory)->tag == TAG_LARGE_ZEROED))
		return memory;
	return memset(memory, 0, bytes);
}

static size_t room_at(const void *memory, const struct block *block)
{
	return (is_small(block) ? (void *)block + block->size : large_end(block)) - memory;
}

size_t malloc_usable_size(void *memory)
{
	return memory ? room_at(memory, checked_block_of(memory)) : 0;
}

/* Refuses to shrink a block in place if that would waste much of it. */
static bool resize_in_place(struct block *block, size_t room, size_t bytes)
{
	if (is_small(block))
		return bytes <= room && bytes + 2 * UNIT >= room - room / 4;
	if (bytes <= room && bytes >= room - room / GROWTH_PART)
		return true;
	return bytes > MAX_SMALL / 2 && __kgmp_large_resize(block, bytes);
}

void *realloc(void *memory, size_t bytes)
{
	int saved_errno = errno;
	struct block *block;
	void *moved = NULL;
	size_t room;

	if (!memory || bytes > MAX_REQUEST)
		return malloc(bytes);
	block = checked_block_of(memory);
	room = room_at(memory, block);
	if (resize_in_place(block, room, bytes))
		return memory;

	if (is_large(block) && bytes > room && bytes < room + room / GROWTH_PART)
		moved = malloc(room + room / GROWTH_PART);
	moved = moved ?: malloc(bytes);
	if (moved) {
		memcpy(moved, memory, MIN(room, bytes));
		free(memory);
		memory = moved;
	} else if (is_large(block) ? !__kgmp_large_resize(block, bytes) : bytes > room) {
		/* The resize got a second try because the failed malloc() flushed the caches. */
		return NULL;
	}
	errno = saved_errno;
	return memory;
}

static void *align_within(void *outer, size_t alignment)
{
	size_t lead = -(uintptr_t)outer & (alignment - 1);

	if (lead) {
		block_of(outer + lead)->tag = TAG_INNER;
		block_of(outer + lead)->lead = lead;
	}
	return outer + lead;
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
	struct block *block;

	if (!powerof2(alignment)) {
		errno = EINVAL;
		return NULL;
	}
	if (alignment <= ALIGNMENT)
		return malloc(bytes);
	if (MAX(alignment, bytes) > MAX_REQUEST)
		return out_of_memory();
	if (alignment < PAGE && bytes + alignment <= MAX_SMALL) {
		void *outer = malloc(bytes + alignment - ALIGNMENT);

		return outer ? align_within(outer, alignment) : NULL;
	}
	block = __kgmp_large_take_aligned(bytes, alignment);
	return block ? memory_of(block) : out_of_memory();
}

void *valloc(size_t bytes)
{
	return aligned_alloc(PAGE, bytes);
}
