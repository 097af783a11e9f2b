/* SPDX-License-Identifier: GPL-2.0-only */
/* The traps that concern a task itself, and its children. */
#ifndef _KGMP_TRAP_TASK_H
#define _KGMP_TRAP_TASK_H

#include "runtime/task.h"

s64 kgmp_trap_spawn_cold(struct kgmp_task *task);
s64 kgmp_trap_scope_spawn(struct kgmp_task *task);
s64 kgmp_trap_scope_cancel(struct kgmp_task *task);
s64 kgmp_trap_stack(struct kgmp_task *task);
s64 kgmp_trap_sleep(struct kgmp_task *task);
s64 kgmp_trap_sleep_until(struct kgmp_task *task);
s64 kgmp_trap_clock(struct kgmp_task *task);
s64 kgmp_trap_maxprocs(struct kgmp_task *task);
s64 kgmp_trap_priority(struct kgmp_task *task);
s64 kgmp_trap_panic(struct kgmp_task *task);
s64 kgmp_trap_exit(struct kgmp_task *task);
s64 kgmp_trap_cancel(struct kgmp_task *task);
s64 kgmp_trap_deadline(struct kgmp_task *task);
s64 kgmp_trap_shield(struct kgmp_task *task);
s64 kgmp_trap_interrupted(struct kgmp_task *task);

/* The end of every spawn: begins and launches @child, which is dead or new. */
static __always_inline s64 kgmp_spawn_as(struct kgmp_task *task, struct kgmp_p *p,
					 struct kgmp_task *child, bool in_scope)
{
	s64 id = kgmp_task_begin(p, child, KGMP_ORIGIN_SPAWN, task->step.args[0],
				 &task->step.args[1]);

	if (unlikely(id < 0)) {
		kgmp_gpool_put(p, &child->g);
		return id;
	}
	child->parent = task->g.id;
	child->spawn_pc = task->step.pc;
	if (in_scope)
		kgmp_scope_add(task, task->step.args[5], child);
	kgmp_g_launch(p, &task->g, &child->g);
	return id;
}

/* The fast path of a spawn, for when the P's own pool has a task. */
static __always_inline s64 kgmp_trap_spawn(struct kgmp_task *task)
{
	struct kgmp_p *p = kgmp_step_p(&task->g);
	struct kgmp_g *g = kgmp_gpool_get_local(task->g.group, p);

	if (unlikely(!g))
		return kgmp_trap_spawn_cold(task);
	return kgmp_spawn_as(task, p, kgmp_task_of(g), false);
}

#endif
