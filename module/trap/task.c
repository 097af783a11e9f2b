// SPDX-License-Identifier: GPL-2.0-only
/* The traps that concern a task itself, and its children. */
#include <kgmp/trap_sync.h>

#include "runtime/permit.h"
#include "trap/task.h"

static s64 panic_for(struct kgmp_task *task, enum kgmp_cause cause)
{
	kgmp_runtime_end(kgmp_task_runtime(task), KGMP_ENDING_PANIC, cause, task, "");
	return 0;
}

static s64 refill_for_segment(struct kgmp_runtime *rt, const u64 *args)
{
	return kgmp_rooms_refill(rt, args[1]);
}

static s64 retry_segment(struct kgmp_task *task, s64 err)
{
	return err ? panic_for(task, KGMP_CAUSE_STACK_MEMORY) : kgmp_trap_stack(task);
}

s64 kgmp_trap_stack(struct kgmp_task *task)
{
	int err = 0;
	s64 size;

	kgmp_stack_trim(task, kgmp_step_p(&task->g), task->step.sp);
	size = kgmp_stack_next_size(task, task->step.args[0]);
	if (size < 0)
		return panic_for(task, KGMP_CAUSE_STACK_OVERFLOW);
	if (!kgmp_stack_push_cached(task, size))
		err = kgmp_may_sleep(task, kgmp_stack_push(task, size));
	if (err == -ENOBUFS) {
		task->step.args[1] = size;
		return kgmp_await_chore(task, refill_for_segment, retry_segment);
	}
	if (err)
		return panic_for(task, KGMP_CAUSE_STACK_MEMORY);
	kgmp_stack_note_growth(task);
	kgmp_note(stack_grow, kgmp_step_p(&task->g), &task->g, size);
	task->step.value = kgmp_task_runtime(task)->arena.start + task->segments->offset;
	return task->step.value + size;
}

static s64 refill_for_spawn(struct kgmp_runtime *rt, const u64 *args)
{
	return kgmp_rooms_refill(rt, rt->stacks.first_size);
}

static s64 retry_spawn(struct kgmp_task *task, s64 err)
{
	if (err)
		return -ENOMEM;
	return task->trap == KGMP_TRAP_SCOPE_SPAWN ? kgmp_trap_scope_spawn(task) :
						     kgmp_trap_spawn_cold(task);
}

/* Inlined into both traps, so that a plain spawn pays nothing for scopes. */
static __always_inline s64 spawn(struct kgmp_task *task, bool in_scope)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	struct kgmp_p *p = kgmp_step_p(&task->g);
	struct kgmp_g *g = kgmp_gpool_get(&rt->group, p);
	struct kgmp_task *child = kgmp_task_of(g);
	s64 id = 0;

	if (unlikely(!g)) {
		child = kgmp_may_sleep(task, kgmp_task_create(rt, task->step.args[0], false));
		p = kgmp_step_p(&task->g);
		if (child == ERR_PTR(-ENOBUFS))
			return kgmp_await_chore(task, refill_for_spawn, retry_spawn);
		if (IS_ERR(child))
			return PTR_ERR(child);
	}
	if (in_scope && unlikely(!task->ties || !child->ties)) {
		id = kgmp_may_sleep(task, kgmp_scope_prepare(task) ?: kgmp_scope_prepare(child));
		p = kgmp_step_p(&task->g);
	}
	if (unlikely(id)) {
		kgmp_gpool_put(p, &child->g);
		return id;
	}
	return kgmp_spawn_as(task, p, child, in_scope);
}

s64 kgmp_trap_spawn_cold(struct kgmp_task *task)
{
	return spawn(task, false);
}

s64 kgmp_trap_scope_spawn(struct kgmp_task *task)
{
	if (!kgmp_scope_is_valid(kgmp_task_runtime(task), task->step.args[5]))
		return -EFAULT;
	return spawn(task, true);
}

s64 kgmp_trap_scope_cancel(struct kgmp_task *task)
{
	u64 address = task->step.args[0], flags = task->step.args[1];
	struct kgmp_runtime *rt = kgmp_task_runtime(task);

	if (flags & ~(u64)KGMP_SCOPE_SPARE_LATE)
		return -EINVAL;
	if (!kgmp_scope_is_valid(rt, address))
		return -EFAULT;
	kgmp_scope_cancel(rt, address, flags);
	return 0;
}

static s64 sleep_ended(struct kgmp_task *task)
{
	return task->g.wait_result == -ETIME ? 0 : task->g.wait_result;
}

static s64 sleep_until(struct kgmp_task *task, ktime_t until)
{
	kgmp_wait_open(&task->g, KGMP_WAIT_SLEEP, until);
	return kgmp_task_park(task, sleep_ended);
}

s64 kgmp_trap_sleep(struct kgmp_task *task)
{
	s64 duration = task->step.args[0];
	int err = kgmp_g_interrupted(&task->g);
	ktime_t until;

	if (err || duration <= 0)
		return err;
	if (check_add_overflow(ktime_get(), duration, &until))
		until = KTIME_MAX;
	return sleep_until(task, until);
}

s64 kgmp_trap_sleep_until(struct kgmp_task *task)
{
	u64 clock = task->step.args[0];
	ktime_t until = task->step.args[1], now = kgmp_clock_read(clock);
	int err = now < 0 ? now : kgmp_g_interrupted(&task->g);

	if (err || until <= now)
		return err;
	if (clock == CLOCK_MONOTONIC)
		return sleep_until(task, until);
	return kgmp_clock_sleep(task, clock, until);
}

s64 kgmp_trap_clock(struct kgmp_task *task)
{
	return kgmp_clock_read(task->step.args[0]);
}

s64 kgmp_trap_maxprocs(struct kgmp_task *task)
{
	return kgmp_group_procs(task->g.group);
}

s64 kgmp_trap_priority(struct kgmp_task *task)
{
	s64 priority = task->step.args[0];

	if (priority < -1 || priority > 1)
		return -EINVAL;
	kgmp_step_set_priority(&task->g, priority);
	return 0;
}

s64 kgmp_trap_panic(struct kgmp_task *task)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	char text[KGMP_PANIC_TEXT_SIZE] = "";

	/* A bad address costs the text, not the panic. */
	kgmp_arena_read(&rt->arena, text, task->step.args[1],
			min(task->step.args[2], sizeof(text) - 1ULL));
	kgmp_runtime_end(rt, KGMP_ENDING_PANIC, task->step.args[0], task, text);
	return 0;
}

s64 kgmp_trap_exit(struct kgmp_task *task)
{
	kgmp_runtime_end(kgmp_task_runtime(task), KGMP_ENDING_EXIT, task->step.args[0], task, "");
	return 0;
}

s64 kgmp_trap_cancel(struct kgmp_task *task)
{
	return kgmp_task_cancel(kgmp_task_runtime(task), task->step.args[0]);
}

s64 kgmp_trap_deadline(struct kgmp_task *task)
{
	ktime_t previous = task->g.deadline;

	WRITE_ONCE(task->g.deadline, max_t(s64, task->step.args[0], 0));
	/* A task that had a deadline has no permit. */
	if (previous == KTIME_MAX && task->g.deadline != KTIME_MAX)
		kgmp_permit_revoke(task);
	return previous;
}

s64 kgmp_trap_shield(struct kgmp_task *task)
{
	bool previous = task->g.shielded;

	task->g.shielded = task->step.args[0];
	return previous;
}

s64 kgmp_trap_interrupted(struct kgmp_task *task)
{
	return kgmp_g_interrupted(&task->g);
}
