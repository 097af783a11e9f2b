/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module's view of a runtime's arena. Each access is checked against the
 * populated part, and -EFAULT outside it. Tasks and the owner can change the
 * contents at any moment: read each word once.
 */
#ifndef _KGMP_RUNTIME_ARENA_H
#define _KGMP_RUNTIME_ARENA_H

#include <linux/bvec.h>
#include <linux/mm.h>
#include <linux/mutex.h>

#define KGMP_TABLE_PAGES (PAGE_SIZE / sizeof(struct page *))

struct bpf_map;

struct kgmp_arena {
	u64 start;
	u64 populated; /* bytes; only grows, with a release */
	struct page ***tables;
	u64 capacity;
	struct bpf_map *map;
	struct mutex grow_lock; /* serializes growth */
};

int kgmp_arena_init(struct kgmp_arena *arena, struct bpf_map *map);
void kgmp_arena_fini(struct kgmp_arena *arena);
s64 kgmp_arena_grow(struct kgmp_arena *arena, u64 size);

static inline bool kgmp_arena_holds(const struct kgmp_arena *arena, u64 address, u64 size)
{
	/* Pairs with the release in kgmp_arena_grow(). */
	u64 populated = smp_load_acquire(&arena->populated);
	u64 offset = address - arena->start;

	return offset <= populated && size <= populated - offset;
}

static inline struct page **kgmp_arena_slot(const struct kgmp_arena *arena, unsigned long index)
{
	return &arena->tables[index / KGMP_TABLE_PAGES][index % KGMP_TABLE_PAGES];
}

/* For an address that the arena holds. */
static inline struct page *kgmp_arena_page(const struct kgmp_arena *arena, u64 address)
{
	return *kgmp_arena_slot(arena, (address - arena->start) >> PAGE_SHIFT);
}

int kgmp_arena_read(const struct kgmp_arena *arena, void *to, u64 address, size_t size);
int kgmp_arena_write(const struct kgmp_arena *arena, u64 address, const void *from, size_t size);

/* The kernel's address for a word. NULL if it is outside, or not aligned to its @size. */
void *kgmp_arena_word(const struct kgmp_arena *arena, u64 address, size_t size);

/*
 * Appends a buffer to @vecs, of which *@count out of @max are in use. Returns the
 * bytes that fitted, or -EFAULT unless the whole buffer is in the arena.
 */
ssize_t kgmp_arena_map(const struct kgmp_arena *arena, u64 address, u64 size, struct bio_vec *vecs,
		       unsigned int *count, unsigned int max);

#endif
