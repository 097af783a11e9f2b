/* SPDX-License-Identifier: GPL-2.0-only */
/* The pool of a group's dead Gs. @p is the caller's own P, or NULL if it holds none. */
#ifndef _KGMP_SCHED_GPOOL_H
#define _KGMP_SCHED_GPOOL_H

#include "sched/sched.h"

void kgmp_gpool_size(struct kgmp_group *group, unsigned int max_gs);
struct kgmp_g *kgmp_gpool_get_shared(struct kgmp_group *group, struct kgmp_p *p);
void kgmp_gpool_put_shared(struct kgmp_p *p, struct kgmp_g *g);

/* These take Gs from the group's list, or return them to it. Both give how many have moved. */
unsigned int kgmp_gpool_draw(struct kgmp_group *group, struct llist_head *gs, unsigned int max);
unsigned int kgmp_gpool_spill(struct kgmp_group *group, struct llist_head *gs, unsigned int max);

/* For whoever counts the group's memory, and gives it back. */
unsigned int kgmp_gpool_length(struct kgmp_group *group);
unsigned int kgmp_gpool_surplus(struct kgmp_group *group, bool all);
unsigned int kgmp_gpool_retire(struct kgmp_group *group, struct llist_head *gs, unsigned int max,
			       atomic_t *total);
bool kgmp_gpool_is_swollen(struct kgmp_group *group);

/* Takes one of the @gs that were drawn, or NULL. */
static __always_inline struct kgmp_g *kgmp_gpool_take(struct kgmp_group *group, struct kgmp_p *p,
						      struct llist_head *gs)
{
	struct llist_node *node = gs->first;

	if (unlikely(!node)) {
		kgmp_note_pool(pool_miss, p, group);
		return NULL;
	}
	kgmp_note_pool(pool_hit, p, group);
	gs->first = node->next;
	return container_of(node, struct kgmp_g, link);
}

/* Takes a G from the P's own pool. If that is empty it gives NULL, and counts no miss. */
static __always_inline struct kgmp_g *kgmp_gpool_get_local(struct kgmp_group *group,
							   struct kgmp_p *p)
{
	struct kgmp_group_local *local = likely(p) ? kgmp_group_on(group, p) : NULL;

	if (unlikely(!p || !local->pool.first))
		return NULL;
	local->pool_length--;
	return kgmp_gpool_take(group, p, &local->pool);
}

static __always_inline struct kgmp_g *kgmp_gpool_get(struct kgmp_group *group, struct kgmp_p *p)
{
	return kgmp_gpool_get_local(group, p) ?: kgmp_gpool_get_shared(group, p);
}

static __always_inline void kgmp_gpool_put(struct kgmp_p *p, struct kgmp_g *g)
{
	struct kgmp_group_local *local = likely(p) ? kgmp_group_on(g->group, p) : NULL;

	if (likely(p && local->pool_length < 2 * g->group->pool_batch)) {
		local->pool_length++;
		__llist_add(&g->link, &local->pool);
	} else {
		kgmp_gpool_put_shared(p, g);
	}
}

#endif
