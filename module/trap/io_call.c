// SPDX-License-Identifier: GPL-2.0-only
/* What follows when an attempt at a call on a descriptor has failed: see io_call.h. */
#include "io/regular.h"
#include "io/socket.h"
#include "trap/io_call.h"

static s64 call_block(struct kgmp_task *task, struct kgmp_file *file);

static __always_inline bool call_waits(struct kgmp_task *task, const struct kgmp_file *file,
				       s64 result)
{
	const struct kgmp_io_op *op = kgmp_io_call_of(task)->op;

	if (result != -EAGAIN || !op->events || !file->pollable)
		return false;
	if (op->has_flags && task->step.args[3] & MSG_DONTWAIT)
		return false;
	if (op->has_flags && op->events & EPOLLIN)
		return kgmp_receive_waits(file, task->step.args[3]);
	return !(READ_ONCE(file->file->f_flags) & O_NONBLOCK);
}

static ktime_t call_timeout(struct kgmp_task *task, const struct kgmp_file *file)
{
	if (file->kind != KGMP_FILE_SOCKET)
		return KTIME_MAX;
	return kgmp_socket_timeout(file, kgmp_io_call_of(task)->op->events);
}

static __always_inline s64 call_park(struct kgmp_task *task, ktime_t until)
{
	struct kgmp_io_call *call = kgmp_io_call_of(task);

	task->step.value = until;
	kgmp_wait_open(&task->g, call->op->reason, until);
	kgmp_watch_start(&call->watch, kgmp_task_fds(task), &task->g);
	return kgmp_task_park(task, call->op->resume);
}

static bool was_interrupted(s64 result)
{
	return result == -EINTR || (result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK);
}

static s64 call_restart(struct kgmp_task *task)
{
	return kgmp_io_try(task, kgmp_io_call_of(task)->op, false);
}

/* Tries the call afresh, after the M has been back in the scheduler. */
s64 kgmp_io_later(struct kgmp_task *task)
{
	kgmp_step_make_way(&task->g);
	return kgmp_task_park(task, call_restart);
}

/*
 * A signal has ended the attempt. If the scheduler sent it, the task is told why. A signal for the
 * owner, such as SIGSTOP, is hidden from the task, which tries again after the M has handled it.
 */
static s64 call_interrupted(struct kgmp_task *task)
{
	int error = kgmp_g_interrupted(&task->g);

	if (error || !signal_pending(current))
		return error ?: -EINTR;
	return kgmp_io_later(task);
}

/*
 * Ends what kgmp_io_try() has begun, and takes over its reference to @file. If an event has woken
 * the task, @until is the time limit of that wait; otherwise it is 0.
 */
s64 kgmp_io_failed(struct kgmp_task *task, struct kgmp_file *file, s64 error, ktime_t until)
{
	struct kgmp_g *g = &task->g;

	if (likely(call_waits(task, file, error))) {
		until = until ?: call_timeout(task, file);
		kgmp_file_put(file);
		kgmp_step_end_call(g);
		return call_park(task, until);
	}
	if (until)
		kgmp_netpoll_pass_on(file, kgmp_io_call_of(task)->op->events);
	if (error != KGMP_IO_BLOCKS)
		kgmp_file_put(file);
	kgmp_call_end(g);
	if (error == KGMP_IO_BLOCKS)
		return call_block(task, file);
	return was_interrupted(error) ? call_interrupted(task) : error;
}

/* The descriptor may have been closed meanwhile, and the last put can sleep. */
static s64 call_give_up(struct kgmp_task *task, struct kgmp_file *file, int error)
{
	kgmp_call_begin(&task->g);
	kgmp_file_put(file);
	kgmp_call_end(&task->g);
	return error;
}

/* The file system that the call may wait for. */
static const void *call_disk(struct kgmp_task *task, const struct kgmp_file *file)
{
	if (kgmp_io_call_of(task)->op->has_source) {
		guard(rcu)();
		file = kgmp_fd_peek(kgmp_task_fds(task), task->step.args[1]);
		return file ? file->disk : NULL;
	}
	return file->disk;
}

static s64 call_resume_turn(struct kgmp_task *task)
{
	struct kgmp_file *file = kgmp_io_call_of(task)->held;

	if (task->g.wait_result >= 0)
		return call_block(task, file);
	return call_give_up(task, file, task->g.wait_result);
}

/*
 * Makes the call again, letting it block. Takes over the reference to @file, so that, like a system
 * call, it goes on after a close.
 */
static s64 call_block(struct kgmp_task *task, struct kgmp_file *file)
{
	struct kgmp_io_call *call = kgmp_io_call_of(task);
	struct kgmp_g *g = &task->g;
	ktime_t until;
	s64 result;
	bool waits;

	result = kgmp_block_begin_on(g, call_disk(task, file),
				     call->op->writes && kgmp_regular_buffers_writes(file));
	if (result == -EAGAIN) {
		call->held = file;
		return kgmp_task_park(task, call_resume_turn);
	}
	if (result)
		return call_give_up(task, file, result);

	/* A sendfile that has waited for storage may still find its socket full. */
	kgmp_watch_init(&call->watch, task->step.args[0], call->op->events | EPOLLEXCLUSIVE);
	kgmp_watch_bind(&call->watch, file);

	result = kgmp_io_attempt(task, call->op, file, true);
	waits = call_waits(task, file, result);
	until = call_timeout(task, file);
	kgmp_file_put(file);
	kgmp_block_end(g);
	if (was_interrupted(result))
		return call_interrupted(task);
	return waits ? call_park(task, until) : result;
}
