// SPDX-License-Identifier: GPL-2.0-only
/* Memory for selects. Each CPU keeps a few spare, which its next selects take without a lock. */
#include <kunit/visibility.h>
#include <linux/percpu.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "sync/select.h"

#define SPARES_MAX 32
/* Past this, the cases cost more than the allocation does. */
#define SPARE_ROOM_MAX 128

struct kgmp_select_spares {
	struct kgmp_select *first;
	unsigned int count;
};

int kgmp_select_pool_init(struct kgmp_select_pool *pool)
{
	pool->spares = alloc_percpu_gfp(struct kgmp_select_spares, GFP_KERNEL_ACCOUNT);
	return pool->spares ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_pool_init);

static struct kgmp_select *pop_spare(struct kgmp_select_spares *spares)
{
	struct kgmp_select *select = spares->first;

	if (select) {
		spares->first = select->next_spare;
		spares->count--;
	}
	return select;
}

/* No G may be left. A pool that is all zero is fine. */
void kgmp_select_pool_fini(struct kgmp_select_pool *pool)
{
	int cpu;

	if (!pool->spares)
		return;
	for_each_possible_cpu(cpu) {
		struct kgmp_select_spares *spares = per_cpu_ptr(pool->spares, cpu);

		while (spares->first)
			kvfree(pop_spare(spares));
	}
	free_percpu(pool->spares);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_pool_fini);

/* An empty select with room for @cases, or NULL. May sleep. */
struct kgmp_select *kgmp_select_create(u32 cases)
{
	struct kgmp_select *select;
	size_t size = kmalloc_size_roundup(struct_size(select, arms, cases));

	select = kvmalloc(size, KGMP_GFP);
	if (select)
		*select = (struct kgmp_select){
			.room = (size - sizeof(*select)) / sizeof(select->arms[0]),
			.random = get_random_u64(),
		};
	return select;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_create);

/* The same from the spares, or NULL if the next of them is too small. */
struct kgmp_select *kgmp_select_get(struct kgmp_select_pool *pool, u32 cases)
{
	struct kgmp_select *select = pop_spare(get_cpu_ptr(pool->spares));

	put_cpu_ptr(pool->spares);
	if (unlikely(!select || select->room < cases)) {
		kvfree(select);
		return NULL;
	}
	select->source = NULL;
	select->count = 0;
	return select;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_get);

void kgmp_select_put(struct kgmp_select_pool *pool, struct kgmp_select *select)
{
	struct kgmp_select_spares *spares = get_cpu_ptr(pool->spares);
	bool keep = spares->count < SPARES_MAX && select->room <= SPARE_ROOM_MAX;

	if (likely(keep)) {
		select->next_spare = spares->first;
		spares->first = select;
		spares->count++;
	}
	put_cpu_ptr(pool->spares);
	if (unlikely(!keep))
		kvfree(select);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_select_put);
