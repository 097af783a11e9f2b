// SPDX-License-Identifier: GPL-2.0-only
/*
 * The global queue, which is also where groups get their fair shares.
 *
 * It is a queue for each group, and a P that needs work draws on the group that
 * has had the least CPU time. Local queues know nothing of groups. Instead, once
 * a slice and only if groups compete, a P hands all its Gs back and draws again.
 */
#include "sched/runq.h"

/* How much CPU time a group can save up by not asking for it. */
#define MAX_CREDIT_NS (100 * NSEC_PER_MSEC)
/* Gs that are queued with interrupts off. A backlog can hold a million. */
#define MAX_PUT 256U
/* A longer backlog is sorted into the groups' queues once, not searched in every slice. */
#define MAX_SEARCH 4096

void kgmp_global_init(struct kgmp_global *global)
{
	raw_spin_lock_init(&global->lock);
	INIT_LIST_HEAD(&global->groups);
	global->leading_ns = MAX_CREDIT_NS;
}

static void put_some(struct kgmp_global *global, struct kgmp_queue *gs, unsigned int count)
{
	guard(raw_spinlock_irqsave)(&global->lock);
	WRITE_ONCE(global->length, global->length + count);
	while (count--) {
		struct kgmp_g *g = kgmp_queue_pop(gs);
		struct kgmp_group *group = g->group;

		if (!group->runnable.length)
			list_add_tail(&group->runnable_link, &global->groups);
		kgmp_queue_push(&group->runnable, g);
	}
}

/* Any context. Empties @gs. The caller wakes a spinner. */
void kgmp_global_put(struct kgmp_sched *sched, struct kgmp_queue *gs)
{
	while (gs->length)
		put_some(&sched->global, gs, min(gs->length, MAX_PUT));
}

void kgmp_global_put_one(struct kgmp_g *g)
{
	struct kgmp_queue gs = {};

	kgmp_queue_push(&gs, g);
	kgmp_global_put(g->group->sched, &gs);
}

static u64 virtual_time(const struct kgmp_group *group)
{
	return max(group->virtual_ns, group->sched->global.leading_ns - MAX_CREDIT_NS);
}

void kgmp_global_bill(struct kgmp_group *group, u64 ns)
{
	struct kgmp_global *global = &group->sched->global;

	guard(raw_spinlock_irqsave)(&global->lock);
	group->virtual_ns = virtual_time(group) + ns;
	global->leading_ns = max(global->leading_ns, group->virtual_ns);
}

static struct kgmp_group *neediest_group(struct kgmp_global *global, const struct kgmp_group *only)
{
	struct kgmp_group *group, *neediest = NULL;

	lockdep_assert_held(&global->lock);
	list_for_each_entry(group, &global->groups, runnable_link) {
		if (only && group != only)
			continue;
		if (!neediest || virtual_time(group) < virtual_time(neediest))
			neediest = group;
	}
	return neediest;
}

/* Moves up to @max Gs of one group to p->batch, leaving the other Ps their parts. */
static unsigned int draw(struct kgmp_p *p, const struct kgmp_group *only, unsigned int max)
{
	unsigned int nr_procs = READ_ONCE(p->sched->nr_active) ?: 1;
	struct kgmp_global *global = &p->sched->global;
	struct kgmp_group *group;
	unsigned int count;

	guard(raw_spinlock_irqsave)(&global->lock);
	group = neediest_group(global, only);
	if (!group)
		return 0;
	count = min(DIV_ROUND_UP(group->runnable.length, nr_procs), max);
	for (unsigned int i = 0; i < count; i++)
		p->batch[i] = kgmp_queue_pop(&group->runnable);
	WRITE_ONCE(global->length, global->length - count);
	if (group->runnable.length)
		list_move_tail(&group->runnable_link, &global->groups);
	else
		list_del(&group->runnable_link);
	return count;
}

/*
 * For a P that has work of its own. It keeps to the group whose turn it is:
 * otherwise a group that yields often would give its whole share away.
 */
struct kgmp_g *kgmp_global_take_one(struct kgmp_p *p)
{
	if (!kgmp_global_length(p->sched) || !draw(p, p->favoured, 1))
		return NULL;
	kgmp_note_batch(global_pull, p, 1, 1);
	return p->batch[0];
}

/* For a P whose ring is empty. Returns one G, and puts the rest there. */
struct kgmp_g *kgmp_global_take_batch(struct kgmp_p *p)
{
	unsigned int count = kgmp_global_length(p->sched) ? draw(p, NULL, ARRAY_SIZE(p->batch)) : 0;

	if (!count)
		return NULL;
	kgmp_note_batch(global_pull, p, count, count);
	for (unsigned int i = 1; i < count; i++)
		kgmp_ring_push(&p->ring, p->batch[i]);
	if (count > 1)
		kgmp_wake_spinner(p->sched);
	return p->batch[0];
}

static bool may_hold_others(struct kgmp_queue gs, const struct kgmp_group *group)
{
	struct kgmp_g *g;

	if (gs.length > MAX_SEARCH)
		return true;
	while ((g = kgmp_queue_pop(&gs))) {
		if (g->group != group)
			return true;
	}
	return false;
}

/* Whether the non-empty @gs, the backlog and the global queue hold Gs of more than one group. */
static bool groups_compete(struct kgmp_p *p, struct kgmp_queue gs)
{
	const struct kgmp_group *first = kgmp_queue_pop(&gs)->group;
	struct kgmp_global *global = &p->sched->global;
	struct kgmp_group *group;

	if (may_hold_others(gs, first))
		return true;
	scoped_guard(spinlock, &p->backlog_lock) {
		if (may_hold_others(p->backlog, first))
			return true;
	}
	guard(raw_spinlock_irqsave)(&global->lock);
	list_for_each_entry(group, &global->groups, runnable_link) {
		if (group != first)
			return true;
	}
	return false;
}

/* Gives @p to the group whose turn it is, and returns the G to go on with, if any. */
struct kgmp_g *kgmp_global_share(struct kgmp_p *p)
{
	struct kgmp_queue gs = {};
	struct kgmp_g *next, *g;
	bool surplus;

	kgmp_runq_drain(p, &gs);
	surplus = gs.length > 1;
	if (gs.length && !groups_compete(p, gs)) {
		p->favoured = NULL;
		while ((g = kgmp_queue_pop(&gs)))
			kgmp_runq_put(p, g);
		next = NULL;
	} else {
		kgmp_global_put(p->sched, &gs);
		kgmp_backlog_give_up(p);
		next = kgmp_global_take_batch(p);
		p->favoured = next ? next->group : NULL;
	}
	if (surplus || kgmp_global_length(p->sched))
		kgmp_wake_spinner(p->sched);
	return next;
}
