// SPDX-License-Identifier: GPL-2.0-only
/* Making, listing and ending groups. */
#include <kunit/visibility.h>
#include <linux/delay.h>
#include <linux/slab.h>

#include "sched/sched.h"

/* A drain polls, so that an exit need not ask whether it is the last. */
#define FIRST_POLL_US 50
#define LONGEST_POLL_US (20 * USEC_PER_MSEC)

DEFINE_XARRAY_ALLOC1(kgmp_groups);

/* @group is zeroed. */
int kgmp_group_init(struct kgmp_group *group, const struct kgmp_group_ops *ops, const char *name)
{
	group->local = alloc_percpu_gfp(struct kgmp_group_local, GFP_KERNEL_ACCOUNT);
	if (!group->local)
		return -ENOMEM;
	group->ops = ops;
	group->sched = &kgmp_shared;
	group->max_blocking = KGMP_DEFAULT_MAX_BLOCKING;
	strscpy(group->name, name);
	spin_lock_init(&group->pool_lock);
	spin_lock_init(&group->ids.lock);
	group->ids.gs.budget = &group->budget;
	group->ids.gs.kind = KGMP_MEMORY_TASKS;
	return 0;
}

/* Gives the group its id and shows it to observers, once all that they read is set. */
int kgmp_group_publish(struct kgmp_group *group)
{
	static u32 next_id;
	int err = xa_alloc_cyclic(&kgmp_groups, &group->id, group, xa_limit_31b, &next_id,
				  GFP_KERNEL);

	if (err < 0) {
		group->id = 0;
		return err;
	}
	atomic_inc(&group->sched->nr_groups);
	trace_kgmp_attach(group);
	return 0;
}

/* Hides the group from observers. Its Gs may be freed after this. */
void kgmp_group_withdraw(struct kgmp_group *group)
{
	if (xa_erase(&kgmp_groups, group->id))
		atomic_dec(&group->sched->nr_groups);
}

/* The group has drained, or never had a G, and is not published. */
void kgmp_group_fini(struct kgmp_group *group)
{
	kgmp_slots_fini(&group->ids.gs);
	free_percpu(group->local);
}

/* Resets @g and gives it an id in @group. */
int kgmp_group_add(struct kgmp_group *group, struct kgmp_g *g)
{
	*g = (struct kgmp_g){ .group = group };
	timerqueue_init(&g->timer);
	return kgmp_ids_add(&group->ids, g);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_group_add);

/* @proc is a P's id, or KGMP_ALL_PROCS. The counts change while they are added up. */
void kgmp_group_read_counts(struct kgmp_group *group, int proc, struct kgmp_group_counts *counts)
{
	int id;

	*counts = (struct kgmp_group_counts){};
	if (proc == KGMP_ALL_PROCS) {
		counts->spawned = atomic64_read(&group->spawned_outside);
		counts->exited = atomic64_read(&group->exited_outside);
	}
	for_each_possible_cpu(id) {
		const struct kgmp_group_counts *part = &per_cpu_ptr(group->local, id)->counts;

		if (proc != KGMP_ALL_PROCS && proc != id)
			continue;
		counts->spawned += kgmp_peek(part->spawned);
		counts->exited += kgmp_peek(part->exited);
		counts->runs += kgmp_peek(part->runs);
		counts->stolen += kgmp_peek(part->stolen);
		counts->preempted += kgmp_peek(part->preempted);
		counts->cpu_ns += kgmp_peek(part->cpu_ns);
	}
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_group_read_counts);

/* From now on no G starts or parks. This begins a drain, and unlike the rest a step may call it. */
void kgmp_group_stop(struct kgmp_group *group)
{
	/* Pairs with the barrier in kgmp_g_count_outside(). */
	xchg(&group->stopping, true);
}

static void interrupt_all(struct kgmp_ids *ids)
{
	for (u32 index = 1; index <= kgmp_ids_last(ids); index++) {
		struct kgmp_g *g;

		cond_resched();
		guard(spinlock)(&ids->lock);
		g = kgmp_ids_find(ids, index);
		if (g)
			kgmp_interrupt(g, READ_ONCE(g->id), -ESHUTDOWN);
	}
}

/*
 * The counters change while they are read, so the order matters: first the released Gs, then the
 * spawned ones. Whoever sees a G as released also sees its spawn, and the spawns that it made. So
 * the two sums are equal only if each G that was counted has gone, with all its descendants. And
 * since the group has stopped, no new G can come from outside.
 */
static bool is_drained(struct kgmp_group *group)
{
	u64 released = atomic64_read(&group->released_outside);
	struct kgmp_group_counts counts;
	int id;

	for_each_possible_cpu(id)
		released += READ_ONCE(per_cpu_ptr(group->local, id)->released);
	/* Pairs with the releases in kgmp_g_end(). */
	smp_mb();
	kgmp_group_read_counts(group, KGMP_ALL_PROCS, &counts);
	return counts.spawned == released;
}

/**
 * kgmp_group_drain() - end all of a group's Gs
 * @group: The group. No G can be started in it afterwards.
 *
 * Every wait and blocking call ends with -ESHUTDOWN, and each G is stepped until
 * it exits. On return no step or release function of the group is running, so
 * the module that holds them can go.
 *
 * Context: Process context, and not a step. Sleeps.
 */
void kgmp_group_drain(struct kgmp_group *group)
{
	kgmp_group_stop(group);
	interrupt_all(&group->ids);
	kgmp_release_held(group);
	for (long us = FIRST_POLL_US; !is_drained(group); us = min(2 * us, LONGEST_POLL_US)) {
		if (group->sched->ops->help_drain)
			group->sched->ops->help_drain(group->sched);
		usleep_range_state(us, 2 * us, TASK_IDLE | TASK_FREEZABLE);
	}
}
EXPORT_SYMBOL_GPL(kgmp_group_drain);

static void return_to_module(struct kgmp_p *p, struct kgmp_g *g)
{
	struct kgmp_group *group = g->group;

	kgmp_ids_remove(&group->ids, g);
	if (group->release)
		group->release(g);
}

static const struct kgmp_group_ops module_ops = { .recycle = return_to_module };

/**
 * kgmp_group_create() - make a group
 * @name: Shown in debugfs. Cut to 15 bytes.
 * @release: Called on a worker thread with each G that has exited, which it may
 *	free or start again. It should not block. May be NULL.
 *
 * Context: Process context. May sleep.
 * Return: The group, or ERR_PTR(-ENOMEM).
 */
struct kgmp_group *kgmp_group_create(const char *name, kgmp_release_fn release)
{
	struct kgmp_group *group = kzalloc(sizeof(*group), GFP_KERNEL);
	int err;

	if (!group)
		return ERR_PTR(-ENOMEM);
	err = kgmp_group_init(group, &module_ops, name);
	if (err)
		goto free;
	group->release = release;
	err = kgmp_group_publish(group);
	if (err)
		goto fini;
	return group;

fini:
	kgmp_group_fini(group);
free:
	kfree(group);
	return ERR_PTR(err);
}
EXPORT_SYMBOL_GPL(kgmp_group_create);

/**
 * kgmp_group_destroy() - drain a group and free it
 * @group: The group.
 *
 * Context: As kgmp_group_drain().
 */
void kgmp_group_destroy(struct kgmp_group *group)
{
	kgmp_group_drain(group);
	kgmp_group_withdraw(group);
	kgmp_group_fini(group);
	kfree(group);
}
EXPORT_SYMBOL_GPL(kgmp_group_destroy);
