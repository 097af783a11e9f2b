// SPDX-License-Identifier: GPL-2.0-only
/*
 * A task's stack is a chain of segments in the arena. The task keeps its first segment, even in the
 * pool. Later ones are taken back whenever it parks or exits without using them. That is cheap,
 * since each P caches a few segments of the small sizes, and it keeps the same few segments in the
 * CPU's cache.
 *
 * The cost adds up, though, for a task that grows into a new segment between any two waits. A task
 * that needs a segment again at once, several times in a row, counts as hot, and keeps its spare
 * segments for the next few dozen waits.
 *
 * A first segment is sized for the function that its task was made for. A spawn from the pool
 * ignores that size, so a task may outgrow a small first segment. When it exits, its second segment
 * then becomes its first.
 */
#include <kunit/visibility.h>
#include <linux/bsearch.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "runtime/task.h"
#include "runtime/usercopy.h"

/* Ps cache each power of two below a page, and each number of pages that one frame can take. */
#define SMALL_CLASSES const_ilog2(KGMP_PAGE_UNITS)
#define CACHED_CLASSES (SMALL_CLASSES + 9)
#define CACHE_DEPTH 8
/* Only a P's holder can empty its cache, so all of them together get a small share of a limit. */
#define CACHE_PAGES 32
#define CACHES_SHARE 32

/* Room that a segment has besides a large frame, for the functions that it calls. */
#define CALLEES_ROOM SZ_1K

/* In task->heat: below WARM it counts quick growths, and above it the waits that are left. */
#define WARM 2
#define HOT (WARM + 64)
#define QUICK_JIFFIES 2
#define MAX_SPARE SZ_16K /* or twice what is in use */

struct kgmp_segment_cache {
	struct kgmp_segment *free[CACHED_CLASSES];
	u8 length[CACHED_CLASSES];
	u8 pages; /* the most pages that these segments keep from the pool */
};

static unsigned int class_of(u32 size)
{
	return size < PAGE_SIZE ? ilog2(size / KGMP_SEGMENT_UNIT) :
				  SMALL_CLASSES + PFN_DOWN(size) - 1;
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

int kgmp_stacks_init(struct kgmp_stacks *stacks, u32 first_size, u32 arena_pages)
{
	stacks->first_size = first_size;
	stacks->cache_pages = min_t(u32, arena_pages / CACHES_SHARE / num_possible_cpus(),
				    CACHE_PAGES);
	kgmp_rooms_init(&stacks->rooms);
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

void kgmp_stacks_fini(struct kgmp_stacks *stacks)
{
	int id;

	if (!stacks->caches)
		return;
	for_each_possible_cpu(id) {
		struct kgmp_segment **lists = per_cpu_ptr(stacks->caches, id)->free;

		for (unsigned int size_class = 0; size_class < CACHED_CLASSES; size_class++) {
			while (lists[size_class])
				kfree(pop(&lists[size_class]));
		}
	}
	kgmp_rooms_fini(&stacks->rooms);
	free_percpu(stacks->caches);
	kvfree(stacks->small);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stacks_fini);

int kgmp_stack_create(struct kgmp_task *task, u32 size)
{
	s64 offset = kgmp_room_take(kgmp_task_runtime(task), size);

	if (offset < 0)
		return offset;
	task->first_segment = offset;
	task->first_size = size;
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stack_create);

/* For a dead task. */
void kgmp_stack_destroy(struct kgmp_task *task)
{
	kgmp_room_give(kgmp_task_runtime(task), task->first_segment, task->first_size);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stack_destroy);

static struct kgmp_segment_cache *cache_for(struct kgmp_stacks *stacks, struct kgmp_p *p, u32 size)
{
	return p && class_of(size) < CACHED_CLASSES ? kgmp_per_p(stacks->caches, p) : NULL;
}

/* Gives the running @task a newest segment of @size, if its P has one cached. */
bool kgmp_stack_push_cached(struct kgmp_task *task, u32 size)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	struct kgmp_segment_cache *cache = cache_for(&rt->stacks, kgmp_step_p(&task->g), size);
	unsigned int size_class = class_of(size);

	if (!cache || !cache->length[size_class])
		return false;
	cache->length[size_class]--;
	cache->pages -= PFN_UP(size);
	push(&task->segments, pop(&cache->free[size_class]));
	return true;
}

/* As kgmp_stack_push_cached(), with a new segment. May sleep. */
int kgmp_stack_push(struct kgmp_task *task, u32 size)
{
	struct kgmp_segment *segment = kmalloc(sizeof(*segment), KGMP_GFP);
	s64 offset;

	if (!segment)
		return -ENOMEM;
	offset = kgmp_room_take(kgmp_task_runtime(task), size);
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
	u32 size = 2 * task->first_size;
	u64 used = task->first_size;

	if (need > KGMP_SEGMENT_MAX)
		return -EOVERFLOW;
	/* After a small first segment comes one that can take its place. */
	if (task->first_size < rt->stacks.first_size)
		size = rt->stacks.first_size;
	/* Sizes double by position in the chain, so a large frame swells no later segment. */
	for (const struct kgmp_segment *segment = task->segments; segment;
	     segment = segment->next) {
		used += segment->size;
		size = min_t(u32, 2 * size, KGMP_SEGMENT_MAX);
	}
	if (need > size)
		size = need <= PAGE_SIZE ? roundup_pow_of_two(need) :
					   PAGE_ALIGN(need + CALLEES_ROOM);
	return used + size > rt->limits.stack ? -EOVERFLOW : (s64)size;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stack_next_size);

static void free_segment(struct kgmp_runtime *rt, struct kgmp_segment *segment)
{
	kgmp_room_give(rt, segment->offset, segment->size);
	kfree(segment);
}

static bool is_spare(const struct kgmp_task *task, const struct kgmp_segment *segment, u64 sp)
{
	return segment &&
	       sp - kgmp_task_runtime(task)->arena.start - segment->offset > segment->size;
}

/* Frees the segments newer than the one that holds @sp. @p is the caller's own, or NULL. */
void kgmp_stack_trim(struct kgmp_task *task, struct kgmp_p *p, u64 sp)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);

	while (is_spare(task, task->segments, sp)) {
		struct kgmp_segment *segment = pop(&task->segments);
		struct kgmp_segment_cache *cache = cache_for(&rt->stacks, p, segment->size);
		unsigned int size_class = class_of(segment->size);

		task->step.spare = 0;
		if (cache && cache->length[size_class] < CACHE_DEPTH &&
		    cache->pages + PFN_UP(segment->size) <= rt->stacks.cache_pages) {
			cache->pages += PFN_UP(segment->size);
			cache->length[size_class]++;
			push(&cache->free[size_class], segment);
		} else {
			free_segment(rt, segment);
		}
	}
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stack_trim);

/* The low bits of jiffies, but not 0: in task->trimmed_at that means no trim since a growth. */
static u8 stamp(void)
{
	return jiffies | 1;
}

void kgmp_stack_note_growth(struct kgmp_task *task)
{
	if (!task->trimmed_at)
		return;
	if ((u8)(stamp() - task->trimmed_at) > QUICK_JIFFIES)
		task->heat = 0;
	else
		task->heat = task->heat < WARM ? task->heat + 1 : HOT;
	task->trimmed_at = 0;
}

static bool may_keep_spares(const struct kgmp_task *task)
{
	const struct kgmp_segment *segment = task->segments;
	u64 spare = 0;

	for (; is_spare(task, segment, task->step.sp); segment = segment->next)
		spare += segment->size;
	return spare <= MAX_SPARE || (segment && spare <= 2 * segment->size);
}

/* Takes back the spare segments of the running @task, which is about to wait, unless it is hot. */
void kgmp_stack_park(struct kgmp_task *task)
{
	if (!is_spare(task, task->segments, task->step.sp))
		return;
	if (task->heat > WARM && may_keep_spares(task)) {
		task->heat--;
		return;
	}
	task->trimmed_at = stamp();
	kgmp_stack_trim(task, kgmp_step_p(&task->g), task->step.sp);
}

/* The second segment replaces the small first one, if it has the usual size of a first. */
static void trade_up(struct kgmp_task *task, struct kgmp_runtime *rt)
{
	struct kgmp_segment **oldest = &task->segments, *segment;

	while ((*oldest)->next)
		oldest = &(*oldest)->next;
	if ((*oldest)->size != rt->stacks.first_size)
		return;
	segment = pop(oldest);
	swap(segment->offset, task->first_segment);
	segment->size = task->first_size;
	task->first_size = rt->stacks.first_size;
	free_segment(rt, segment);
}

/* Leaves one segment to @task, which has exited with several. @p is the caller's own, or NULL. */
void kgmp_stack_reset(struct kgmp_task *task, struct kgmp_p *p)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);

	if (task->first_size < rt->stacks.first_size)
		trade_up(task, rt);
	kgmp_stack_trim(task, p, 0);
	task->step.spare = 0;
	task->heat = 0;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_stack_reset);
