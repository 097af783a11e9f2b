// SPDX-License-Identifier: GPL-2.0-only
/*
 * The forward and splice traps. Each repeats rounds of io/forward.c without returning to the
 * program. It parks for whichever end is not ready, and watches the other end for its close. The
 * trap's value counts the bytes.
 */
#include <linux/slab.h>
#include <linux/uio.h>

#include "io/forward.h"
#include "io/netpoll.h"
#include "io/socket.h"
#include "io/unread.h"
#include "trap/forward.h"
#include "trap/io_buffers.h"
#include "trap/io_call.h"

struct ends {
	struct kgmp_watch to;
	struct kgmp_watch from;
};

struct forward_call {
	struct ends *ends;
	ktime_t until; /* when the awaited socket's own timeout ends the wait */
	__poll_t awaited; /* EPOLLIN, EPOLLOUT, or 0 if bytes have moved since the last wait */
	__poll_t never_awaited;
	bool stops_early; /* once any bytes have moved */
};

static s64 forward_run(struct kgmp_task *task);

static struct forward_call *call_of(struct kgmp_task *task)
{
	return kgmp_task_wait(task, struct forward_call);
}

static s64 forward_finish(struct kgmp_task *task, s64 result)
{
	kfree(call_of(task)->ends);
	return result;
}

/* Notes which end to wait for, and until when. False if the call must not wait for @file. */
static bool plan_wait(struct forward_call *call, const struct kgmp_file *file, __poll_t events)
{
	if (events & call->never_awaited || !file->pollable ||
	    READ_ONCE(file->file->f_flags) & O_NONBLOCK)
		return false;
	if (call->awaited != events)
		call->until = file->kind == KGMP_FILE_SOCKET ? kgmp_socket_timeout(file, events) :
							       KTIME_MAX;
	call->awaited = events;
	return true;
}

/* This function and the next return whether the trap is over. If it is, *@result is its result. */
static bool round_on_files(struct kgmp_task *task, const struct kgmp_round *round, s64 *result)
{
	struct forward_call *call = call_of(task);
	ssize_t count = round->size ? kgmp_as_owner(task, round->to, kgmp_forward_round(round)) : 0;

	*result = -EAGAIN;
	if (count == KGMP_FORWARD_EMPTY)
		return !plan_wait(call, round->from, EPOLLIN);
	if (count == KGMP_FORWARD_FULL)
		return !plan_wait(call, round->to, EPOLLOUT);
	call->awaited = 0;
	/* The signal is for the owner, and the M is about to leave for it. */
	if (count == -ERESTARTSYS)
		return false;
	if (count > 0)
		task->step.value += count;
	*result = count == KGMP_FORWARD_COPY ? kgmp_source_of(round->from) : min(count, 0);
	return count <= 0 || count == round->size || call->stops_early;
}

/* Both files are looked up each time, so a close ends the call and never waits for it. */
static bool forward_round(struct kgmp_task *task, s64 *result)
{
	struct ends *ends = call_of(task)->ends;
	struct kgmp_round round = {
		.to = kgmp_watch_get(&ends->to, kgmp_task_fds(task)),
		.from = kgmp_watch_get(&ends->from, kgmp_task_fds(task)),
		.size = task->step.args[2] - task->step.value,
		.vecs = kgmp_task_bvecs(task),
		.max_vecs = KGMP_TASK_BVECS,
	};
	bool over;

	*result = round.to && round.from ? kgmp_g_interrupted(&task->g) : -EBADF;
	over = *result || round_on_files(task, &round, result);
	if (round.to)
		kgmp_file_put(round.to);
	if (round.from)
		kgmp_file_put(round.from);
	return over;
}

static s64 forward_resume(struct kgmp_task *task)
{
	struct ends *ends = call_of(task)->ends;
	int result = task->g.wait_result;

	kgmp_watch_stop(&ends->to);
	kgmp_watch_stop(&ends->from);
	if (result == KGMP_WATCH_WOKEN)
		return forward_run(task);
	return forward_finish(task, result == -ETIME ? -EAGAIN : result);
}

static s64 forward_park(struct kgmp_task *task)
{
	struct forward_call *call = call_of(task);
	struct ends *ends = call->ends;
	bool reads = call->awaited == EPOLLIN;

	/* A watch with no events is for the close alone. */
	ends->from.events = reads ? EPOLLIN | EPOLLERR | EPOLLHUP : 0;
	ends->to.events = reads ? 0 : EPOLLOUT | EPOLLERR | EPOLLHUP;
	kgmp_wait_open(&task->g, reads ? KGMP_WAIT_READ : KGMP_WAIT_WRITE, call->until);
	kgmp_watch_start(&ends->to, kgmp_task_fds(task), &task->g);
	kgmp_watch_start(&ends->from, kgmp_task_fds(task), &task->g);
	return kgmp_task_park(task, forward_resume);
}

static s64 forward_run(struct kgmp_task *task)
{
	struct kgmp_g *g = &task->g;
	s64 result;

	do {
		if (kgmp_may_sleep(task, forward_round(task, &result)))
			return forward_finish(task, result);
		if (call_of(task)->awaited)
			return forward_park(task);
	} while (!kgmp_step_must_end(kgmp_step_m(g)) && !signal_pending(current));

	kgmp_step_make_way(g);
	return kgmp_task_park(task, forward_run);
}

static s64 forward_begin(struct kgmp_task *task, bool stops_early, __poll_t never_awaited)
{
	struct forward_call *call = call_of(task);

	task->step.value = 0;
	*call = (struct forward_call){ .stops_early = stops_early, .never_awaited = never_awaited };
	call->ends = kgmp_may_sleep(task, kmalloc(sizeof(*call->ends), KGMP_GFP));
	if (!call->ends)
		return -ENOMEM;
	kgmp_watch_init(&call->ends->to, task->step.args[0], 0);
	kgmp_watch_init(&call->ends->from, task->step.args[1], 0);
	return forward_run(task);
}

s64 kgmp_trap_forward(struct kgmp_task *task)
{
	return forward_begin(task, false, 0);
}

s64 kgmp_trap_splice(struct kgmp_task *task)
{
	u64 flags = task->step.args[3];

	task->step.value = 0;
	if (flags & ~(KGMP_SPLICE_SOURCE_NOWAIT | KGMP_SPLICE_SINK_NOWAIT))
		return -EINVAL;
	return forward_begin(task, true,
			     (flags & KGMP_SPLICE_SOURCE_NOWAIT ? EPOLLIN : 0) |
				     (flags & KGMP_SPLICE_SINK_NOWAIT ? EPOLLOUT : 0));
}

static s64 attempt_unread(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	u64 size = task->step.args[2];
	struct kgmp_piece *piece;
	int error;

	if (!(file->file->f_mode & FMODE_READ))
		return -EBADF;
	if (!file->unread || !size)
		return -EINVAL;
	if (size > KGMP_UNREAD_MAX)
		return -ENOBUFS;
	piece = kgmp_piece_alloc(&task->g.group->budget, size);
	if (!piece)
		return -ENOMEM;
	error = kgmp_arena_read(&kgmp_task_runtime(task)->arena, piece->bytes, task->step.args[1], size) ?:
			kgmp_unread_push(file, piece);
	if (error)
		kgmp_piece_free(piece);
	return error;
}

static s64 attempt_pipe_peek(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	struct kgmp_buffers buffers = {};

	return kgmp_map_buffer(task, ITER_DEST, &buffers) ?:
		       kgmp_pipe_peek(file, &buffers.msg.msg_iter);
}

static s64 attempt_pipe_skip(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	return kgmp_pipe_skip(file, task->step.args[1]);
}

KGMP_IO_TRAP(unread, .shielded = true)
KGMP_IO_TRAP(pipe_peek)
KGMP_IO_TRAP(pipe_skip)
