// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory for selects. Each CPU keeps some spare, which its next selects take without a lock. To
 * free them, a review switches all CPUs to a second set of lists, and waits until none is in the
 * first.
 */
#include <kunit/visibility.h>
#include <linux/percpu.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "sync/select.h"

/* The bytes that each CPU keeps permanently, and the most that it keeps until a review. */
#define KEPT_FOR_GOOD SZ_16K
#define KEPT_AT_MOST SZ_256K

struct kgmp_select_spares {
	struct kgmp_select *first;
	u32 bytes;
};

int kgmp_select_pool_init(struct kgmp_select_pool *pool, struct kgmp_budget *budget)
{
	pool->sets = __alloc_percpu_gfp(2 * sizeof(*pool->sets), __alignof__(*pool->sets),
					GFP_KERNEL_ACCOUNT);
	pool->spares = pool->sets;
	pool->budget = budget;
	return pool->sets ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_pool_init);

static struct kgmp_select *pop_spare(struct kgmp_select_spares *spares)
{
	struct kgmp_select *select = spares->first;

	if (select) {
		spares->first = select->next_spare;
		spares->bytes -= select->bytes;
	}
	return select;
}

static void destroy(struct kgmp_select_pool *pool, struct kgmp_select *select)
{
	kgmp_budget_free(pool->budget, KGMP_MEMORY_SELECTS, select, select->bytes);
}

static void empty_set(struct kgmp_select_pool *pool, struct kgmp_select_spares __percpu *set)
{
	struct kgmp_select *select;
	int cpu;

	for_each_possible_cpu(cpu) {
		while ((select = pop_spare(per_cpu_ptr(set, cpu))))
			destroy(pool, select);
		cond_resched();
	}
}

/* No G may be left. A pool that is all zero is fine. */
void kgmp_select_pool_fini(struct kgmp_select_pool *pool)
{
	if (!pool->sets)
		return;
	empty_set(pool, pool->spares);
	free_percpu(pool->sets);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_pool_fini);

/* Returns the sum over all CPUs. *@most gets that of the CPU with the most. */
static u64 count_spares(struct kgmp_select_pool *pool, u32 *most)
{
	u64 sum = 0;
	int cpu;

	*most = 0;
	for_each_possible_cpu(cpu) {
		u32 bytes = kgmp_peek(per_cpu_ptr(READ_ONCE(pool->spares), cpu)->bytes);

		*most = max(*most, bytes);
		sum += bytes;
	}
	return sum;
}

u64 kgmp_select_pool_spare_bytes(struct kgmp_select_pool *pool)
{
	u32 most;

	return count_spares(pool, &most);
}

/* One caller at a time. It has to sleep for a grace period, so even @all leaves a few spares. */
void kgmp_select_pool_shrink(struct kgmp_select_pool *pool, bool all)
{
	struct kgmp_select_spares __percpu *old = pool->spares;
	u32 most;
	u64 sum = count_spares(pool, &most);

	if ((all ? sum : most) <= KEPT_FOR_GOOD)
		return;
	/* Pairs with the loads in kgmp_select_get() and _put(), by their address dependency. */
	smp_store_release(&pool->spares, old == pool->sets ? pool->sets + 1 : pool->sets);
	/* Users of a set have preemption off, so this waits for them. */
	synchronize_rcu();
	empty_set(pool, old);
}

/* An empty select with room for @cases, or NULL. May sleep. */
struct kgmp_select *kgmp_select_create(struct kgmp_select_pool *pool, u32 cases)
{
	struct kgmp_select *select;
	size_t bytes = kmalloc_size_roundup(struct_size(select, arms, cases));

	select = kgmp_budget_alloc(pool->budget, KGMP_MEMORY_SELECTS, bytes, 0);
	if (select)
		*select = (struct kgmp_select){ .bytes = bytes, .random = get_random_u64() };
	return select;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_create);

/* As kgmp_select_create(), from this CPU's spares. NULL unless the first is large enough. */
struct kgmp_select *kgmp_select_get(struct kgmp_select_pool *pool, u32 cases)
{
	struct kgmp_select *select = pop_spare(get_cpu_ptr(READ_ONCE(pool->spares)));

	put_cpu_ptr(pool->spares);
	if (unlikely(!select))
		return NULL;
	if (unlikely(select->bytes < sizeof(*select) + cases * sizeof(select->arms[0]))) {
		destroy(pool, select);
		return NULL;
	}
	select->source = NULL;
	select->count = 0;
	return select;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_get);

void kgmp_select_put(struct kgmp_select_pool *pool, struct kgmp_select *select)
{
	struct kgmp_select_spares *spares = get_cpu_ptr(READ_ONCE(pool->spares));
	u32 bytes = spares->bytes + select->bytes;

	if (likely(bytes <= KEPT_AT_MOST)) {
		select->next_spare = spares->first;
		spares->first = select;
		spares->bytes = bytes;
	}
	put_cpu_ptr(pool->spares);
	if (unlikely(bytes > KEPT_AT_MOST))
		destroy(pool, select);
	else if (unlikely(bytes > KEPT_FOR_GOOD))
		kgmp_budget_review_soon(pool->budget);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_put);
