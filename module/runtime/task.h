/* SPDX-License-Identifier: GPL-2.0-only */
/* A task: a G whose steps are those of its runtime's BPF program. */
#ifndef _KGMP_RUNTIME_TASK_H
#define _KGMP_RUNTIME_TASK_H

#include "runtime/runtime.h"
#include "sched/step.h"

struct kgmp_call;
struct kgmp_segment;
struct kgmp_task;
struct kgmp_ties;

/*
 * Serves a trap with the arguments in task->step.args, and returns its result; a
 * second one goes in task->step.value. It runs on an M, with the owner's memory
 * cgroup active. An allocation can sleep for seconds if the owner is past its
 * memory.high, so a trap makes it inside kgmp_may_sleep().
 */
typedef s64 (*kgmp_trap_fn)(struct kgmp_task *task);

#define KGMP_TASK_WAIT_WORDS 7

/* A million tasks are meant to fit in 350 MB, so each new field costs. */
struct kgmp_task {
	struct kgmp_g g;
	kgmp_trap_fn resume;

	/* The program can write all of this, but only during this task's own steps. */
	struct kgmp_step step;

	u64 wait[KGMP_TASK_WAIT_WORDS]; /* see kgmp_task_wait() */

	struct kgmp_segment *segments; /* those after the first, newest first */
	struct kgmp_ties *ties; /* NULL until it uses a scope: see scope.c */
	union {
		s64 parent; /* KGMP_ORIGIN_SPAWN */
		u64 tag; /* KGMP_ORIGIN_JOB */
		struct kgmp_call *call; /* KGMP_ORIGIN_CALL */
	};
	u32 first_segment; /* an offset into the arena */
	u32 spawn_pc;
	u16 first_size; /* of the first segment */
	u8 origin;
	u8 trap; /* the last one that it made */
	u8 request_state; /* see hostcall.c */
	bool barred; /* see permit.c */
	u8 heat; /* this and @trimmed_at: see stack.c */
	u8 trimmed_at;
};

enum kgmp_origin {
	KGMP_ORIGIN_SPAWN,
	KGMP_ORIGIN_JOB,
	KGMP_ORIGIN_CALL,
};

static inline struct kgmp_task *kgmp_task_of(struct kgmp_g *g)
{
	return container_of(g, struct kgmp_task, g);
}

static inline struct kgmp_runtime *kgmp_task_runtime(const struct kgmp_task *task)
{
	return container_of(task->g.group, struct kgmp_runtime, group);
}

static inline u64 kgmp_task_stack_top(const struct kgmp_task *task)
{
	return kgmp_task_runtime(task)->arena.start + task->first_segment + task->first_size;
}

/* Room for a trap's own state, such as its place in a queue, until the trap returns. */
#define kgmp_task_wait(task, type)                                 \
	({                                                         \
		BUILD_BUG_ON(sizeof(type) > sizeof((task)->wait)); \
		(type *)(task)->wait;                              \
	})

/*
 * How a trap parks, once it has opened a wait: return kgmp_task_park(task, resume).
 * @resume then stands in for the trap, with the same task->step.args, and may park
 * again. It is always called, at shutdown too, and must not park after -ESHUTDOWN.
 */
static inline s64 kgmp_task_park(struct kgmp_task *task, kgmp_trap_fn resume)
{
	task->resume = resume;
	return 0;
}

/* Evaluates @call, during which the tick may take the P. Ask kgmp_step_p() again afterwards. */
#define kgmp_may_sleep(task, call)           \
	({                                   \
		typeof(call) __result;       \
		kgmp_call_begin(&(task)->g); \
		__result = (call);           \
		kgmp_call_end(&(task)->g);   \
		__result;                    \
	})

/* The vectors of kgmp_task_bvecs() are the M's: a trap has them until it returns or parks. */
#define KGMP_TASK_BVECS 240
static_assert(KGMP_TASK_BVECS * sizeof(struct bio_vec) <= KGMP_M_SCRATCH_SIZE);

static inline struct bio_vec *kgmp_task_bvecs(struct kgmp_task *task)
{
	return kgmp_step_scratch(&task->g);
}

struct kgmp_task *kgmp_task_create(struct kgmp_runtime *rt, u32 fn, bool exempt);
void kgmp_task_free(struct kgmp_task *task);
bool kgmp_tasks_shrink(struct kgmp_runtime *rt, bool all);
u64 kgmp_tasks_spare_bytes(struct kgmp_runtime *rt);
s64 kgmp_lock_holder(struct kgmp_runtime *rt, u64 address);
void kgmp_task_sample(int proc, struct kgmp_g *g, u64 ns);
void kgmp_task_describe(const struct kgmp_task *task, struct kgmp_task_info *info);

/* As kgmp_g_begin(), for a new or pooled task. */
static __always_inline s64 kgmp_task_begin(struct kgmp_p *p, struct kgmp_task *task,
					   enum kgmp_origin origin, u32 fn, const u64 *args)
{
	u32 first_size = task->first_size;
	u64 top = kgmp_task_stack_top(task);
	struct kgmp_step *step = &task->step;

	task->origin = origin;
	task->spawn_pc = 0;
	WRITE_ONCE(task->barred, false);
	step->zero = 0;
	step->self = task->g.id;
	step->stack_top = top;
	step->pc = 0;
	step->fn = fn;
	step->sp = top;
	step->limit = top - first_size;
	memcpy(step->args, args, KGMP_TASK_ARGS * sizeof(*args));
	return kgmp_g_begin(p, &task->g, kgmp_task_runtime(task)->step);
}

extern const struct kgmp_group_ops kgmp_task_ops;

/* NULL for another module's group. */
static inline struct kgmp_runtime *kgmp_group_runtime(struct kgmp_group *group)
{
	if (group->ops != &kgmp_task_ops)
		return NULL;
	return container_of(group, struct kgmp_runtime, group);
}

int kgmp_task_cache_init(void);
void kgmp_task_cache_exit(void);

#endif
