// SPDX-License-Identifier: GPL-2.0-only
/*
 * The global queue, which is also where groups get their fair shares.
 *
 * Each group has a queue of ready Gs here, and one of busy Gs. A P that needs work draws from the
 * group with the least virtual time, which is its CPU time, raised if that lags more than
 * MAX_CREDIT_NS behind the leading group's. A P's own queues know nothing of groups. Instead, once
 * a slice and only if groups compete, the P hands all its Gs back and draws again. The group that
 * it draws is its favoured one for that slice.
 */
#include "sched/runq.h"

/* How much CPU time a group can save up by not asking for it. */
#define MAX_CREDIT_NS (100 * NSEC_PER_MSEC)
/* The most Gs that are queued in one go, with interrupts off. A backlog can hold a million. */
#define MAX_PUT 256U
/* A longer backlog is sorted into the groups' queues once, not searched in every slice. */
#define MAX_SEARCH 4096

void kgmp_global_init(struct kgmp_global *global)
{
	raw_spin_lock_init(&global->lock);
	INIT_LIST_HEAD(&global->groups);
	global->leading_ns = MAX_CREDIT_NS;
}

/* Which Gs a draw may take. */
enum want {
	READY = BIT(0),
	BUSY = BIT(1),
	FAVOURED = BIT(2), /* if the P has a favoured group, only from that group */
	NO_RICHER = BIT(3), /* from that group, or one with no more virtual time */
};

static __always_inline unsigned int length_of(const struct kgmp_group *group, enum want want)
{
	return (want & READY ? group->runnable.length : 0) + (want & BUSY ? group->busy.length : 0);
}

static void count_gs(struct kgmp_global *global, int ready, int busy)
{
	lockdep_assert_held(&global->lock);
	WRITE_ONCE(global->length, global->length + ready + busy);
	WRITE_ONCE(global->nr_busy, global->nr_busy + busy);
}

static void put_some(struct kgmp_global *global, struct kgmp_queue *gs, unsigned int count)
{
	unsigned int busy = 0;

	guard(raw_spinlock_irqsave)(&global->lock);
	for (unsigned int i = 0; i < count; i++) {
		struct kgmp_g *g = kgmp_queue_pop(gs);
		struct kgmp_group *group = g->group;

		if (!length_of(group, READY | BUSY))
			list_add_tail(&group->runnable_link, &global->groups);
		if (unlikely(kgmp_g_is_busy(g))) {
			kgmp_queue_push(&group->busy, g);
			busy++;
		} else {
			kgmp_queue_push(&group->runnable, g);
		}
	}
	count_gs(global, count - busy, busy);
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

/* Any context. For a caller without a P: queues @gs, and makes sure that a P comes for them. */
void kgmp_global_offer(struct kgmp_sched *sched, struct kgmp_queue *gs)
{
	kgmp_global_put(sched, gs);
	kgmp_wake_spinner(sched);
	if (!READ_ONCE(sched->nr_idle) && !atomic_read(&sched->nr_spinning))
		kgmp_busy_recruit(sched);
}

void kgmp_global_offer_one(struct kgmp_g *g)
{
	struct kgmp_queue gs = {};

	kgmp_queue_push(&gs, g);
	kgmp_global_offer(g->group->sched, &gs);
}

static u64 virtual_time(const struct kgmp_group *group)
{
	return max(group->virtual_ns, group->sched->global.leading_ns - MAX_CREDIT_NS);
}

void kgmp_global_bill(struct kgmp_p *p, struct kgmp_group *group, u64 ns)
{
	struct kgmp_global *global = &group->sched->global;

	guard(raw_spinlock_irqsave)(&global->lock);
	group->virtual_ns = virtual_time(group) + ns;
	global->leading_ns = max(global->leading_ns, group->virtual_ns);
	if (group == p->favoured)
		p->favoured_ns = group->virtual_ns;
}

static __always_inline bool may_draw_on(const struct kgmp_p *p, const struct kgmp_group *group,
					enum want want)
{
	if (!length_of(group, want))
		return false;
	if (!p->favoured || group == p->favoured)
		return true;
	return !(want & FAVOURED) && (!(want & NO_RICHER) || virtual_time(group) <= p->favoured_ns);
}

static __always_inline struct kgmp_group *neediest_group(const struct kgmp_p *p, enum want want)
{
	struct kgmp_group *group, *neediest = NULL;

	lockdep_assert_held(&p->sched->global.lock);
	list_for_each_entry(group, &p->sched->global.groups, runnable_link) {
		if (may_draw_on(p, group, want) &&
		    (!neediest || virtual_time(group) < virtual_time(neediest)))
			neediest = group;
	}
	return neediest;
}

/* Moves this P's share of @from, at most @max Gs, to @to. Returns how many. */
static __always_inline int take_part(struct kgmp_p *p, struct kgmp_queue *from, struct kgmp_g **to,
				     unsigned int max)
{
	unsigned int nr_procs = READ_ONCE(p->sched->nr_active) ?: 1;
	unsigned int count = max == 1 ? !!from->length :
					min(DIV_ROUND_UP(from->length, nr_procs), max);

	for (unsigned int i = 0; i < count; i++)
		to[i] = kgmp_queue_pop(from);
	return count;
}

static __always_inline void relist(struct kgmp_global *global, struct kgmp_group *group)
{
	if (!length_of(group, READY | BUSY))
		list_del(&group->runnable_link);
	else if (!list_is_last(&group->runnable_link, &global->groups))
		list_move_tail(&group->runnable_link, &global->groups);
}

/*
 * Moves up to @max Gs of one group to p->batch, the ready ones first, and returns how many. It is
 * inline so that each caller pays only for its own @want: with many Gs, every other yield comes
 * here.
 */
static __always_inline unsigned int draw(struct kgmp_p *p, enum want want, unsigned int max)
{
	struct kgmp_global *global = &p->sched->global;
	struct kgmp_group *group;
	int ready = 0, busy = 0;

	if (!kgmp_global_length(p->sched))
		return 0;
	scoped_guard(raw_spinlock_irqsave, &global->lock) {
		group = neediest_group(p, want);
		if (!group)
			return 0;
		/* Keep a place for a busy G, or a flood of ready Gs would shut them out. */
		if (want & BUSY && group->busy.length && max > 1)
			busy = 1;
		if (want & READY)
			ready = take_part(p, &group->runnable, p->batch, max - busy);
		if (want & BUSY && group->busy.length)
			busy = take_part(p, &group->busy, p->batch + ready, max - ready);
		count_gs(global, -ready, -busy);
		relist(global, group);
	}
	kgmp_note_batch(global_pull, p, ready + busy, ready + busy);
	return ready + busy;
}

/* Queues what was drawn. Returns the first G instead, if it would be the next to run. */
static struct kgmp_g *unpack(struct kgmp_p *p, unsigned int count)
{
	struct kgmp_g *first = NULL;

	if (count && !p->batch[0]->priority && !kgmp_g_is_busy(p->batch[0]))
		first = p->batch[0];
	/* The ring is empty, so it cannot overflow, which would reuse p->batch. */
	for (unsigned int i = !!first; i < count; i++)
		kgmp_runq_put(p, p->batch[i]);
	if (count > 1)
		kgmp_wake_spinner(p->sched);
	return first;
}

static bool holds_ready(const struct kgmp_global *global)
{
	return READ_ONCE(global->length) != READ_ONCE(global->nr_busy);
}

/* Whether kgmp_global_take_ready() would find a G. */
bool kgmp_global_has_ready(struct kgmp_p *p)
{
	if (!holds_ready(&p->sched->global))
		return false;
	guard(raw_spinlock_irqsave)(&p->sched->global.lock);
	return neediest_group(p, READY | NO_RICHER);
}

/*
 * Takes one ready G for a P that has work of its own. It draws only from the favoured group:
 * otherwise a group that yields often would give its whole share away.
 */
struct kgmp_g *kgmp_global_take_one(struct kgmp_p *p)
{
	if (unlikely(READ_ONCE(p->sched->global.nr_busy)) && !kgmp_p_has_busy(p))
		kgmp_global_take_busy(p);
	return draw(p, READY | FAVOURED, 1) ? p->batch[0] : NULL;
}

/* Moves one busy G of the favoured group to the P's queues. */
void kgmp_global_take_busy(struct kgmp_p *p)
{
	if (READ_ONCE(p->sched->global.nr_busy) && draw(p, BUSY | FAVOURED, 1))
		kgmp_runq_put(p, p->batch[0]);
}

/* For a P that has only busy Gs. Returns a G to run, or NULL, and may have queued others. */
struct kgmp_g *kgmp_global_take_ready(struct kgmp_p *p)
{
	if (!holds_ready(&p->sched->global))
		return NULL;
	return unpack(p, draw(p, READY | NO_RICHER, ARRAY_SIZE(p->batch)));
}

/* As kgmp_global_take_ready(), for a P that has no Gs at all. It takes busy Gs too. */
struct kgmp_g *kgmp_global_take_batch(struct kgmp_p *p)
{
	return unpack(p, draw(p, READY | BUSY, ARRAY_SIZE(p->batch)));
}

/* Takes @g out if it is near the front of its group's busy Gs. */
bool kgmp_global_remove_busy(struct kgmp_g *g)
{
	struct kgmp_global *global = &g->group->sched->global;

	guard(raw_spinlock_irqsave)(&global->lock);
	if (!kgmp_queue_remove(&g->group->busy, g, MAX_SEARCH))
		return false;
	count_gs(global, 0, -1);
	relist(global, g->group);
	return true;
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

static struct kgmp_g *start_turn(struct kgmp_p *p)
{
	unsigned int count = draw(p, READY | BUSY, ARRAY_SIZE(p->batch));

	if (count) {
		p->favoured = p->batch[0]->group;
		guard(raw_spinlock_irqsave)(&p->sched->global.lock);
		p->favoured_ns = virtual_time(p->favoured);
	}
	return unpack(p, count);
}

/* Chooses the favoured group of @p for the next slice. Returns the G to run, if there is one. */
struct kgmp_g *kgmp_global_share(struct kgmp_p *p)
{
	struct kgmp_queue gs = {};
	struct kgmp_g *next = NULL;
	bool surplus;

	kgmp_runq_drain(p, &gs);
	surplus = gs.length > 1;
	p->favoured = NULL;
	if (gs.length && !groups_compete(p, gs)) {
		kgmp_runq_put_all(p, &gs);
	} else {
		kgmp_global_put(p->sched, &gs);
		kgmp_backlog_give_up(p);
		next = start_turn(p);
	}
	if (surplus || kgmp_global_length(p->sched))
		kgmp_wake_spinner(p->sched);
	return next;
}
