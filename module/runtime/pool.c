// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pool's records are in the kernel's memory, where tasks cannot corrupt them. The lowest pages
 * that fit are taken first, so those that stay idle gather at the top, in long runs.
 */
#include <kunit/visibility.h>
#include <linux/slab.h>

#include "runtime/runtime.h"

/* With pages of another size the module builds, so that loading it can say what is wrong. */
static_assert(KGMP_ZONE_PAGES == KGMP_TABLE_PAGES || PAGE_SIZE != KGMP_POOL_PAGE);

/* The records of one zone. */
struct books {
	struct kgmp_page_zone idle;
	struct kgmp_page_zone unused;
	u8 states[KGMP_ZONE_PAGES];
};

static struct books *books_of(const struct kgmp_pool *pool, u32 index)
{
	return container_of(pool->idle.zones[index], struct books, idle);
}

static u8 *state_of(const struct kgmp_pool *pool, u32 page)
{
	return &books_of(pool, page / KGMP_ZONE_PAGES)->states[page % KGMP_ZONE_PAGES];
}

int kgmp_pool_init(struct kgmp_pool *pool, u32 capacity)
{
	u32 max_zones = DIV_ROUND_UP(capacity, KGMP_ZONE_PAGES);

	spin_lock_init(&pool->lock);
	pool->capacity = capacity;
	return kgmp_page_set_init(&pool->idle, max_zones) ?:
		       kgmp_page_set_init(&pool->unused, max_zones);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_pool_init);

/* A pool that is all zero is fine. */
void kgmp_pool_fini(struct kgmp_pool *pool)
{
	for (u32 index = 0; index < pool->idle.nr_zones; index++)
		kfree(books_of(pool, index));
	kgmp_page_set_fini(&pool->idle);
	kgmp_page_set_fini(&pool->unused);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_pool_fini);

/* Adds one more zone, whose pages are all absent. One caller at a time. May sleep. */
int kgmp_pool_add_zone(struct kgmp_pool *pool)
{
	u32 index = pool->idle.nr_zones, first = index * KGMP_ZONE_PAGES;
	struct books *books = first < pool->capacity ? kzalloc(sizeof(*books), KGMP_GFP) : NULL;

	if (!books)
		return -ENOMEM;
	memset(books->states, KGMP_PAGE_ABSENT, sizeof(books->states));
	guard(spinlock)(&pool->lock);
	pool->idle.zones[pool->idle.nr_zones++] = &books->idle;
	pool->unused.zones[pool->unused.nr_zones++] = &books->unused;
	kgmp_page_set_change(&pool->unused, first, kgmp_zone_part(first, pool->capacity - first),
			     true);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_pool_add_zone);

u8 kgmp_pool_state(const struct kgmp_pool *pool, u32 first, u32 *count)
{
	u8 state = *state_of(pool, first);
	u32 left = *count;

	kgmp_for_each_zone_part(part, first, left) {
		const u8 *states = state_of(pool, first), *other = memchr_inv(states, state, part);

		if (other) {
			*count -= left - (other - states);
			break;
		}
	}
	return state;
}

/* Updates one zone's part of the bitmap of KGMP_TRAP_PAGE_MAP, whose own pages stay for good. */
void kgmp_pool_map_zone(struct kgmp_runtime *rt, u32 index)
{
	const struct kgmp_page_zone *unused = rt->pool.unused.zones[index];
	unsigned long *words = kgmp_arena_word(&rt->arena,
					       rt->pool.map + index * sizeof(unused->members),
					       sizeof(unused->members));

	lockdep_assert_held(&rt->pool.lock);
	for (u32 i = 0; i < ARRAY_SIZE(unused->members); i++)
		WRITE_ONCE(words[i], ~unused->members[i]);
}

static bool is_idle(u8 state)
{
	return state == KGMP_PAGE_DIRTY || state == KGMP_PAGE_CLEAN;
}

static bool is_unused(u8 state)
{
	return is_idle(state) || state == KGMP_PAGE_ABSENT;
}

/* For idle pages, @from may be either idle state. The caller updates the budget. */
void kgmp_pool_set_state(struct kgmp_runtime *rt, u32 first, u32 count, u8 from, u8 to)
{
	struct kgmp_pool *pool = &rt->pool;

	lockdep_assert_held(&pool->lock);
	if (is_idle(from) != is_idle(to))
		kgmp_page_set_change(&pool->idle, first, count, is_idle(to));
	if (is_unused(from) != is_unused(to))
		kgmp_page_set_change(&pool->unused, first, count, is_unused(to));
	kgmp_for_each_zone_part(part, first, count) {
		memset(state_of(pool, first), to, part);
		if (pool->map)
			kgmp_pool_map_zone(rt, first / KGMP_ZONE_PAGES);
	}
	pool->fewest_idle = min(pool->fewest_idle, pool->idle.count);
	if (is_idle(to) && pool->idle.count > KGMP_POOL_KEPT && rt->arena.release)
		kgmp_budget_review_soon(&rt->group.budget);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_pool_set_state);

static bool all_are(const struct kgmp_pool *pool, u32 first, u32 count, u8 state)
{
	u32 same = count;

	return kgmp_pool_state(pool, first, &same) == state && same == count;
}

/*
 * Takes idle pages. -ENOBUFS if only kgmp_supply_pages() can meet the request; -EBUSY if it is for
 * particular pages, and one of them is in use or does not exist.
 */
int kgmp_pool_get(struct kgmp_runtime *rt, struct kgmp_page_request *request)
{
	struct kgmp_pool *pool = &rt->pool;
	u32 count = request->count;
	long first = request->first;
	bool clean;

	guard(spinlock)(&pool->lock);
	if (first == KGMP_ANY_PAGE) {
		first = kgmp_page_set_find(&pool->idle, count);
		if (first < 0)
			return -ENOBUFS;
	} else if (!kgmp_page_set_has(&pool->idle, first, count)) {
		long known = (long)pool->unused.nr_zones * KGMP_ZONE_PAGES - first;

		if (known < 0 || first + count > pool->capacity ||
		    !kgmp_page_set_has(&pool->unused, first, min_t(long, count, known)))
			return -EBUSY;
		return -ENOBUFS;
	}
	clean = all_are(pool, first, count, KGMP_PAGE_CLEAN);
	if ((request->zeroed && !clean) ||
	    kgmp_budget_move(&rt->group.budget, KGMP_MEMORY_IDLE, request->kind,
			     kgmp_pages_to_bytes(count)))
		return -ENOBUFS;
	kgmp_pool_set_state(rt, first, count, KGMP_PAGE_DIRTY, request->kind);
	request->first = first;
	request->zeroed = clean;
	return 0;
}

/* Makes pages idle. @count is not 0. -EFAULT unless all of them are in use by @kind. */
int kgmp_pool_put(struct kgmp_runtime *rt, u32 first, u32 count, enum kgmp_memory_kind kind)
{
	struct kgmp_pool *pool = &rt->pool;

	guard(spinlock)(&pool->lock);
	if ((u64)first + count > (u64)pool->idle.nr_zones * KGMP_ZONE_PAGES ||
	    !all_are(pool, first, count, kind))
		return -EFAULT;
	kgmp_budget_move(&rt->group.budget, kind, KGMP_MEMORY_IDLE, kgmp_pages_to_bytes(count));
	kgmp_pool_set_state(rt, first, count, kind, KGMP_PAGE_DIRTY);
	return 0;
}

/* How many of the bytes that @kind holds in the arena have been handed out to the program. */
u64 kgmp_pool_in_use(struct kgmp_runtime *rt, enum kgmp_memory_kind kind)
{
	s64 held = kgmp_budget_held(&rt->group.budget, kind);
	const s64 *counter;

	if (kind >= KGMP_MEMORY_IDLE)
		return 0;
	if (kind == KGMP_MEMORY_STACKS)
		return max_t(s64, held - READ_ONCE(rt->stacks.rooms.free_bytes), 0);
	guard(rcu)();
	counter = kgmp_arena_word(&rt->arena, READ_ONCE(rt->pool.counters[kind]), sizeof(*counter));
	return counter ? clamp_t(s64, READ_ONCE(*counter), 0, held) : held;
}
