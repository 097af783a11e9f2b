// SPDX-License-Identifier: GPL-2.0-only
/*
 * A task keeps its first segment, also in the pool. Later ones go back whenever it
 * parks or exits above them. That is cheap, since each P caches a few of the small
 * sizes, and it keeps the same few segments warm.
 *
 * A first segment is sized for the function that its task was made for. A spawn
 * from the pool does not look at the size: a task that outgrows a small segment
 * trades it for the next one when it exits.
 */
#include <kunit/visibility.h>
#include <linux/bsearch.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "runtime/task.h"
#include "runtime/usercopy.h"

#define CACHED_ORDERS 10
#define CACHE_DEPTH 8
#define MIN_REFILL SZ_64K
#define MAX_REFILL SZ_4M

struct kgmp_segment_cache {
	struct kgmp_segment *free[CACHED_ORDERS];
	u8 length[CACHED_ORDERS];
};

static unsigned int order_of(u32 size)
{
	return min_t(unsigned int, ilog2(size / KGMP_SEGMENT_UNIT), KGMP_SEGMENT_ORDERS - 1);
}

static void push(struct kgmp_segment **list, struct kgmp_segment *segment)
{
	segment->next = *list;
	*list = segment;
}

static struct kgmp_segment *pop(struct kgmp_segment **list)
{
	struct kgmp_segment *segment = *list;

	*list = segment->next;
	return segment;
}

int kgmp_stacks_init(struct kgmp_stacks *stacks, u32 first_size)
{
	stacks->first_size = first_size;
	spin_lock_init(&stacks->lock);
	stacks->caches = alloc_percpu_gfp(struct kgmp_segment_cache, GFP_KERNEL_ACCOUNT);
	return stacks->caches ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stacks_init);

int kgmp_stacks_read_sizes(struct kgmp_stacks *stacks, const struct kgmp_ioc_attach *attach,
			   struct kgmp_why *why)
{
	const void __user *from = u64_to_user_ptr(attach->first_stacks);
	u32 count = attach->nr_first_stacks, stride = attach->first_stack_stride;

	if (!count)
		return 0;
	if (count > KGMP_FIRST_STACKS_MAX ||
	    !kgmp_array_is_valid(count, stride, offsetofend(struct kgmp_first_stack, size)))
		return kgmp_refuse(why, -EINVAL, "first_stacks has a bad length or stride");
	stacks->small = kvmalloc_array(count, sizeof(*stacks->small), KGMP_GFP);
	if (!stacks->small)
		return -ENOMEM;
	for (u32 i = 0; i < count; i++, from += stride) {
		struct kgmp_first_stack *small = &stacks->small[i];
		int err = copy_struct_from_user(small, sizeof(*small), from, stride);

		if (err)
			return err;
		if (!small->size || small->size % KGMP_SEGMENT_UNIT ||
		    small->size >= stacks->first_size || (i && small->fn <= small[-1].fn))
			return kgmp_refuse(why, -EINVAL,
					   "first_stacks[%u] has a bad size or is out of order", i);
		cond_resched();
	}
	stacks->nr_small = count;
	return 0;
}

static int compare_functions(const void *key, const void *element)
{
	u32 fn = *(const u32 *)key, other = ((const struct kgmp_first_stack *)element)->fn;

	return (fn > other) - (fn < other);
}

u32 kgmp_stacks_first_size(const struct kgmp_stacks *stacks, u32 fn)
{
	const struct kgmp_first_stack *small = __inline_bsearch(&fn, stacks->small,
								stacks->nr_small, sizeof(*small),
								compare_functions);

	return small ? small->size : stacks->first_size;
}

static void free_lists(struct kgmp_segment **lists, unsigned int count)
{
	for (unsigned int order = 0; order < count; order++) {
		while (lists[order]) {
			kfree(pop(&lists[order]));
			cond_resched();
		}
	}
}

void kgmp_stacks_fini(struct kgmp_stacks *stacks)
{
	int id;

	if (!stacks->caches)
		return;
	for_each_possible_cpu(id)
		free_lists(per_cpu_ptr(stacks->caches, id)->free, CACHED_ORDERS);
	free_lists(stacks->free, KGMP_SEGMENT_ORDERS);
	free_percpu(stacks->caches);
	kvfree(stacks->small);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stacks_fini);

static void add_room(struct kgmp_stacks *stacks, struct kgmp_segment *room)
{
	lockdep_assert_held(&stacks->lock);
	push(&stacks->free[order_of(room->size)], room);
	stacks->free_bytes += room->size;
}

/* The list with the smallest rooms that @size fits in. */
static struct kgmp_segment **find_room(struct kgmp_stacks *stacks, u32 size)
{
	for (unsigned int order = order_of(roundup_pow_of_two(size)); order < KGMP_SEGMENT_ORDERS;
	     order++) {
		if (stacks->free[order])
			return &stacks->free[order];
	}
	return NULL;
}

static u32 refill_size(const struct kgmp_stacks *stacks)
{
	return PAGE_ALIGN(clamp_t(u64, stacks->total_bytes / 4, MIN_REFILL, MAX_REFILL));
}

static bool running_low(const struct kgmp_stacks *stacks)
{
	return !stacks->exhausted && stacks->free_bytes < refill_size(stacks) / 2;
}

/* In one of the owner's threads. Makes room for @size, or for a while if that is 0. */
int kgmp_stacks_refill(struct kgmp_runtime *rt, u32 size)
{
	struct kgmp_segment *room __free(kfree) = NULL;
	struct kgmp_stacks *stacks = &rt->stacks;
	s64 address;
	u32 bytes;

	scoped_guard(spinlock, &stacks->lock) {
		if (size ? !!find_room(stacks, size) : !running_low(stacks))
			return 0;
		bytes = max(refill_size(stacks), size);
	}
	room = kmalloc(sizeof(*room), KGMP_GFP);
	if (!room)
		return -ENOMEM;
	address = kgmp_arena_grow(&rt->arena, bytes);
	if (address == -ENOMEM && size) {
		bytes = PAGE_ALIGN(size);
		address = kgmp_arena_grow(&rt->arena, bytes);
	}

	guard(spinlock)(&stacks->lock);
	stacks->exhausted = address < 0;
	if (address < 0)
		return address;
	room->offset = address - rt->arena.start;
	room->size = bytes;
	WRITE_ONCE(stacks->total_bytes, stacks->total_bytes + bytes);
	add_room(stacks, no_free_ptr(room));
	return 0;
}

/* Returns the offset of @size bytes. */
static s64 carve(struct kgmp_runtime *rt, u32 size)
{
	struct kgmp_stacks *stacks = &rt->stacks;
	struct kgmp_segment **list, *room;
	u32 offset;

	guard(spinlock)(&stacks->lock);
	list = find_room(stacks, size);
	if (!list)
		return -ENOBUFS;
	room = pop(list);
	stacks->free_bytes -= room->size;
	offset = room->offset;
	room->offset += size;
	room->size -= size;
	if (room->size)
		add_room(stacks, room);
	else
		kfree(room);
	if (running_low(stacks))
		kgmp_hostcalls_want_refill(&rt->hostcalls);
	return offset;
}

int kgmp_stack_create(struct kgmp_task *task, u32 size)
{
	s64 offset = carve(kgmp_task_runtime(task), size);

	if (offset < 0)
		return offset;
	task->first_segment = offset;
	task->first_size = size;
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stack_create);

static struct kgmp_segment_cache *cache_for(struct kgmp_stacks *stacks, struct kgmp_p *p, u32 size)
{
	return p && order_of(size) < CACHED_ORDERS ? kgmp_per_p(stacks->caches, p) : NULL;
}

/* Gives the running @task a newest segment of @size, if its P has one cached. */
bool kgmp_stack_push_cached(struct kgmp_task *task, u32 size)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	struct kgmp_segment_cache *cache = cache_for(&rt->stacks, kgmp_step_p(&task->g), size);
	unsigned int order = order_of(size);

	if (!cache || !cache->length[order])
		return false;
	cache->length[order]--;
	push(&task->segments, pop(&cache->free[order]));
	return true;
}

/* The same with a new segment. May sleep. */
int kgmp_stack_push(struct kgmp_task *task, u32 size)
{
	struct kgmp_segment *segment = kmalloc(sizeof(*segment), KGMP_GFP);
	s64 offset;

	if (!segment)
		return -ENOMEM;
	offset = carve(kgmp_task_runtime(task), size);
	if (offset < 0) {
		kfree(segment);
		return offset;
	}
	segment->offset = offset;
	segment->size = size;
	push(&task->segments, segment);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stack_push);

/* The size of a segment to follow the newest, or -EOVERFLOW past the task's cap. */
s64 kgmp_stack_next_size(const struct kgmp_task *task, u64 need)
{
	const struct kgmp_runtime *rt = kgmp_task_runtime(task);
	u32 size = 2 * (task->segments ? task->segments->size : task->first_size);
	u64 used = task->first_size;

	if (need > KGMP_SEGMENT_MAX)
		return -EOVERFLOW;
	/* After a small first segment comes one that can take its place. */
	if (!task->segments && task->first_size < rt->stacks.first_size)
		size = rt->stacks.first_size;
	size = clamp_t(u32, roundup_pow_of_two(need ?: 1), min_t(u32, size, KGMP_SEGMENT_MAX),
		       KGMP_SEGMENT_MAX);
	for (const struct kgmp_segment *segment = task->segments; segment; segment = segment->next)
		used += segment->size;
	return used + size > rt->limits.stack ? -EOVERFLOW : (s64)size;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stack_next_size);

/* Frees the segments newer than the one that holds @sp. @p is the caller's own, or NULL. */
void kgmp_stack_trim(struct kgmp_task *task, struct kgmp_p *p, u64 sp)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	struct kgmp_stacks *stacks = &rt->stacks;
	u64 offset = sp - rt->arena.start;

	while (task->segments && offset - task->segments->offset > task->segments->size) {
		struct kgmp_segment *segment = pop(&task->segments);
		struct kgmp_segment_cache *cache = cache_for(stacks, p, segment->size);
		unsigned int order = order_of(segment->size);

		if (cache && cache->length[order] < CACHE_DEPTH) {
			cache->length[order]++;
			push(&cache->free[order], segment);
		} else {
			guard(spinlock)(&stacks->lock);
			add_room(stacks, segment);
		}
	}
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stack_trim);

/* The second segment replaces the small first one, if it has the usual size of a first. */
static void trade_up(struct kgmp_task *task, struct kgmp_stacks *stacks)
{
	struct kgmp_segment **oldest = &task->segments, *segment;

	while ((*oldest)->next)
		oldest = &(*oldest)->next;
	if ((*oldest)->size != stacks->first_size)
		return;
	segment = pop(oldest);
	swap(segment->offset, task->first_segment);
	segment->size = task->first_size;
	task->first_size = stacks->first_size;

	guard(spinlock)(&stacks->lock);
	add_room(stacks, segment);
}

/* Leaves one segment to @task, which has exited with several. @p is the caller's own, or NULL. */
void kgmp_stack_reset(struct kgmp_task *task, struct kgmp_p *p)
{
	struct kgmp_stacks *stacks = &kgmp_task_runtime(task)->stacks;

	if (task->first_size < stacks->first_size)
		trade_up(task, stacks);
	kgmp_stack_trim(task, p, 0);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stack_reset);
