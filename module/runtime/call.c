// SPDX-License-Identifier: GPL-2.0-only
/*
 * KGMP_IOC_CALL: a thread of the owner starts a task, and waits for its value.
 *
 * The thread may have to leave for a signal before its task has ended. It cannot cancel the task
 * and wait for that: SIGSTOP also stops the Ms of a private scheduler, so the task would not end,
 * and the process would not stop. So the thread lets go of a resumable call, and later finds it
 * again by its id.
 */
#include "runtime/task.h"
#include "sched/private.h"

struct kgmp_call {
	struct completion done;
	struct task_struct *thread;
	bool ended_here; /* on @thread itself */
	s64 value;
	int status;
};

/* task->call is the waiting thread's struct, one of these, or NULL if nobody wants the value. */
#define LET_GO ((struct kgmp_call *)ERR_PTR(-EINPROGRESS))
#define ENDED_MEANWHILE ((struct kgmp_call *)ERR_PTR(-EALREADY))

/* This many pooled tasks are never freed, since the host needs a call to free memory. */
#define KEPT_FOR_GOOD 8

static void deliver(struct kgmp_calls *calls, struct kgmp_task *task, struct kgmp_call *call)
{
	lockdep_assert_held(&calls->lock);
	if (call) {
		call->value = task->step.result;
		call->status = task->step.value;
		if (call->thread == current)
			call->ended_here = true;
		else
			complete(&call->done);
	}
	task->call = NULL;
	kgmp_queue_push(&calls->pool, &task->g);
	if (calls->pool.length > KEPT_FOR_GOOD)
		kgmp_budget_review_soon(&task->g.group->budget);
}

/* Takes a pooled task that is to be freed, or NULL. See kgmp_gpool_retire() on a stopped group. */
struct kgmp_task *kgmp_call_retire_task(struct kgmp_runtime *rt)
{
	guard(spinlock)(&rt->calls.lock);
	if (rt->calls.pool.length <= KEPT_FOR_GOOD || READ_ONCE(rt->group.stopping))
		return NULL;
	return kgmp_task_of(kgmp_queue_pop(&rt->calls.pool));
}

/* Hands the task's value to its thread, and pools the task. Also for a task that never began. */
void kgmp_call_finish(struct kgmp_task *task)
{
	struct kgmp_calls *calls = &kgmp_task_runtime(task)->calls;

	guard(spinlock)(&calls->lock);
	if (task->call == LET_GO)
		task->call = ENDED_MEANWHILE;
	else
		deliver(calls, task, task->call);
}

static struct kgmp_task *start(struct kgmp_runtime *rt, struct kgmp_ioc_call *in,
			       struct kgmp_call *call)
{
	struct kgmp_task *task;
	struct kgmp_g *g;

	if (!kgmp_is_function(in->fn))
		return ERR_PTR(-EINVAL);
	if (READ_ONCE(rt->group.stopping))
		return ERR_PTR(kgmp_runtime_error(rt));
	scoped_guard(spinlock, &rt->calls.lock)
		g = kgmp_queue_pop(&rt->calls.pool);
	task = g ? kgmp_task_of(g) : kgmp_job_create_task(rt, true);
	if (IS_ERR(task))
		return task;
	task->call = call;
	in->task = kgmp_task_begin(NULL, task, KGMP_ORIGIN_CALL, in->fn, (u64 *)in->args);
	if (in->task < 0) {
		kgmp_call_finish(task);
		return ERR_PTR(kgmp_runtime_error(rt));
	}
	if (!(in->flags & KGMP_CALL_HERE) || !kgmp_group_is_private(&rt->group) ||
	    !kgmp_private_run_here(&task->g))
		kgmp_g_launch_one_outside(&task->g);
	return task;
}

static struct kgmp_task *resume(struct kgmp_runtime *rt, s64 id, struct kgmp_call *call)
{
	struct kgmp_task *task;
	struct kgmp_g *g;

	guard(spinlock)(&rt->group.ids.lock);
	g = kgmp_ids_find(&rt->group.ids, id);
	task = kgmp_task_of(g);
	if (!g || kgmp_peek(task->origin) != KGMP_ORIGIN_CALL)
		return ERR_PTR(-ESRCH);
	guard(spinlock)(&rt->calls.lock);
	/* A task's id moves on by a generation when it exits. */
	if (READ_ONCE(g->id) != id &&
	    READ_ONCE(g->id) != (((u64)id + KGMP_ID_GENERATION) & S64_MAX))
		return ERR_PTR(-ESRCH);
	if (kgmp_peek(task->call) == ENDED_MEANWHILE)
		deliver(&rt->calls, task, call);
	else if (kgmp_peek(task->call) == LET_GO)
		task->call = call;
	else
		return ERR_PTR(-ESRCH);
	return task;
}

/* Waits for the task to end. False if a signal makes the thread leave first. */
static bool await(struct kgmp_runtime *rt, const struct kgmp_ioc_call *in, struct kgmp_task *task,
		  struct kgmp_call *call)
{
	bool resumable = in->flags & KGMP_CALL_RESUMABLE;

	if (call->ended_here)
		return true;
	if (wait_for_completion_state(&call->done, TASK_INTERRUPTIBLE | TASK_FREEZABLE) &&
	    !resumable) {
		kgmp_task_cancel(rt, in->task);
		wait_for_completion_state(&call->done, TASK_KILLABLE | TASK_FREEZABLE);
	}
	guard(spinlock)(&rt->calls.lock);
	if (call->status != -EINTR)
		return true;
	task->call = resumable ? LET_GO : NULL;
	return false;
}

long kgmp_ioctl_call(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_call call = { COMPLETION_INITIALIZER_ONSTACK(call.done), .thread = current,
				  .status = -EINTR };
	struct kgmp_ioc_call *in = arg;
	struct kgmp_task *task;

	if (in->flags & ~(KGMP_CALL_RESUMABLE | KGMP_CALL_HERE))
		return -EINVAL;
	/*
	 * KGMP_CALL_HERE needs KGMP_CALL_RESUMABLE: interrupting a task that runs on this thread
	 * can leave the thread with what looks like a pending signal.
	 */
	if (in->flags == KGMP_CALL_HERE)
		return -EINVAL;
	if (in->flags & KGMP_CALL_RESUMABLE && in->task)
		task = resume(rt, in->task, &call);
	else
		task = start(rt, in, &call);
	if (IS_ERR(task))
		return PTR_ERR(task);
	if (!await(rt, in, task, &call))
		return in->flags & KGMP_CALL_RESUMABLE ? -ERESTARTNOHAND : -EINTR;
	in->value = call.value;
	in->status = call.status;
	return call.status == -ECANCELED ? 0 : call.status;
}
