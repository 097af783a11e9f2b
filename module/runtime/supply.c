// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pages come in when the pool has no idle run that fits, and go out when a review finds that they
 * have been idle since the one before. Both need one of the owner's threads. Meanwhile the pages
 * are KGMP_PAGE_CHANGING, which keeps Ms away from them without holding the pool's lock.
 */
#include "runtime/runtime.h"

#define FEWEST_AHEAD (SZ_64K >> PAGE_SHIFT)
#define MOST_AHEAD (SZ_4M >> PAGE_SHIFT)
/* The thread that releases also serves host calls, so it stops after about a millisecond. */
#define RELEASE_AT_ONCE 1024
/* The fixed cost of releasing one run, as a number of pages. */
#define RUN_COST 16

static void set_state(struct kgmp_runtime *rt, u32 first, u32 count, u8 from, u8 to)
{
	guard(spinlock)(&rt->pool.lock);
	kgmp_pool_set_state(rt, first, count, from, to);
}

static u32 pages_in_limbo(const struct kgmp_runtime *rt)
{
	return atomic_long_read(&rt->supply.limbo.nr_pages);
}

/* While a step is stuck in I/O, released pages would stay in limbo, where nobody can reuse them. */
static bool may_release(const struct kgmp_runtime *rt)
{
	return rt->arena.release && !READ_ONCE(rt->supply.limbo.stalled) &&
	       pages_in_limbo(rt) < rt->pool.capacity;
}

/* Releases the highest idle pages, as far as one run goes. Returns how many. */
static u32 release_run(struct kgmp_runtime *rt, u32 most)
{
	struct kgmp_limbo_batch *batch;
	u32 first, count;

	lockdep_assert_held(&rt->supply.lock);
	if (!most || !may_release(rt))
		return 0;
	scoped_guard(spinlock, &rt->pool.lock) {
		u32 run = kgmp_page_set_last_run(&rt->pool.idle, &first);

		/* The stack of a task that has panicked is idle by now, and has yet to be read. */
		if (!run || READ_ONCE(rt->group.stopping))
			return 0;
		count = min(run, most);
		first += run - count;
		kgmp_pool_set_state(rt, first, count, KGMP_PAGE_DIRTY, KGMP_PAGE_CHANGING);
	}
	batch = kgmp_limbo_batch_alloc(count);
	if (batch) {
		kgmp_arena_release(&rt->arena, first, batch);
		kgmp_limbo_add(&rt->supply.limbo, batch);
	}
	set_state(rt, first, count, KGMP_PAGE_CHANGING, batch ? KGMP_PAGE_ABSENT : KGMP_PAGE_DIRTY);
	return batch ? count : 0;
}

static u32 release(struct kgmp_runtime *rt, u32 most)
{
	u32 done = 0, count;

	while (!fatal_signal_pending(current) && (count = release_run(rt, most - done))) {
		done += count;
		cond_resched();
	}
	return done;
}

/* Releases all idle pages, and waits until they are freed, unless a step is in I/O. */
static u32 release_all(struct kgmp_runtime *rt)
{
	u32 count = release(rt, kgmp_peek(rt->pool.idle.count));

	kgmp_limbo_flush(&rt->supply.limbo);
	return count;
}

/* Idle pages that the runtime's limit has no room for. */
static u32 excess_pages(const struct kgmp_runtime *rt)
{
	u64 excess = PFN_UP(kgmp_budget_excess(&rt->group.budget, 0));

	return excess - min_t(u64, excess, pages_in_limbo(rt));
}

/* Marks idle or absent pages for @request as changing. Returns how many were idle, or an error. */
static long claim(struct kgmp_runtime *rt, struct kgmp_page_request *request, bool *clean)
{
	struct kgmp_pool *pool = &rt->pool;
	long first = request->first, idle = 0;

	guard(spinlock)(&pool->lock);
	if (first == KGMP_ANY_PAGE)
		first = kgmp_page_set_find(&pool->unused, request->count);
	else if (first + request->count > (long)pool->unused.nr_zones * KGMP_ZONE_PAGES)
		first = -ENOSPC;
	else if (!kgmp_page_set_has(&pool->unused, first, request->count))
		first = -EBUSY;
	if (first < 0)
		return first;
	request->first = first;
	*clean = true;
	for (u32 done = 0, same; done < request->count; done += same) {
		u8 state;

		same = request->count - done;
		state = kgmp_pool_state(pool, first + done, &same);
		kgmp_pool_set_state(rt, first + done, same, state, KGMP_PAGE_CHANGING);
		idle += state == KGMP_PAGE_ABSENT ? 0 : same;
		*clean &= state != KGMP_PAGE_DIRTY;
	}
	return idle;
}

/*
 * Returns claimed pages, which are not charged yet, to the pool. Those that are present become
 * idle, in @state.
 */
static void unclaim(struct kgmp_runtime *rt, u32 first, u32 count, u8 state)
{
	for (u32 same; count; first += same, count -= same) {
		bool present;

		same = kgmp_arena_run(&rt->arena, first, count, &present);
		if (present)
			kgmp_budget_force(&rt->group.budget, KGMP_MEMORY_IDLE,
					  kgmp_pages_to_bytes(same));
		set_state(rt, first, same, KGMP_PAGE_CHANGING, present ? state : KGMP_PAGE_ABSENT);
	}
}

static int populate(struct kgmp_runtime *rt, u32 first, u32 count, bool clear)
{
	int err = 0;

	for (u32 same; !err && count; first += same, count -= same) {
		bool present;

		same = kgmp_arena_run(&rt->arena, first, count, &present);
		if (!present)
			err = kgmp_arena_populate(&rt->arena, first, same);
		else if (clear)
			kgmp_arena_clear(&rt->arena, first, same);
	}
	return err;
}

/* Brings in extra pages, since more requests are likely and each would make a task wait. */
static void populate_ahead(struct kgmp_runtime *rt, u32 first, u32 asked)
{
	const struct kgmp_budget *budget = &rt->group.budget;
	u32 count = clamp_t(u32, rt->arena.nr_present / 8, FEWEST_AHEAD, MOST_AHEAD);

	if (asked >= count || kgmp_budget_excess(budget, kgmp_pages_to_bytes(count)))
		return;
	count = min(count, rt->pool.capacity - first);
	while (first + count > rt->pool.unused.nr_zones * KGMP_ZONE_PAGES) {
		if (kgmp_pool_add_zone(&rt->pool))
			return;
	}
	scoped_guard(spinlock, &rt->pool.lock) {
		if (!count || kgmp_pool_state(&rt->pool, first, &count) != KGMP_PAGE_ABSENT)
			return;
		kgmp_pool_set_state(rt, first, count, KGMP_PAGE_ABSENT, KGMP_PAGE_CHANGING);
	}
	kgmp_arena_populate(&rt->arena, first, count);
	unclaim(rt, first, count, KGMP_PAGE_CLEAN);
}

static int try_to_supply(struct kgmp_runtime *rt, struct kgmp_page_request *request)
{
	struct kgmp_budget *budget = &rt->group.budget;
	u64 bytes = kgmp_pages_to_bytes(request->count);
	int err = kgmp_pool_get(rt, request);
	bool clean;
	long idle;

	if (err != -ENOBUFS)
		return err;
	while ((idle = claim(rt, request, &clean)) == -ENOSPC) {
		if (kgmp_pool_add_zone(&rt->pool))
			return -ENOMEM;
	}
	if (idle < 0)
		return idle;
	kgmp_budget_uncharge(budget, KGMP_MEMORY_IDLE, kgmp_pages_to_bytes(idle));
	err = kgmp_budget_charge(budget, request->kind, bytes);
	if (err) {
		unclaim(rt, request->first, request->count, KGMP_PAGE_DIRTY);
		return err;
	}
	release(rt, excess_pages(rt));
	err = populate(rt, request->first, request->count, request->zeroed && !clean);
	if (err) {
		/* The system or the cgroup is out of memory, and needs back all that is idle. */
		kgmp_budget_uncharge(budget, request->kind, bytes);
		unclaim(rt, request->first, request->count, KGMP_PAGE_DIRTY);
		release_all(rt);
		return err;
	}
	set_state(rt, request->first, request->count, KGMP_PAGE_CHANGING, request->kind);
	request->zeroed |= clean;
	if (!request->exact)
		populate_ahead(rt, request->first + request->count, request->count);
	return 0;
}

/* Gives -EINTR to a thread that is being killed. */
static int supply_once(struct kgmp_runtime *rt, struct kgmp_page_request *request)
{
	struct kgmp_page_request attempt = *request;
	int err;

	if (request->count > rt->pool.capacity)
		return -ENOMEM;
	if (mutex_lock_killable(&rt->supply.lock))
		return -EINTR;
	err = try_to_supply(rt, &attempt);
	mutex_unlock(&rt->supply.lock);
	if (!err)
		*request = attempt;
	return err;
}

/* As kgmp_pool_get(), with new pages if need be. */
int kgmp_supply_pages(struct kgmp_runtime *rt, struct kgmp_page_request *request)
{
	int err = supply_once(rt, request);

	if (err != -ENOMEM)
		return err;
	/* Pooled tasks hold stacks, and count against the limit. */
	kgmp_reclaim_now(rt);
	return supply_once(rt, request);
}

/* Returns the address of @size zeroed bytes. @size is not 0. */
s64 kgmp_supply_zeroed(struct kgmp_runtime *rt, u64 size, enum kgmp_memory_kind kind)
{
	struct kgmp_page_request request = {
		.first = KGMP_ANY_PAGE,
		.count = PFN_UP(min_t(u64, size, SZ_8G)),
		.kind = kind,
		.exact = true,
		.zeroed = true,
	};

	return kgmp_supply_pages(rt, &request) ?: kgmp_arena_address(&rt->arena, request.first);
}

/* Returns the address of the bitmap of pages in use, which the first call makes. */
s64 kgmp_supply_page_map(struct kgmp_runtime *rt)
{
	struct kgmp_pool *pool = &rt->pool;
	u32 size = BITS_TO_BYTES(round_up(pool->capacity, KGMP_ZONE_PAGES));
	s64 address = READ_ONCE(pool->map) ?: kgmp_supply_zeroed(rt, size, KGMP_MEMORY_GLOBALS);
	u64 earlier;

	if (address < 0)
		return address;
	guard(mutex)(&rt->supply.lock);
	scoped_guard(spinlock, &pool->lock) {
		earlier = pool->map;
		WRITE_ONCE(pool->map, earlier ?: address);
	}
	if (earlier && earlier != address)
		kgmp_pool_put(rt, PFN_DOWN(address - rt->arena.start), PFN_UP(size),
			      KGMP_MEMORY_GLOBALS);
	for (u32 index = 0; !earlier && index < pool->unused.nr_zones; index++) {
		guard(spinlock)(&pool->lock);
		kgmp_pool_map_zone(rt, index);
	}
	return pool->map;
}

/* Asks for a thread to release @unneeded idle pages, or more if the runtime's limit demands it. */
static void set_surplus(struct kgmp_runtime *rt, u32 unneeded)
{
	lockdep_assert_held(&rt->pool.lock);
	rt->supply.surplus = min(max(unneeded, excess_pages(rt)), rt->pool.idle.count);
	if (rt->supply.surplus)
		kgmp_hostcalls_want_release(&rt->hostcalls);
}

/* Has the pages released that were idle since the last review. True if another review is needed. */
bool kgmp_supply_review(struct kgmp_runtime *rt)
{
	struct kgmp_pool *pool = &rt->pool;

	if (!rt->arena.release || READ_ONCE(rt->group.stopping))
		return false;
	guard(spinlock)(&pool->lock);
	set_surplus(rt, pool->fewest_idle - min_t(u32, pool->fewest_idle, KGMP_POOL_KEPT));
	pool->fewest_idle = pool->idle.count;
	return pool->idle.count - rt->supply.surplus > KGMP_POOL_KEPT;
}

/* Between reviews: a charge has left the runtime's limit no room for all the idle pages. */
void kgmp_supply_squeeze(struct kgmp_runtime *rt)
{
	guard(spinlock)(&rt->pool.lock);
	set_surplus(rt, rt->supply.surplus);
}

/* Releases some of the surplus, and calls for a thread again if more is left. */
void kgmp_supply_release_surplus(struct kgmp_runtime *rt)
{
	struct kgmp_supply *supply = &rt->supply;
	u32 count = 1;

	guard(mutex)(&supply->lock);
	for (u32 work = 0; count && work < RELEASE_AT_ONCE; work += count + RUN_COST) {
		count = release_run(rt, kgmp_peek(supply->surplus));
		guard(spinlock)(&rt->pool.lock);
		supply->surplus = min(supply->surplus - min(supply->surplus, count),
				      rt->pool.idle.count);
	}
	if (!kgmp_peek(supply->surplus))
		return;
	if (count)
		kgmp_hostcalls_want_release(&rt->hostcalls);
	else
		kgmp_budget_review_soon(&rt->group.budget);
}

/* Returns the bytes of the arena that went back. */
s64 kgmp_supply_trim(struct kgmp_runtime *rt)
{
	kgmp_reclaim_now(rt);
	guard(mutex)(&rt->supply.lock);
	return kgmp_pages_to_bytes(release_all(rt));
}
