/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module's view of a runtime's arena, the memory that its tasks and its owner share. The extent
 * is the part of it that has ever had pages, and an access outside that gives -EFAULT. Tasks and
 * the owner can change the contents at any moment, so read each word only once.
 *
 * Within the extent, a dummy page stands in for each page that has gone back to the system. A page
 * that a lookup returns stays valid until the step or the RCU read section ends.
 */
#ifndef _KGMP_RUNTIME_ARENA_H
#define _KGMP_RUNTIME_ARENA_H

#include <linux/bvec.h>
#include <linux/mm.h>

#define KGMP_TABLE_PAGES (PAGE_SIZE / sizeof(struct page *))

struct bpf_map;
struct bpf_prog;
struct kgmp_limbo_batch;

struct kgmp_arena {
	u64 start;
	u64 extent; /* bytes that have ever had pages; only grows, with a release */
	struct page ***tables;
	struct page *hole; /* stands in for each absent page */
	struct page **hole_table; /* stands in for each table whose pages are all absent */
	u32 nr_present;
	struct bpf_map *map;
	struct bpf_prog *release; /* NULL if pages cannot go back */
};

int kgmp_arena_init(struct kgmp_arena *arena, struct bpf_map *map);
void kgmp_arena_fini(struct kgmp_arena *arena);

/* For one of the owner's threads at a time. Pages are numbered from the start of the arena. */
u32 kgmp_arena_run(const struct kgmp_arena *arena, u32 first, u32 most, bool *present);
int kgmp_arena_populate(struct kgmp_arena *arena, u32 first, u32 count);
void kgmp_arena_clear(struct kgmp_arena *arena, u32 first, u32 count);
void kgmp_arena_release(struct kgmp_arena *arena, u32 first, struct kgmp_limbo_batch *batch);

static inline u64 kgmp_arena_address(const struct kgmp_arena *arena, u32 page)
{
	return arena->start + ((u64)page << PAGE_SHIFT);
}

static inline u64 kgmp_arena_present_bytes(const struct kgmp_arena *arena)
{
	return (u64)READ_ONCE(arena->nr_present) << PAGE_SHIFT;
}

static inline bool kgmp_arena_holds(const struct kgmp_arena *arena, u64 address, u64 size)
{
	/* Pairs with the release in take_pages(). */
	u64 extent = smp_load_acquire(&arena->extent);
	u64 offset = address - arena->start;

	return offset <= extent && size <= extent - offset;
}

/* The page at @address, which kgmp_arena_holds() has accepted. */
static inline struct page *kgmp_arena_page(const struct kgmp_arena *arena, u64 address)
{
	unsigned long index = (address - arena->start) >> PAGE_SHIFT;
	/* These loads pair with own_table() and take_pages(), by their address dependency. */
	struct page **table = READ_ONCE(arena->tables[index / KGMP_TABLE_PAGES]);

	return READ_ONCE(table[index % KGMP_TABLE_PAGES]);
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
