// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pages of a runtime's arena. The module holds a reference to each, so an M
 * needs no address space and can never fault. Only the owner's threads populate:
 * a fault from a kthread at a memory limit would get the whole cgroup killed.
 */
#include <linux/bpf.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "runtime/arena.h"
#include "sched/group.h"

static unsigned long nr_tables(const struct kgmp_arena *arena)
{
	return DIV_ROUND_UP(arena->capacity >> PAGE_SHIFT, KGMP_TABLE_PAGES);
}

/* The caller keeps @map alive. */
int kgmp_arena_init(struct kgmp_arena *arena, struct bpf_map *map)
{
	arena->map = map;
	arena->start = map->map_extra;
	arena->capacity = (u64)map->max_entries << PAGE_SHIFT;
	mutex_init(&arena->grow_lock);
	arena->tables = kvcalloc(nr_tables(arena), sizeof(*arena->tables), KGMP_GFP);
	return arena->tables ? 0 : -ENOMEM;
}

static void put_pages(struct kgmp_arena *arena, unsigned long first, unsigned long end)
{
	for (unsigned long index = first; index < end; index++) {
		put_page(*kgmp_arena_slot(arena, index));
		cond_resched();
	}
}

void kgmp_arena_fini(struct kgmp_arena *arena)
{
	if (!arena->tables)
		return;
	put_pages(arena, 0, arena->populated >> PAGE_SHIFT);
	for (unsigned long table = 0; table < nr_tables(arena); table++)
		kfree(arena->tables[table]);
	kvfree(arena->tables);
}

/* Takes pages from @first on, as far as one table goes. Returns how many. */
static long take_pages(struct kgmp_arena *arena, unsigned long first, unsigned long end)
{
	unsigned long count = min(end - first, KGMP_TABLE_PAGES - first % KGMP_TABLE_PAGES);
	unsigned long address = arena->start + (first << PAGE_SHIFT);
	struct page ***table = &arena->tables[first / KGMP_TABLE_PAGES];
	struct vm_area_struct *vma;
	long taken = -EFAULT;

	if (!*table)
		*table = kmalloc(PAGE_SIZE, KGMP_GFP);
	if (!*table)
		return -ENOMEM;
	if (mmap_read_lock_killable(current->mm))
		return -EINTR;
	/* The owner may have put something else there, such as a file. */
	vma = vma_lookup(current->mm, address);
	if (vma && vma->vm_file && vma->vm_file->private_data == arena->map &&
	    address + (count << PAGE_SHIFT) <= vma->vm_end) {
		taken = get_user_pages(address, count, FOLL_WRITE, kgmp_arena_slot(arena, first));
		/* An arena reports a failed allocation as a bad address. */
		if (!taken || taken == -EFAULT)
			taken = -ENOMEM;
	}
	mmap_read_unlock(current->mm);
	return taken;
}

/* In one of the owner's threads. Returns the address of @size more bytes. */
s64 kgmp_arena_grow(struct kgmp_arena *arena, u64 size)
{
	unsigned long first, next, end;
	long taken = 0;

	if (mutex_lock_killable(&arena->grow_lock))
		return -EINTR;
	first = arena->populated >> PAGE_SHIFT;
	end = first + PFN_UP(size);
	if (size > arena->capacity - arena->populated)
		taken = -ENOMEM;
	for (next = first; taken >= 0 && next < end; next += max(taken, 0L))
		taken = take_pages(arena, next, end);
	if (taken < 0)
		put_pages(arena, first, next);
	else /* Pairs with the acquire in kgmp_arena_holds(). */
		smp_store_release(&arena->populated, (u64)end << PAGE_SHIFT);
	mutex_unlock(&arena->grow_lock);
	return taken < 0 ? taken : arena->start + ((u64)first << PAGE_SHIFT);
}

static size_t part_in_page(u64 address, u64 size)
{
	return min_t(u64, size, PAGE_SIZE - offset_in_page(address));
}

static __always_inline void *kernel_address(const struct kgmp_arena *arena, u64 address)
{
	return page_address(kgmp_arena_page(arena, address)) + offset_in_page(address);
}

static bool is_within_a_page(const struct kgmp_arena *arena, u64 address, size_t size)
{
	return size && size <= PAGE_SIZE - offset_in_page(address) &&
	       kgmp_arena_holds(arena, address, 1);
}

static noinline int read_pages(const struct kgmp_arena *arena, void *to, u64 address, size_t size)
{
	if (size && !kgmp_arena_holds(arena, address, size))
		return -EFAULT;
	for (size_t done = 0, part; done < size; done += part) {
		part = part_in_page(address + done, size - done);
		memcpy(to + done, kernel_address(arena, address + done), part);
	}
	return 0;
}

int kgmp_arena_read(const struct kgmp_arena *arena, void *to, u64 address, size_t size)
{
	if (!is_within_a_page(arena, address, size))
		return read_pages(arena, to, address, size);
	memcpy(to, kernel_address(arena, address), size);
	return 0;
}

static noinline int write_pages(const struct kgmp_arena *arena, u64 address, const void *from,
				size_t size)
{
	if (size && !kgmp_arena_holds(arena, address, size))
		return -EFAULT;
	for (size_t done = 0, part; done < size; done += part) {
		part = part_in_page(address + done, size - done);
		memcpy(kernel_address(arena, address + done), from + done, part);
	}
	return 0;
}

int kgmp_arena_write(const struct kgmp_arena *arena, u64 address, const void *from, size_t size)
{
	if (!is_within_a_page(arena, address, size))
		return write_pages(arena, address, from, size);
	memcpy(kernel_address(arena, address), from, size);
	return 0;
}

void *kgmp_arena_word(const struct kgmp_arena *arena, u64 address, size_t size)
{
	if (!IS_ALIGNED(address, size) || !kgmp_arena_holds(arena, address, size))
		return NULL;
	return kernel_address(arena, address);
}

ssize_t kgmp_arena_map(const struct kgmp_arena *arena, u64 address, u64 size, struct bio_vec *vecs,
		       unsigned int *count, unsigned int max)
{
	size_t done, part;

	if (size && !kgmp_arena_holds(arena, address, size))
		return -EFAULT;
	for (done = 0; done < size && *count < max; done += part) {
		part = part_in_page(address + done, size - done);
		bvec_set_page(&vecs[(*count)++], kgmp_arena_page(arena, address + done), part,
			      offset_in_page(address + done));
	}
	return done;
}
