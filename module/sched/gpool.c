// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gs that have exited wait here, with their first stack segments, to be reused. Each P keeps a few
 * of each group's Gs without a lock, and trades batches with the group's list. A G never passes to
 * another group. Gs that stay on that list from one review of the group's memory to the next are
 * freed.
 */
#include <kunit/visibility.h>

#include "sched/gpool.h"

#define MAX_BATCH 32
/* The group's list keeps this many Gs permanently, apart from those that the Ps keep. */
#define KEPT_FOR_GOOD 64

/* Gs that Ps keep count against the cap on Gs, so this limits them to 1/64 of @max_gs. */
void kgmp_gpool_size(struct kgmp_group *group, unsigned int max_gs)
{
	group->pool_batch = min(max_gs / (2 * 64 * num_possible_cpus()), MAX_BATCH);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_gpool_size);

static unsigned int move(struct llist_head *to, struct llist_head *from, unsigned int max)
{
	struct llist_node *first = from->first, *last = first;
	unsigned int count = 1;

	if (!first || !max)
		return 0;
	for (; count < max && last->next; count++)
		last = last->next;
	from->first = last->next;
	__llist_add_batch(first, last, to);
	return count;
}

static unsigned int draw(struct kgmp_group *group, struct llist_head *gs, unsigned int max)
{
	unsigned int count = move(gs, &group->pool, max);

	lockdep_assert_held(&group->pool_lock);
	group->pool_length -= count;
	group->pool_unused = min(group->pool_unused, group->pool_length);
	return count;
}

static unsigned int spill(struct kgmp_group *group, struct llist_head *gs, unsigned int max)
{
	unsigned int count = move(&group->pool, gs, max);

	lockdep_assert_held(&group->pool_lock);
	group->pool_length += count;
	if (group->pool_length > KEPT_FOR_GOOD)
		kgmp_budget_review_soon(&group->budget);
	return count;
}

unsigned int kgmp_gpool_draw(struct kgmp_group *group, struct llist_head *gs, unsigned int max)
{
	guard(spinlock)(&group->pool_lock);
	return draw(group, gs, max);
}

unsigned int kgmp_gpool_spill(struct kgmp_group *group, struct llist_head *gs, unsigned int max)
{
	guard(spinlock)(&group->pool_lock);
	return spill(group, gs, max);
}

/* Takes a G from the group's list. Unless @p is NULL, its empty pool gets a batch too. */
struct kgmp_g *kgmp_gpool_get_shared(struct kgmp_group *group, struct kgmp_p *p)
{
	LLIST_HEAD(drawn);
	unsigned int count = kgmp_gpool_draw(group, &drawn, p ? group->pool_batch + 1 : 1);
	struct kgmp_g *g = kgmp_gpool_take(group, p, &drawn);

	if (count > 1) {
		kgmp_group_on(group, p)->pool = drawn;
		kgmp_group_on(group, p)->pool_length = count - 1;
	}
	return g;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_gpool_get_shared);

/* Puts @g on the group's list. @p, unless it is NULL, has a full pool and gives up a batch too. */
void kgmp_gpool_put_shared(struct kgmp_p *p, struct kgmp_g *g)
{
	struct kgmp_group *group = g->group;
	struct kgmp_group_local *local = p ? kgmp_group_on(group, p) : NULL;
	LLIST_HEAD(alone);
	struct llist_head *gs = local ? &local->pool : &alone;

	__llist_add(&g->link, gs);
	kgmp_gpool_spill(group, gs, group->pool_batch + 1);
	if (local)
		local->pool_length -= group->pool_batch;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_gpool_put_shared);

/* For observers. The parts change while they are added up, so the sum is approximate. */
unsigned int kgmp_gpool_length(struct kgmp_group *group)
{
	unsigned int id, length = kgmp_peek(group->pool_length);

	for_each_possible_cpu(id)
		length += kgmp_peek(per_cpu_ptr(group->local, id)->pool_length);
	return length;
}

/*
 * Starts a review, and returns how many Gs to free: those unused since the last review, or with
 * @all the whole of the group's list.
 */
unsigned int kgmp_gpool_surplus(struct kgmp_group *group, bool all)
{
	unsigned int unused;

	guard(spinlock)(&group->pool_lock);
	unused = group->pool_unused;
	group->pool_unused = group->pool_length;
	if (all)
		return group->pool_length;
	return group->pool_length > KEPT_FOR_GOOD ?
		       min(unused, group->pool_length - KEPT_FOR_GOOD) :
		       0;
}

/*
 * As kgmp_gpool_draw(), for Gs that are to be freed. They are subtracted from *@total under the
 * same lock, so whoever finds the pool empty also finds room for a new G. A group that has stopped
 * keeps its Gs, since the owner may yet read the stack of the G that stopped it.
 */
unsigned int kgmp_gpool_retire(struct kgmp_group *group, struct llist_head *gs, unsigned int max,
			       atomic_t *total)
{
	unsigned int count;

	guard(spinlock)(&group->pool_lock);
	count = READ_ONCE(group->stopping) ? 0 : draw(group, gs, max);
	atomic_sub(count, total);
	return count;
}

/* Whether a later review would find something to free. */
bool kgmp_gpool_is_swollen(struct kgmp_group *group)
{
	return kgmp_peek(group->pool_length) > KEPT_FOR_GOOD && !READ_ONCE(group->stopping);
}
