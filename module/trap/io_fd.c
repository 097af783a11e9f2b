// SPDX-License-Identifier: GPL-2.0-only
/* Closing and copying descriptors. */
#include "trap/io_call.h"

struct lingering {
	struct kgmp_file *file;
	bool was_shielded;
};

static s64 linger_resume(struct kgmp_task *task);

/* The task is shielded from cancels, so only the end of the runtime cuts this wait short. */
static s64 linger(struct kgmp_task *task, int error)
{
	struct lingering *lingering = kgmp_task_wait(task, struct lingering);

	if (error >= 0)
		error = kgmp_block_begin(&task->g);
	if (error == -EAGAIN)
		return kgmp_task_park(task, linger_resume);

	if (error) {
		kgmp_file_put(lingering->file);
	} else {
		kgmp_file_close(lingering->file);
		kgmp_block_end(&task->g);
	}
	WRITE_ONCE(task->g.shielded, lingering->was_shielded);
	return 0;
}

static s64 linger_resume(struct kgmp_task *task)
{
	return linger(task, task->g.wait_result);
}

s64 kgmp_trap_close(struct kgmp_task *task)
{
	struct kgmp_file *file = kgmp_fd_remove(kgmp_task_fds(task), task->step.args[0]);
	int error;

	if (!file)
		return -EBADF;
	if (unlikely(kgmp_file_lingers(file))) {
		*kgmp_task_wait(task, struct lingering) = (struct lingering){ file,
									      task->g.shielded };
		WRITE_ONCE(task->g.shielded, true);
		return linger(task, 0);
	}

	kgmp_call_begin(&task->g);
	error = kgmp_file_flush(file);
	kgmp_file_put(file);
	kgmp_call_end(&task->g);
	return error;
}

static s64 attempt_dup(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	return kgmp_fd_add(kgmp_task_fds(task), task->step.args[1], file->file, file);
}

static s64 attempt_dup2(struct kgmp_task *task, struct kgmp_file *file, bool may_block)
{
	int fd = task->step.args[0], to = task->step.args[1];

	return fd == to ? fd : kgmp_fd_replace(kgmp_task_fds(task), to, file);
}

KGMP_IO_TRAP(dup, .shielded = true)
KGMP_IO_TRAP(dup2, .shielded = true)
