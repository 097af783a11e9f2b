// SPDX-License-Identifier: GPL-2.0-only
/* The poll trap: one wait, with a watch on each descriptor. */
#include <linux/slab.h>

#include "io/netpoll.h"
#include "trap/io.h"

struct poll_call {
	struct kgmp_watch *watches;
	ktime_t until;
	u32 count;
};

static s64 poll_resume(struct kgmp_task *task);

static struct poll_call *call_of(struct kgmp_task *task)
{
	return kgmp_task_wait(task, struct poll_call);
}

static size_t watches_size(const struct poll_call *call)
{
	return call->count * sizeof(*call->watches);
}

static u64 entry_address(const struct kgmp_task *task, u32 index)
{
	return task->step.args[0] + index * sizeof(struct pollfd);
}

static int poll_read_entries(struct kgmp_task *task)
{
	struct poll_call *call = call_of(task);
	struct pollfd entry;

	for (u32 i = 0; i < call->count; i++) {
		if (kgmp_arena_read(&kgmp_task_runtime(task)->arena, &entry, entry_address(task, i),
				    sizeof(entry)))
			return -EFAULT;
		kgmp_watch_init(&call->watches[i], entry.fd, demangle_poll(entry.events));
	}
	return 0;
}

/* Stores every entry's revents, and returns how many have some. */
static int poll_look(struct kgmp_task *task)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	struct poll_call *call = call_of(task);
	int ready = 0;

	for (u32 i = 0; i < call->count; i++) {
		struct kgmp_watch *watch = &call->watches[i];
		u16 revents = 0;

		if (watch->fd >= 0)
			revents = mangle_poll(kgmp_watch_poll(watch, &rt->fds, &task->g));
		kgmp_arena_write(&rt->arena,
				 entry_address(task, i) + offsetof(struct pollfd, revents),
				 &revents, sizeof(revents));
		ready += !!revents;
	}
	return ready;
}

static s64 poll_finish(struct kgmp_task *task, s64 result)
{
	kgmp_budget_free(&task->g.group->budget, KGMP_MEMORY_SELECTS, call_of(task)->watches,
			 watches_size(call_of(task)));
	return result;
}

static s64 poll_try(struct kgmp_task *task, bool last)
{
	struct poll_call *call = call_of(task);
	int ready = poll_look(task);

	if (ready || last)
		return poll_finish(task, ready);

	kgmp_wait_open(&task->g, KGMP_WAIT_POLL, call->until);
	for (u32 i = 0; i < call->count; i++) {
		if (call->watches[i].fd >= 0)
			kgmp_watch_start(&call->watches[i], kgmp_task_fds(task), &task->g);
	}
	return kgmp_task_park(task, poll_resume);
}

static s64 poll_resume(struct kgmp_task *task)
{
	struct poll_call *call = call_of(task);
	int result = task->g.wait_result;

	for (u32 i = 0; i < call->count; i++)
		kgmp_watch_stop(&call->watches[i]);
	if (result == KGMP_WATCH_WOKEN || result == -ETIME)
		return poll_try(task, result == -ETIME);
	return poll_finish(task, result);
}

s64 kgmp_trap_poll(struct kgmp_task *task)
{
	struct poll_call *call = call_of(task);
	s64 timeout = task->step.args[2];
	int error;

	if (task->step.args[1] > kgmp_task_runtime(task)->limits.select_cases)
		return -EINVAL;
	error = kgmp_g_interrupted(&task->g);
	if (error)
		return error;

	call->count = task->step.args[1];
	call->until = timeout > 0 ? ktime_add_safe(ktime_get(), timeout) : KTIME_MAX;
	kgmp_call_begin(&task->g);
	call->watches = kgmp_budget_alloc(&task->g.group->budget, KGMP_MEMORY_SELECTS,
					  watches_size(call), 0);
	kgmp_call_end(&task->g);
	if (!call->watches)
		return -ENOMEM;
	error = poll_read_entries(task);
	return error ? poll_finish(task, error) : poll_try(task, !timeout);
}
