// SPDX-License-Identifier: MIT
/*
 * malloc() and its kin under --check=heap, as a layer over the real malloc() and free(). Each block
 * gets a red zone at either end: bytes that the program must not touch. A freed block waits in a
 * queue, the quarantine, before it can be reused, so that a late access is found. The compiler
 * redirects the calls in all other files to this one.
 */
#include <errno.h>
#include <kgmp/memory.h>
#include <kgmp/task.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "check_shadow.h"

/* A red zone is 1/8 of its block's size, but within the two bounds. */
#define RED_ZONE_PART 8
#define RED_ZONE_MIN sizeof(struct header)
#define RED_ZONE_MAX 2048UL
/* The quarantine holds 1/16 of the arena's size, but no more than QUARANTINE_MAX. */
#define QUARANTINE_PART 16
#define QUARANTINE_MAX (32UL << 20)

/* These must remain calls that the optimizer knows nothing about, so they are never inlined. */
#define OPAQUE __attribute__((noinline))

static struct {
	struct kgmp_mutex lock;
	struct header *oldest, *newest;
	size_t bytes;
} quarantine;

/* The "file:line" from which this task last called the library. */
static const char *site __attribute__((annotate("kgmp.thread_local")));

void __kgmp_note_site(const char *file_and_line)
{
	site = file_and_line;
}

/* Really frees the oldest block, if the quarantine holds more than @keep bytes. */
static bool release_oldest(size_t keep)
{
	struct header *header = NULL;
	void *outer;

	kgmp_lock(&quarantine.lock);
	if (quarantine.bytes > keep) {
		header = quarantine.oldest;
		quarantine.oldest = header->next;
		quarantine.bytes -= header->extent;
	}
	kgmp_unlock(&quarantine.lock);
	if (!header)
		return false;
	outer = (void *)(header + 1) - header->lead;
	__kgmp_shadow_mark(outer, header->extent, CLEAR);
	free(outer);
	return true;
}

static void put_in_quarantine(struct header *header)
{
	size_t keep = (size_t)__kgmp_arena_pages * KGMP_POOL_PAGE / QUARANTINE_PART;

	/* However large this block is, it stays in the quarantine until the next free. */
	keep = MAX(MIN(keep, QUARANTINE_MAX), header->extent);
	kgmp_lock(&quarantine.lock);
	if (quarantine.oldest)
		quarantine.newest->next = header;
	else
		quarantine.oldest = header;
	quarantine.newest = header;
	quarantine.bytes += header->extent;
	kgmp_unlock(&quarantine.lock);
	while (release_oldest(keep))
		;
}

/* If memory is short, this empties the quarantine before it fails. */
static void *take_with_shadow(size_t extent)
{
	int saved_errno = errno;

	do {
		void *outer = malloc(extent);

		if (outer && __kgmp_shadow_reserve(outer, extent)) {
			errno = saved_errno;
			return outer;
		}
		free(outer);
	} while (release_oldest(0));
	return NULL;
}

static OPAQUE void *allocate(size_t size, size_t alignment)
{
	size_t red_zone = roundup(MIN(MAX(size / RED_ZONE_PART, RED_ZONE_MIN), RED_ZONE_MAX),
				  GRANULE);
	size_t room = roundup(size, GRANULE), extent = 2 * red_zone + room + alignment - GRANULE;
	void *outer = (size | alignment | extent) < ARENA_SPAN ? take_with_shadow(extent) : NULL;
	void *memory;

	if (!outer) {
		errno = ENOMEM;
		return NULL;
	}
	memory = outer + red_zone;
	memory += -(uintptr_t)memory & (alignment - 1);
	((struct header *)memory)[-1] = (struct header){
		.size = size,
		.lead = memory - outer,
		.extent = extent,
		.allocated_at = site,
	};
	__kgmp_shadow_mark(outer, memory - outer, BEFORE);
	if (size % GRANULE)
		__kgmp_shadow_mark(memory + room - GRANULE, GRANULE, size % GRANULE);
	__kgmp_shadow_mark(memory + room, outer + extent - (memory + room), AFTER);
	return memory;
}

static struct header *live_header(const void *memory)
{
	struct header *header = __kgmp_shadow_header(memory);

	if (!header)
		__kgmp_shadow_report("invalid free or realloc: no block starts at this pointer",
				     memory);
	if (header->is_freed)
		__kgmp_shadow_report("double free: a free or realloc", memory);
	return header;
}

OPAQUE void __kgmp_checked_free(void *memory)
{
	struct header *header;

	if (!memory)
		return;
	/* If two tasks free the block at once, the loser repeats the check and is reported. */
	do {
		header = live_header(memory);
	} while (__atomic_exchange_n(&header->is_freed, true, __ATOMIC_SEQ_CST));
	header->freed_at = site;
	__kgmp_shadow_mark(memory, roundup(header->size, GRANULE), FREED);
	put_in_quarantine(header);
}

OPAQUE void *__kgmp_checked_malloc(size_t size)
{
	return allocate(size, GRANULE);
}

OPAQUE void *__kgmp_checked_calloc(size_t count, size_t size)
{
	size_t bytes = count && size && MAX(count, size) >= ARENA_SPAN ? SIZE_MAX : count * size;
	void *memory = allocate(bytes, GRANULE);

	return memory ? memset(memory, 0, bytes) : NULL;
}

/* It always moves the block, so that any use of the old pointer is found. */
OPAQUE void *__kgmp_checked_realloc(void *memory, size_t size)
{
	size_t kept = memory ? live_header(memory)->size : 0;
	void *moved = allocate(size, GRANULE);

	if (moved && memory) {
		memcpy(moved, memory, MIN(kept, size));
		__kgmp_checked_free(memory);
	}
	return moved;
}

OPAQUE void *__kgmp_checked_aligned_alloc(size_t alignment, size_t size)
{
	if (powerof2(alignment))
		return allocate(size, MAX(alignment, GRANULE));
	errno = EINVAL;
	return NULL;
}

OPAQUE void *__kgmp_checked_valloc(size_t size)
{
	return allocate(size, KGMP_POOL_PAGE);
}

OPAQUE size_t __kgmp_checked_malloc_usable_size(void *memory)
{
	const struct header *header = __kgmp_shadow_header(memory);

	return header && !header->is_freed ? header->size : 0;
}

/* Reads no byte past the one that it finds. */
OPAQUE void *__kgmp_checked_memchr(const void *start, int byte, size_t size)
{
	for (const unsigned char *at = start; size; at++, size--) {
		__kgmp_check_read(at, 1);
		if (*at == (unsigned char)byte)
			return (void *)at;
	}
	return NULL;
}
