// SPDX-License-Identifier: GPL-2.0-only
/* Submitting jobs, and collecting their results. */
#include <linux/poll.h>

#include "runtime/task.h"
#include "runtime/usercopy.h"

/* Tasks that leave the pool, or return to it, under one lock. */
#define BATCH 128

void kgmp_results_init(struct kgmp_results *results)
{
	init_waitqueue_head(&results->collectors);
	mutex_init(&results->order_lock);
}

bool kgmp_results_waiting(struct kgmp_results *results)
{
	return !llist_empty(&results->finished) || kgmp_peek(results->in_order.length);
}

/* kgmp_task_create() for one of the owner's threads, which can bring in stack pages by itself. */
struct kgmp_task *kgmp_job_create_task(struct kgmp_runtime *rt, bool exempt)
{
	for (;;) {
		struct kgmp_task *task = kgmp_task_create(rt, 0, exempt);
		int err;

		if (task != ERR_PTR(-ENOBUFS))
			return task;
		err = kgmp_rooms_refill(rt, rt->stacks.first_size);
		if (err)
			return ERR_PTR(err);
	}
}

/* As copy_struct_from_user(), but word by word, which is faster for so small a struct. */
static int read_job(struct kgmp_job *job, const struct kgmp_job __user *user, u32 stride)
{
	/* Indexing the arrays would make UBSAN add a call, which a user access must not contain. */
	const __s64 __user *from = user->args;
	__s64 *to = job->args;
	int zeroed = stride > sizeof(*job) ? check_zeroed_user(user + 1, stride - sizeof(*job)) : 1;

	if (zeroed <= 0)
		return zeroed ?: -E2BIG;
	if (!user_read_access_begin(user, sizeof(*user)))
		return -EFAULT;
	unsafe_get_user(job->fn, &user->fn, fault);
	for (int i = 0; i < KGMP_TASK_ARGS; i++)
		unsafe_get_user(to[i], &from[i], fault);
	unsafe_get_user(job->tag, &user->tag, fault);
	user_read_access_end();
	return 0;

fault:
	user_read_access_end();
	return -EFAULT;
}

/* @drawn holds tasks that the caller has taken from the pool. */
static int accept_job(struct kgmp_runtime *rt, struct kgmp_job __user *user, u32 stride,
		      struct llist_head *drawn, struct kgmp_queue *accepted)
{
	struct kgmp_task *task;
	struct kgmp_job job;
	struct kgmp_g *g;
	s64 err = read_job(&job, user, stride);

	if (err)
		return err;
	if (!kgmp_is_function(job.fn))
		return -EINVAL;
	g = kgmp_gpool_take(&rt->group, NULL, drawn);
	task = g ? kgmp_task_of(g) : kgmp_job_create_task(rt, false);
	if (IS_ERR(task))
		return PTR_ERR(task);
	task->tag = job.tag;
	err = put_user(task->g.id, &user->id);
	if (!err)
		err = kgmp_task_begin(NULL, task, KGMP_ORIGIN_JOB, job.fn, (u64 *)job.args);
	if (err < 0) {
		kgmp_gpool_put(NULL, &task->g);
		return err;
	}
	kgmp_queue_push(accepted, &task->g);
	return 0;
}

long kgmp_ioctl_submit(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_ioc_submit *in = arg;
	void __user *next = u64_to_user_ptr(in->jobs);
	long count = 0;
	int err = 0;

	if (!kgmp_array_is_valid(in->count, in->stride, offsetofend(struct kgmp_job, id)))
		return -EINVAL;
	if (READ_ONCE(rt->group.stopping))
		return -ESHUTDOWN;
	while (!err && count < in->count && !fatal_signal_pending(current)) {
		u32 wanted = min_t(u32, in->count - count, BATCH);
		struct kgmp_queue accepted = {};
		LLIST_HEAD(drawn);

		kgmp_gpool_draw(&rt->group, &drawn, wanted);
		while (accepted.length < wanted) {
			err = accept_job(rt, next, in->stride, &drawn, &accepted);
			if (err)
				break;
			next += in->stride;
			count++;
		}
		if (err)
			kgmp_gpool_spill(&rt->group, &drawn, wanted);
		if (accepted.length)
			kgmp_g_launch_outside(&rt->group, &accepted);
		cond_resched();
	}
	return count ?: err;
}

/* The task is dead, with its value in task->step.result and its status in task->step.value. */
void kgmp_job_finish(struct kgmp_task *task)
{
	struct kgmp_results *results = &kgmp_task_runtime(task)->results;

	/* llist_add() is a full barrier. Pairs with a collector's wait, and kgmp_poll(). */
	if (llist_add(&task->g.link, &results->finished) && waitqueue_active(&results->collectors))
		wake_up_poll(&results->collectors, EPOLLIN);
}

static void take_finished(struct kgmp_results *results, struct kgmp_queue *taken, u32 max)
{
	guard(mutex)(&results->order_lock);
	if (results->in_order.length < max && !llist_empty(&results->finished))
		kgmp_queue_push_stack(&results->in_order, llist_del_all(&results->finished));
	while (taken->length < max && results->in_order.length)
		kgmp_queue_push(taken, kgmp_queue_pop(&results->in_order));
	/* Another collector may have found no result while these were between the two lists. */
	if (results->in_order.length && wq_has_sleeper(&results->collectors))
		wake_up_poll(&results->collectors, EPOLLIN);
}

static long collect(struct kgmp_runtime *rt, const struct kgmp_ioc_wait *in)
{
	void __user *next = u64_to_user_ptr(in->results);
	struct kgmp_queue taken = {};
	LLIST_HEAD(done);
	long count = 0;
	struct kgmp_g *g;
	int err = 0;

	take_finished(&rt->results, &taken, in->count);
	while ((g = kgmp_queue_pop(&taken))) {
		struct kgmp_task *task = kgmp_task_of(g);
		struct kgmp_result result = { task->tag, task->step.result, task->step.value };

		err = err ?: kgmp_copy_struct_out(next, in->stride, &result, sizeof(result));
		if (err) {
			kgmp_job_finish(task);
			continue;
		}
		__llist_add(&g->link, &done);
		next += in->stride;
		if (++count % BATCH == 0 || !taken.length) {
			kgmp_gpool_spill(&rt->group, &done, BATCH);
			cond_resched();
		}
	}
	if (err)
		kgmp_gpool_spill(&rt->group, &done, BATCH);
	return count ?: err;
}

static bool worth_looking(struct kgmp_runtime *rt)
{
	return kgmp_results_waiting(&rt->results) || completion_done(&rt->ended) ||
	       READ_ONCE(rt->deadlock.found);
}

/* Returns -ETIME at the deadline, which is absolute so that the ioctl can restart. */
static int await_results(struct kgmp_runtime *rt, ktime_t deadline)
{
	wait_queue_head_t *collectors = &rt->results.collectors;
	ktime_t left;

	if (deadline == KTIME_MAX)
		return wait_event_interruptible(*collectors, worth_looking(rt));
	left = deadline > 0 ? ktime_sub(deadline, ktime_get()) : 0;
	if (left <= 0)
		return -ETIME;
	return wait_event_interruptible_hrtimeout(*collectors, worth_looking(rt), left);
}

long kgmp_ioctl_wait(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_ioc_wait *in = arg;

	if (!in->count ||
	    !kgmp_array_is_valid(in->count, in->stride, offsetofend(struct kgmp_result, pad)))
		return -EINVAL;
	for (;;) {
		/* Read first: every result is in before the runtime counts as ended. */
		bool ended = completion_done(&rt->ended);
		long result = collect(rt, in);

		if (result)
			return result;
		if (ended)
			return -ESHUTDOWN;
		if (READ_ONCE(rt->deadlock.found))
			return -EDEADLK;
		result = await_results(rt, in->deadline);
		if (result)
			return result == -ETIME ? 0 : result;
	}
}
