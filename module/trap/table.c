// SPDX-License-Identifier: GPL-2.0-only
/* The traps that concern a task itself, and the table of traps. */
#include "sched/gpool.h"
#include "trap/io.h"
#include "trap/sync.h"
#include "trap/table.h"

static s64 panic_for(struct kgmp_task *task, enum kgmp_cause cause)
{
	kgmp_runtime_end(kgmp_task_runtime(task), KGMP_ENDING_PANIC, cause, task, "");
	return 0;
}

static s64 stack_failed(struct kgmp_task *task)
{
	return panic_for(task, KGMP_CAUSE_STACK_MEMORY);
}

static s64 trap_stack(struct kgmp_task *task)
{
	s64 size;
	int err;

	kgmp_stack_trim(task, task->g.m->p, task->step.sp);
	size = kgmp_stack_next_size(task, task->step.args[0]);
	if (size < 0)
		return panic_for(task, KGMP_CAUSE_STACK_OVERFLOW);
	err = kgmp_stack_push(task, size);
	if (err == -ENOBUFS)
		return kgmp_await_stacks(task, size, trap_stack, stack_failed);
	if (err)
		return stack_failed(task);
	kgmp_note(stack_grow, task->g.m->p, &task->g, size);
	task->step.value = kgmp_task_runtime(task)->arena.start + task->segments->offset;
	return task->step.value + size;
}

static s64 spawn_failed(struct kgmp_task *task)
{
	return -ENOMEM;
}

s64 kgmp_trap_spawn(struct kgmp_task *task)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	struct kgmp_p *p = task->g.m->p;
	struct kgmp_g *g = kgmp_gpool_get(&rt->group, p);
	struct kgmp_task *child = kgmp_task_of(g);
	s64 id;

	if (unlikely(!g)) {
		child = kgmp_task_create(rt, false);
		if (child == ERR_PTR(-ENOBUFS))
			return kgmp_await_stacks(task, rt->stacks.first_size, kgmp_trap_spawn,
						 spawn_failed);
		if (IS_ERR(child))
			return PTR_ERR(child);
	}
	id = kgmp_task_begin(p, child, KGMP_ORIGIN_SPAWN, task->step.args[0], &task->step.args[1]);
	if (unlikely(id < 0)) {
		kgmp_gpool_put(p, &child->g);
		return id;
	}
	child->parent = task->g.id;
	child->spawn_pc = task->step.pc;
	kgmp_g_launch(p, &task->g, &child->g);
	return id;
}

static s64 sleep_ended(struct kgmp_task *task)
{
	return task->g.wait_result == -ETIME ? 0 : task->g.wait_result;
}

static s64 trap_sleep(struct kgmp_task *task)
{
	s64 duration = task->step.args[0];
	int err = kgmp_g_interrupted(&task->g);
	ktime_t until;

	if (err || duration <= 0)
		return err;
	if (check_add_overflow(ktime_get(), duration, &until))
		until = KTIME_MAX;
	kgmp_wait_open(&task->g, KGMP_WAIT_SLEEP, until);
	return kgmp_task_park(task, sleep_ended);
}

static s64 trap_clock(struct kgmp_task *task)
{
	switch (task->step.args[0]) {
	case CLOCK_MONOTONIC:
		return ktime_get();
	case CLOCK_REALTIME:
		return ktime_get_real();
	case CLOCK_BOOTTIME:
		return ktime_get_boottime();
	default:
		return -EINVAL;
	}
}

static s64 trap_maxprocs(struct kgmp_task *task)
{
	return READ_ONCE(kgmp_sched.nr_active);
}

static s64 trap_panic(struct kgmp_task *task)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	char text[KGMP_PANIC_TEXT_SIZE] = "";

	/* A bad address costs the text, not the panic. */
	kgmp_arena_read(&rt->arena, text, task->step.args[1],
			min(task->step.args[2], sizeof(text) - 1ULL));
	kgmp_runtime_end(rt, KGMP_ENDING_PANIC, task->step.args[0], task, text);
	return 0;
}

static s64 trap_exit(struct kgmp_task *task)
{
	kgmp_runtime_end(kgmp_task_runtime(task), KGMP_ENDING_EXIT, task->step.args[0], task, "");
	return 0;
}

static s64 trap_cancel(struct kgmp_task *task)
{
	return kgmp_cancel(task->g.group, task->step.args[0]);
}

static s64 trap_deadline(struct kgmp_task *task)
{
	ktime_t previous = task->g.deadline;

	task->g.deadline = max_t(s64, task->step.args[0], 0);
	return previous;
}

static s64 trap_shield(struct kgmp_task *task)
{
	bool previous = task->g.shielded;

	task->g.shielded = task->step.args[0];
	return previous;
}

static s64 trap_interrupted(struct kgmp_task *task)
{
	return kgmp_g_interrupted(&task->g);
}

const kgmp_trap_fn kgmp_traps[KGMP_TRAP_LIMIT] = {
	[KGMP_TRAP_STACK] = trap_stack,
	[KGMP_TRAP_SLEEP] = trap_sleep,
	[KGMP_TRAP_CLOCK] = trap_clock,
	[KGMP_TRAP_MAXPROCS] = trap_maxprocs,
	[KGMP_TRAP_PANIC] = trap_panic,
	[KGMP_TRAP_EXIT] = trap_exit,
	[KGMP_TRAP_MEMORY] = kgmp_trap_memory,
	[KGMP_TRAP_HOST] = kgmp_trap_host,
	[KGMP_TRAP_CANCEL] = trap_cancel,
	[KGMP_TRAP_DEADLINE] = trap_deadline,
	[KGMP_TRAP_SHIELD] = trap_shield,
	[KGMP_TRAP_INTERRUPTED] = trap_interrupted,
	[KGMP_TRAP_CHAN_MAKE] = kgmp_trap_chan_make,
	[KGMP_TRAP_CHAN_CLOSE] = kgmp_trap_chan_close,
	[KGMP_TRAP_CHAN_FREE] = kgmp_trap_chan_free,
	[KGMP_TRAP_SELECT] = kgmp_trap_select,
	[KGMP_TRAP_WAIT] = kgmp_trap_wait,
	[KGMP_TRAP_WAKE_ONE] = kgmp_trap_wake_one,
	[KGMP_TRAP_WAKE_ALL] = kgmp_trap_wake_all,

	[KGMP_TRAP_READ] = kgmp_trap_read,
	[KGMP_TRAP_WRITE] = kgmp_trap_write,
	[KGMP_TRAP_READV] = kgmp_trap_readv,
	[KGMP_TRAP_WRITEV] = kgmp_trap_writev,
	[KGMP_TRAP_PREAD] = kgmp_trap_pread,
	[KGMP_TRAP_PWRITE] = kgmp_trap_pwrite,
	[KGMP_TRAP_RECVFROM] = kgmp_trap_recvfrom,
	[KGMP_TRAP_SENDTO] = kgmp_trap_sendto,
	[KGMP_TRAP_ACCEPT] = kgmp_trap_accept,
	[KGMP_TRAP_SHUTDOWN] = kgmp_trap_shutdown,
	[KGMP_TRAP_POLL] = kgmp_trap_poll,
	[KGMP_TRAP_CLOSE] = kgmp_trap_close,
	[KGMP_TRAP_DUP] = kgmp_trap_dup,
	[KGMP_TRAP_DUP2] = kgmp_trap_dup2,
	[KGMP_TRAP_LSEEK] = kgmp_trap_lseek,
	[KGMP_TRAP_FSYNC] = kgmp_trap_fsync,
	[KGMP_TRAP_SENDFILE] = kgmp_trap_sendfile,
};
