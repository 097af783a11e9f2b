/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The course of a call on a descriptor: try it without waiting, then either park in the netpoller
 * and try again, or hand off the P and let the call block.
 *
 * The first part is inline, so that each trap gets a copy in which its op is a constant. What
 * follows a failed attempt is in io_call.c.
 */
#ifndef _KGMP_TRAP_IO_CALL_H
#define _KGMP_TRAP_IO_CALL_H

#include "compat.h"
#include "io/netpoll.h"
#include "trap/io.h"

/* A call on the descriptor in a trap's first argument. */
struct kgmp_io_op {
	/*
	 * Runs with the owner's credentials. Gives -EAGAIN to be tried again after
	 * one of @events, or KGMP_IO_BLOCKS to be tried again with @may_block.
	 */
	s64 (*attempt)(struct kgmp_task *task, struct kgmp_file *file, bool may_block);
	kgmp_trap_fn resume; /* after a wait in the netpoller */
	__poll_t events;
	enum kgmp_wait_reason reason;
	bool has_flags; /* MSG_* in args[3] */
	bool reads_buffer; /* into (buffer, size) in args[1] and args[2] */
	bool writes;
	bool has_source; /* it reads from the descriptor in args[1] */
	bool shielded; /* it ignores cancels and deadlines */
};

struct kgmp_io_call {
	const struct kgmp_io_op *op;
	union {
		struct kgmp_watch watch;
		struct kgmp_file *held; /* while it waits for its turn to block */
	};
};

static inline struct kgmp_io_call *kgmp_io_call_of(struct kgmp_task *task)
{
	return kgmp_task_wait(task, struct kgmp_io_call);
}

s64 kgmp_io_failed(struct kgmp_task *task, struct kgmp_file *file, s64 error, ktime_t until);
s64 kgmp_io_later(struct kgmp_task *task);

/* Evaluates @call with the credentials that the owner had when it handed @file in. */
#define kgmp_as_owner(task, file, call)                            \
	({                                                         \
		const struct cred *__own = NULL;                   \
		typeof(call) __value;                              \
		if (!kgmp_step_is_on_owner(&(task)->g))            \
			__own = kgmp_override_creds((file)->cred); \
		__value = (call);                                  \
		if (__own)                                         \
			kgmp_revert_creds(__own);                  \
		__value;                                           \
	})

static __always_inline s64 kgmp_io_attempt(struct kgmp_task *task, const struct kgmp_io_op *op,
					   struct kgmp_file *file, bool may_block)
{
	return kgmp_as_owner(task, file, op->attempt(task, file, may_block));
}

/* Returns 0 if the attempt should go ahead, and otherwise the error to give instead. */
static __always_inline int kgmp_io_check(struct kgmp_task *task, const struct kgmp_io_op *op,
					 const struct kgmp_file *file, bool woken)
{
	int error = op->shielded ? 0 : kgmp_g_interrupted(&task->g);

	/* A write that fails can wake its own file's queue, and so would be retried for ever. */
	if (!error && woken && op->events & EPOLLOUT && kgmp_file_is_full(file))
		return -EAGAIN;
	return error;
}

/* @woken: an event woke only this task, which must therefore pass it on to the next waiter. */
static __always_inline s64 kgmp_io_try(struct kgmp_task *task, const struct kgmp_io_op *op,
				       bool woken)
{
	/* During a wait, step.value is otherwise unused, and holds the wait's time limit. */
	ktime_t until = woken ? task->step.value : 0;
	struct kgmp_file *file;
	s64 result;

	file = kgmp_watch_get(&kgmp_io_call_of(task)->watch, kgmp_task_fds(task));
	if (unlikely(!file))
		return -EBADF;

	task->step.value = 0;
	kgmp_step_begin_call(&task->g);
	result = kgmp_io_check(task, op, file, woken) ?: kgmp_io_attempt(task, op, file, false);
	if (result < 0)
		return kgmp_io_failed(task, file, result, until);
	if (woken)
		kgmp_netpoll_pass_on(file, op->events);
	kgmp_file_put(file);
	kgmp_step_end_call(&task->g);
	return result;
}

/* A server's last read has usually emptied the socket. The next then waits without an attempt. */
static __always_inline bool kgmp_io_wait_at_once(struct kgmp_task *task,
						 const struct kgmp_io_op *op)
{
	const u64 *args = task->step.args;
	struct kgmp_file *file;

	if (!op->reads_buffer || (op->has_flags && (u32)args[3]))
		return false;
	guard(rcu)();
	file = kgmp_fd_peek(kgmp_task_fds(task), args[0]);
	if (!file || !kgmp_file_seems_drained(file) || !args[2] ||
	    !kgmp_arena_holds(&kgmp_task_runtime(task)->arena, args[1], args[2]))
		return false;
	task->step.value = kgmp_watch_await_data(&kgmp_io_call_of(task)->watch, file, &task->g);
	return task->step.value;
}

static __always_inline s64 kgmp_io_begin(struct kgmp_task *task, const struct kgmp_io_op *op)
{
	struct kgmp_io_call *call = kgmp_io_call_of(task);

	call->op = op;
	kgmp_watch_init(&call->watch, task->step.args[0], op->events | EPOLLEXCLUSIVE);
	/* A write can raise SIGPIPE or SIGXFSZ, which only the library's own threads block. */
	if (op->writes && unlikely(kgmp_step_is_on_guest(&task->g)))
		return kgmp_io_later(task);
	if (kgmp_io_wait_at_once(task, op))
		return kgmp_task_park(task, op->resume);
	return kgmp_io_try(task, op, false);
}

static __always_inline s64 kgmp_io_resume(struct kgmp_task *task, const struct kgmp_io_op *op)
{
	int result = task->g.wait_result;

	kgmp_watch_stop(&kgmp_io_call_of(task)->watch);
	if (likely(result == KGMP_WATCH_WOKEN))
		return kgmp_io_try(task, op, true);
	return result == -ETIME ? -EAGAIN : result;
}

/* Defines kgmp_trap_NAME() from attempt_NAME() and the other fields of its op. */
#define KGMP_IO_TRAP(name, ...)                                                 \
	static s64 resume_##name(struct kgmp_task *task);                       \
	static const struct kgmp_io_op name##_op = { .attempt = attempt_##name, \
						     .resume = resume_##name,   \
						     __VA_ARGS__ };             \
	static s64 resume_##name(struct kgmp_task *task)                        \
	{                                                                       \
		return name##_op.events ? kgmp_io_resume(task, &name##_op) : 0; \
	}                                                                       \
	s64 kgmp_trap_##name(struct kgmp_task *task)                            \
	{                                                                       \
		return kgmp_io_begin(task, &name##_op);                         \
	}

#endif
