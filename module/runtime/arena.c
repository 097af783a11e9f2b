// SPDX-License-Identifier: GPL-2.0-only
/* Reading and writing an arena through the kernel's own addresses for its pages. */
#include "runtime/arena.h"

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
