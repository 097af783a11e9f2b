// SPDX-License-Identifier: GPL-2.0-only
/*
 * The course of a call on a descriptor: try it without waiting, then either park
 * in the netpoller and try again, or hand off the P and let the call block.
 */
#include "compat.h"
#include "io/netpoll.h"
#include "io/regular.h"
#include "io/socket.h"
#include "trap/io.h"

struct io_call {
	const struct kgmp_io_op *op;
	union {
		struct kgmp_watch watch;
		struct kgmp_file *held; /* while it waits for its turn to block */
	};
};

static s64 call_try(struct kgmp_task *task, bool woken);
static s64 call_block(struct kgmp_task *task, struct kgmp_file *file);

static struct io_call *call_of(struct kgmp_task *task)
{
	return kgmp_task_wait(task, struct io_call);
}

static s64 call_attempt(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	const struct cred *own;
	s64 result;

	if (kgmp_step_is_on_owner(&task->g))
		return call_of(task)->op->attempt(task, file, may_block);
	own = kgmp_override_creds(file->cred);
	result = call_of(task)->op->attempt(task, file, may_block);
	kgmp_revert_creds(own);
	return result;
}

static bool call_waits(struct kgmp_task *task, const struct kgmp_file *file, s64 result)
{
	const struct kgmp_io_op *op = call_of(task)->op;

	if (result != -EAGAIN || !op->events || !file->pollable)
		return false;
	if (op->has_flags && task->step.args[3] & MSG_DONTWAIT)
		return false;
	/* Out-of-band data is there or not; nobody waits for it. */
	if (op->has_flags && task->step.args[3] & MSG_OOB && op->events & EPOLLIN)
		return false;
	return !(READ_ONCE(file->file->f_flags) & O_NONBLOCK);
}

static ktime_t call_timeout(struct kgmp_task *task, const struct kgmp_file *file)
{
	if (file->kind != KGMP_FILE_SOCKET)
		return KTIME_MAX;
	return kgmp_socket_timeout(file, call_of(task)->op->events);
}

static s64 call_resume(struct kgmp_task *task)
{
	int result = task->g.wait_result;

	kgmp_watch_stop(&call_of(task)->watch);
	if (result == KGMP_WATCH_WOKEN)
		return call_try(task, true);
	return result == -ETIME ? -EAGAIN : result;
}

/* The trap's value, which has no use meanwhile, keeps @until for the next wait. */
static s64 call_park(struct kgmp_task *task, ktime_t until)
{
	struct io_call *call = call_of(task);

	task->step.value = until;
	kgmp_wait_open(&task->g, call->op->reason, until);
	kgmp_watch_start(&call->watch, kgmp_task_fds(task), &task->g);
	return kgmp_task_park(task, call_resume);
}

static bool was_interrupted(s64 result)
{
	return result == -EINTR || (result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK);
}

static s64 call_restart(struct kgmp_task *task)
{
	return call_try(task, false);
}

static s64 call_later(struct kgmp_task *task)
{
	kgmp_step_make_way(&task->g);
	return kgmp_task_park(task, call_restart);
}

/*
 * A signal has ended the attempt. If the scheduler sent it, the task learns why. One that is for
 * the owner, such as SIGSTOP, is none of the task's business: it tries again after the M has left.
 */
static s64 call_interrupted(struct kgmp_task *task)
{
	int error = kgmp_g_interrupted(&task->g);

	if (error || !signal_pending(current))
		return error ?: -EINTR;
	return call_later(task);
}

/* Says why there should be no attempt. */
static int call_check(struct kgmp_task *task, const struct kgmp_file *file, bool woken)
{
	const struct kgmp_io_op *op = call_of(task)->op;
	int error = op->shielded ? 0 : kgmp_g_interrupted(&task->g);

	/* A write that fails can wake its own file's queue, and so would be retried for ever. */
	if (!error && woken && op->events & EPOLLOUT && kgmp_file_is_full(file))
		return -EAGAIN;
	return error;
}

/* @woken: an event woke this task alone, so it owes the next waiter a look. */
static s64 call_try(struct kgmp_task *task, bool woken)
{
	struct io_call *call = call_of(task);
	struct kgmp_g *g = &task->g;
	struct kgmp_file *file;
	ktime_t until = task->step.value;
	s64 result;
	bool waits;

	file = kgmp_watch_get(&call->watch, kgmp_task_fds(task));
	if (unlikely(!file))
		return -EBADF;

	task->step.value = 0;
	kgmp_call_begin(g);
	result = call_check(task, file, woken) ?: call_attempt(task, file, false);
	waits = call_waits(task, file, result);
	if (waits && !woken)
		until = call_timeout(task, file);
	if (!waits && woken)
		kgmp_netpoll_pass_on(file, call->op->events);
	if (likely(result != KGMP_IO_BLOCKS))
		kgmp_file_put(file);
	kgmp_call_end(g);

	if (unlikely(result == KGMP_IO_BLOCKS))
		return call_block(task, file);
	if (unlikely(result < 0 && was_interrupted(result)))
		return call_interrupted(task);
	return waits ? call_park(task, until) : result;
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
	if (call_of(task)->op->has_source) {
		guard(rcu)();
		file = kgmp_fd_peek(kgmp_task_fds(task), task->step.args[1]);
		return file ? file->disk : NULL;
	}
	return file->disk;
}

static s64 call_resume_turn(struct kgmp_task *task)
{
	struct kgmp_file *file = call_of(task)->held;

	if (task->g.wait_result >= 0)
		return call_block(task, file);
	return call_give_up(task, file, task->g.wait_result);
}

/* Takes over the reference to @file. Like a system call, it outlasts a close. */
static s64 call_block(struct kgmp_task *task, struct kgmp_file *file)
{
	struct io_call *call = call_of(task);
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

	result = call_attempt(task, file, true);
	waits = call_waits(task, file, result);
	until = call_timeout(task, file);
	kgmp_file_put(file);
	kgmp_block_end(g);
	if (was_interrupted(result))
		return call_interrupted(task);
	return waits ? call_park(task, until) : result;
}

s64 kgmp_io_call(struct kgmp_task *task, const struct kgmp_io_op *op)
{
	struct io_call *call = call_of(task);

	call->op = op;
	kgmp_watch_init(&call->watch, task->step.args[0], op->events | EPOLLEXCLUSIVE);
	/* A write can raise SIGPIPE or SIGXFSZ, which the library's threads block. */
	if (op->writes && unlikely(kgmp_step_is_on_guest(&task->g)))
		return call_later(task);
	return call_try(task, false);
}
