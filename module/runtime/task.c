// SPDX-License-Identifier: GPL-2.0-only
/*
 * Making, reusing and freeing tasks. Only a pooled task is freed, and it is first removed from the
 * group's ids. So tasks need no reference count: whoever finds one by its id holds ids.lock.
 */
#include <kgmp/trap_sync.h>
#include <linux/slab.h>

#include "runtime/permit.h"
#include "runtime/task.h"

/* Tasks that leave the pool under one lock, to be freed. */
#define RETIRE_BATCH 64

static struct kmem_cache *task_cache;

static bool count_task(struct kgmp_runtime *rt)
{
	return atomic_add_unless(&rt->nr_tasks, 1, rt->limits.tasks);
}

/*
 * The stack comes first. Otherwise the charge could use up the room that a refill has just found
 * for the stack, give it back when the stack fails, and so on for ever.
 */
static int create_stack_and_charge(struct kgmp_runtime *rt, struct kgmp_task *task, u32 fn)
{
	int err = kgmp_stack_create(task, kgmp_stacks_first_size(&rt->stacks, fn));

	if (err)
		return err;
	err = kgmp_budget_obtain(&rt->group.budget, KGMP_MEMORY_TASKS, sizeof(*task));
	if (err)
		kgmp_stack_destroy(task);
	return err;
}

/*
 * Makes a task, for when the pool is empty. Its first segment suits @fn, or any function if @fn is
 * 0. -EAGAIN at the cap on tasks, unless it is @exempt; -ENOBUFS if kgmp_rooms_refill() is needed.
 */
struct kgmp_task *kgmp_task_create(struct kgmp_runtime *rt, u32 fn, bool exempt)
{
	struct kgmp_task *task;
	int err = -ENOMEM;

	if (!exempt && !count_task(rt))
		return ERR_PTR(-EAGAIN);
	task = kmem_cache_zalloc(task_cache, KGMP_GFP);
	if (!task)
		goto uncount;
	err = kgmp_group_add(&rt->group, &task->g);
	if (err)
		goto free;
	err = create_stack_and_charge(rt, task, fn);
	if (!err)
		return task;

	kgmp_ids_remove(&rt->group.ids, &task->g);
free:
	kmem_cache_free(task_cache, task);
uncount:
	if (!exempt)
		atomic_dec(&rt->nr_tasks);
	return ERR_PTR(err);
}

void kgmp_task_free(struct kgmp_task *task)
{
	kgmp_scope_forget(task);
	kgmp_budget_uncharge(&task->g.group->budget, KGMP_MEMORY_TASKS, sizeof(*task));
	kmem_cache_free(task_cache, task);
}

static void destroy_pooled(struct kgmp_task *task)
{
	kgmp_ids_remove(&task->g.group->ids, &task->g);
	kgmp_stack_destroy(task);
	kgmp_task_free(task);
	cond_resched();
}

/* Returns how many of @count it has freed. */
static unsigned int shrink_pool(struct kgmp_runtime *rt, unsigned int count)
{
	unsigned int freed = 0, drawn;

	do {
		struct kgmp_task *task, *next;
		LLIST_HEAD(gs);

		drawn = kgmp_gpool_retire(&rt->group, &gs, min(count - freed, RETIRE_BATCH),
					  &rt->nr_tasks);
		llist_for_each_entry_safe(task, next, gs.first, g.link)
			destroy_pooled(task);
		freed += drawn;
	} while (drawn);
	return freed;
}

/*
 * Frees the pooled tasks that have not been needed since the last call, or with @all those that no
 * P keeps. Returns whether to look again later. May sleep.
 */
bool kgmp_tasks_shrink(struct kgmp_runtime *rt, bool all)
{
	unsigned int freed = shrink_pool(rt, kgmp_gpool_surplus(&rt->group, all));
	struct kgmp_task *task;

	for (; (task = kgmp_call_retire_task(rt)); freed++)
		destroy_pooled(task);
	if (freed)
		kgmp_ids_shrink(&rt->group.ids);
	return kgmp_gpool_is_swollen(&rt->group);
}

/* The bytes of kernel memory that the pooled tasks take. */
u64 kgmp_tasks_spare_bytes(struct kgmp_runtime *rt)
{
	return ((u64)kgmp_gpool_length(&rt->group) + kgmp_peek(rt->calls.pool.length)) *
	       sizeof(struct kgmp_task);
}

static __always_inline void hand_back(struct kgmp_p *p, struct kgmp_task *task)
{
	if (likely(task->origin == KGMP_ORIGIN_SPAWN))
		kgmp_gpool_put(p, &task->g);
	else if (task->origin == KGMP_ORIGIN_JOB)
		kgmp_job_finish(task);
	else
		kgmp_call_finish(task);
}

/* Out of line, so that recycle() has no registers to save. */
static noinline void trim_and_hand_back(struct kgmp_p *p, struct kgmp_task *task)
{
	kgmp_stack_reset(task, p);
	hand_back(p, task);
}

static void recycle(struct kgmp_p *p, struct kgmp_g *g)
{
	struct kgmp_task *task = kgmp_task_of(g);

	if (unlikely(task->segments))
		trim_and_hand_back(p, task);
	else
		hand_back(p, task);
}

static u32 function_of(const struct kgmp_g *g)
{
	return container_of_const(g, struct kgmp_task, g)->step.fn;
}

const struct kgmp_group_ops kgmp_task_ops = {
	.recycle = recycle,
	.cancelling = kgmp_permit_bar,
	.function = function_of,
	.sample = kgmp_task_sample,
};

static s64 parent_of(const struct kgmp_task *task)
{
	/* For a call, the same word is a kernel pointer. Its task is never reused for a spawn. */
	return kgmp_peek(task->origin) == KGMP_ORIGIN_SPAWN ? kgmp_peek(task->parent) : 0;
}

/* Under ids.lock. The holder of the lock word at @address, as in struct kgmp_task_info. */
s64 kgmp_lock_holder(struct kgmp_runtime *rt, u64 address)
{
	const u32 *word = kgmp_arena_word(&rt->arena, address, sizeof(*word));
	u32 state = word ? READ_ONCE(*word) : 0;
	struct kgmp_g *g;
	s64 id;

	if (!(state & KGMP_LOCK_HELD))
		return 0;
	g = kgmp_ids_find_alive(&rt->group.ids, state);
	id = g ? READ_ONCE(g->id) : 0;
	return id && !((id ^ state) & KGMP_LOCK_HOLDER) ? id : -1;
}

/* A parked task still has the arguments of its trap. */
static void describe_awaited(const struct kgmp_task *task, struct kgmp_task_info *info)
{
	if (info->state != KGMP_TASK_WAITING || kgmp_peek(task->trap) != KGMP_TRAP_WAIT)
		return;
	if (kgmp_peek(task->step.args[4]) & KGMP_WAIT_FOR_LOCK) {
		info->awaited = kgmp_peek(task->step.args[5]);
		info->holder = kgmp_lock_holder(kgmp_task_runtime(task), info->awaited);
	} else if (info->reason == KGMP_WAIT_SCOPE) {
		info->awaited = kgmp_peek(task->step.args[0]);
	}
}

/*
 * For the caller's own task, or under ids.lock. The task may be running, in which case the fields
 * can be from different steps.
 */
void kgmp_task_describe(const struct kgmp_task *task, struct kgmp_task_info *info)
{
	kgmp_g_describe(&task->g, info);
	info->parent = parent_of(task);
	info->sp = kgmp_peek(task->step.sp);
	info->limit = kgmp_peek(task->step.limit);
	info->stack_top = kgmp_task_stack_top(task);
	info->pc = kgmp_peek(task->step.pc);
	info->fn = kgmp_peek(task->step.fn);
	info->spawn_pc = kgmp_peek(task->spawn_pc);
	info->priority = kgmp_peek(task->g.priority);
	describe_awaited(task, info);
	kgmp_scope_describe(task, info);
}

int kgmp_task_cache_init(void)
{
	/* A tick on another CPU may set step.preempt in a task that has just been freed. */
	task_cache = KMEM_CACHE(kgmp_task, SLAB_ACCOUNT | SLAB_TYPESAFE_BY_RCU);
	return task_cache ? 0 : -ENOMEM;
}

void kgmp_task_cache_exit(void)
{
	kmem_cache_destroy(task_cache);
}
