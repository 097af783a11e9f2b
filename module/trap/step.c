// SPDX-License-Identifier: GPL-2.0-only
/*
 * A task's step function. It runs the program and serves its traps for as long as
 * the task can go on, so a trap that need not wait never meets the scheduler.
 *
 * The program's context is part of the task, so a step copies nothing in or out. The program can
 * write all of the context. So it holds no kernel pointer, and the one thing that it decides, which
 * shard to call, is checked.
 */
#include <linux/nospec.h>

#include "runtime/trace.h"
#include "trap/sync.h"
#include "trap/table.h"
#include "trap/task.h"

/* The commonest traps are called by name, which spares them a retpoline. */
static __always_inline s64 dispatch(struct kgmp_task *task, u32 trap)
{
	kgmp_trap_fn handler = NULL;

	if (trap == KGMP_TRAP_SEND)
		return kgmp_trap_send(task);
	if (trap == KGMP_TRAP_RECV)
		return kgmp_trap_recv(task);
	if (trap == KGMP_TRAP_SPAWN)
		return kgmp_trap_spawn(task);
	if (likely(trap < KGMP_TRAP_LIMIT))
		handler = kgmp_traps[array_index_nospec(trap, KGMP_TRAP_LIMIT)];
	return likely(handler) ? handler(task) : -ENOSYS;
}

static __always_inline void serve(struct kgmp_task *task, u32 trap)
{
	task->trap = trap;
	trace_kgmp_trap(task, trap);
	task->step.result = dispatch(task, trap);
	trace_kgmp_trap_return(task);
}

static enum kgmp_next park(struct kgmp_task *task, struct kgmp_runtime *rt)
{
	if (unlikely(task->segments))
		kgmp_stack_park(task);
	kgmp_deadlock_watch(&rt->deadlock);
	return KGMP_PARK;
}

static enum kgmp_next finish(struct kgmp_task *task, s64 value, int status)
{
	if (unlikely(task->ties))
		kgmp_scope_exit(task, value);
	task->step.result = value;
	task->step.value = status;
	kgmp_deadlock_watch(&kgmp_task_runtime(task)->deadlock);
	return KGMP_EXIT;
}

static __always_inline enum kgmp_next run_task(struct kgmp_m *m, struct kgmp_task *task,
					       struct kgmp_runtime *rt)
{
	kgmp_trap_fn resume = task->resume;

	if (resume) {
		task->resume = NULL;
		if (resume == kgmp_trap_finish_transfer)
			task->step.result = kgmp_finish_transfer(task);
		else
			task->step.result = resume(task);
		trace_kgmp_trap_return(task);
	}
	for (;;) {
		u32 trap;

		if (task->resume)
			return park(task, rt);
		if (unlikely(READ_ONCE(rt->group.stopping)))
			return finish(task, 0, kgmp_runtime_error(rt));
		if (unlikely(kgmp_step_must_end(m)))
			return KGMP_AGAIN;

		trap = kgmp_program_run(&rt->program, &task->step);

		if (unlikely(kgmp_step_ran_away(m)))
			kgmp_runtime_end(rt, KGMP_ENDING_PANIC, KGMP_CAUSE_RUNAWAY, task, "");
		else if (trap == KGMP_TRAP_RETURN)
			return finish(task, task->step.args[0],
				      kgmp_g_cancelled(&task->g) ? -ECANCELED : 0);
		else if (trap == KGMP_TRAP_YIELD)
			return KGMP_YIELD;
		else if (trap != KGMP_TRAP_SAFEPOINT)
			serve(task, trap);
	}
}

/* set_active_memcg() without its tests: an M is not in an interrupt, and has none to restore. */
static void charge_to(struct mem_cgroup *memcg)
{
#ifdef CONFIG_MEMCG
	current->active_memcg = memcg;
#endif
}

enum kgmp_next kgmp_task_step(struct kgmp_g *g)
{
	struct kgmp_task *task = kgmp_task_of(g);
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	struct kgmp_m *m = kgmp_step_m(g);
	enum kgmp_next next;

	charge_to(rt->memcg);
	WRITE_ONCE(task->step.preempt, 0);
	kgmp_step_set_alarm(m, &task->step.preempt);
	kgmp_grace_enter(m, &rt->group);
	next = run_task(m, task, rt);
	kgmp_grace_exit(m);
	kgmp_step_set_alarm(m, NULL);
	charge_to(NULL);
	return next;
}
