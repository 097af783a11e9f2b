// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pages of a runtime's arena. The module holds a reference to each, so an M needs no address
 * space and can never fault. Only the owner's threads bring pages in: a fault from a kthread at a
 * memory limit would get the whole cgroup killed.
 */
#include <kgmp/memory.h>
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/highmem.h>
#include <linux/rcupdate_trace.h>

#include "runtime/arena.h"
#include "runtime/limbo.h"
#include "sched/slots.h"

#define PAGES_AT_ONCE 64U

static unsigned long nr_tables(const struct kgmp_arena *arena)
{
	return DIV_ROUND_UP(arena->map->max_entries, KGMP_TABLE_PAGES);
}

static struct page **slot_of(const struct kgmp_arena *arena, u32 page)
{
	return &arena->tables[page / KGMP_TABLE_PAGES][page % KGMP_TABLE_PAGES];
}

static struct page **make_table(const struct kgmp_arena *arena)
{
	struct page **table = (void *)__get_free_page(KGMP_GFP);

	if (table)
		memset_p((void **)table, arena->hole, KGMP_TABLE_PAGES);
	return table;
}

/* The caller keeps @map alive. */
int kgmp_arena_init(struct kgmp_arena *arena, struct bpf_map *map)
{
	arena->map = map;
	arena->start = map->map_extra;
	arena->hole = alloc_page(KGMP_GFP | __GFP_ZERO);
	arena->hole_table = arena->hole ? make_table(arena) : NULL;
	if (arena->hole_table)
		arena->tables = kvmalloc_array(nr_tables(arena), sizeof(*arena->tables), KGMP_GFP);
	if (!arena->tables)
		return -ENOMEM;
	memset_p((void **)arena->tables, arena->hole_table, nr_tables(arena));
	return 0;
}

static void free_table(const struct kgmp_arena *arena, struct page **table)
{
	for (unsigned long i = 0; i < KGMP_TABLE_PAGES; i++) {
		if (table[i] != arena->hole)
			put_page(table[i]);
	}
	free_page((unsigned long)table);
	cond_resched();
}

/* Also works on an arena that was only partly set up. */
void kgmp_arena_fini(struct kgmp_arena *arena)
{
	for (unsigned long i = 0; arena->tables && i < nr_tables(arena); i++) {
		if (arena->tables[i] != arena->hole_table)
			free_table(arena, arena->tables[i]);
	}
	kvfree(arena->tables);
	free_page((unsigned long)arena->hole_table);
	if (arena->hole)
		put_page(arena->hole);
	if (arena->release)
		bpf_prog_put(arena->release);
}

/* The length, up to @most, of the run from @first on whose pages are all present or all absent. */
u32 kgmp_arena_run(const struct kgmp_arena *arena, u32 first, u32 most, bool *present)
{
	u32 count = 1;

	*present = *slot_of(arena, first) != arena->hole;
	while (count < most && (*slot_of(arena, first + count) != arena->hole) == *present)
		count++;
	return count;
}

static int own_table(struct kgmp_arena *arena, u32 page)
{
	struct page ***place = &arena->tables[page / KGMP_TABLE_PAGES], **table;

	if (*place != arena->hole_table)
		return 0;
	table = make_table(arena);
	if (!table)
		return -ENOMEM;
	/* Pairs with the first load in kgmp_arena_page(). */
	smp_store_release(place, table);
	return 0;
}

static long fault_in(struct kgmp_arena *arena, u32 first, u32 count, struct page **pages)
{
	unsigned long address = kgmp_arena_address(arena, first);
	struct vm_area_struct *vma;
	long taken = -EFAULT;

	if (mmap_read_lock_killable(current->mm))
		return -EINTR;
	/* The owner may have put something else there, such as a file. */
	vma = vma_lookup(current->mm, address);
	if (vma && vma->vm_file && vma->vm_file->private_data == arena->map &&
	    kgmp_arena_address(arena, first + count) <= vma->vm_end) {
		taken = get_user_pages(address, count, FOLL_WRITE, pages);
		/* An arena reports a failed allocation as a bad address. */
		if (!taken || taken == -EFAULT)
			taken = -ENOMEM;
	}
	mmap_read_unlock(current->mm);
	return taken;
}

/* Brings in up to @most pages, all in one table. Returns how many. */
static long take_pages(struct kgmp_arena *arena, u32 first, u32 most)
{
	u32 count = min(most, PAGES_AT_ONCE - first % PAGES_AT_ONCE);
	struct page *pages[PAGES_AT_ONCE];
	long taken = own_table(arena, first) ?: fault_in(arena, first, count, pages);

	if (taken < 0)
		return taken;
	for (u32 i = 0; i < taken; i++) {
		/* Pairs with the second load in kgmp_arena_page(), which must find it zeroed. */
		smp_store_release(slot_of(arena, first + i), pages[i]);
	}
	WRITE_ONCE(arena->nr_present, arena->nr_present + taken);
	/* Pairs with the acquire in kgmp_arena_holds(). */
	smp_store_release(&arena->extent, max(arena->extent, (u64)(first + taken) << PAGE_SHIFT));
	return taken;
}

/* The pages are absent. After an error, some may be present. */
int kgmp_arena_populate(struct kgmp_arena *arena, u32 first, u32 count)
{
	for (long taken; count; first += taken, count -= taken) {
		taken = take_pages(arena, first, count);
		if (taken < 0)
			return taken;
	}
	return 0;
}

/* The pages are present. */
void kgmp_arena_clear(struct kgmp_arena *arena, u32 first, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		clear_highpage(*slot_of(arena, first + i));
		cond_resched();
	}
}

/* Runs the release program as BPF_PROG_TEST_RUN would: a sandboxed owner may not call bpf(). */
static void run_release(struct kgmp_arena *arena, u32 first, u32 count)
{
	struct kgmp_release context = { kgmp_arena_address(arena, first), count };

	rcu_read_lock_trace();
	bpf_prog_run_pin_on_cpu(arena->release, &context);
	rcu_read_unlock_trace();
}

/*
 * Takes batch->count pages out of the arena, and moves the module's references to them into @batch.
 * The pages must be present, and in one table.
 */
void kgmp_arena_release(struct kgmp_arena *arena, u32 first, struct kgmp_limbo_batch *batch)
{
	struct page ***place = &arena->tables[first / KGMP_TABLE_PAGES];

	for (u32 i = 0; i < batch->count; i++) {
		batch->pages[i] = *slot_of(arena, first + i);
		WRITE_ONCE(*slot_of(arena, first + i), arena->hole);
	}
	WRITE_ONCE(arena->nr_present, arena->nr_present - batch->count);
	if (!memcmp(*place, arena->hole_table, PAGE_SIZE)) {
		batch->table = virt_to_page(*place);
		WRITE_ONCE(*place, arena->hole_table);
	}
	run_release(arena, first, batch->count);
}
