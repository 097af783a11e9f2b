// SPDX-License-Identifier: GPL-2.0-only
/* The traps for channels, and for waiting on an address. */
#include "trap/sync.h"

s64 kgmp_trap_chan_make(struct kgmp_task *task)
{
	struct kgmp_chan_table *chans = &kgmp_task_sync(task)->chans;

	/* This also covers the wait for another task that is growing the table. */
	return kgmp_may_sleep(task, kgmp_chan_make(chans, task->step.args[0]));
}

s64 kgmp_trap_chan_close(struct kgmp_task *task)
{
	return kgmp_chan_close(&kgmp_task_sync(task)->chans, &task->g, task->step.args[0]);
}

s64 kgmp_trap_chan_free(struct kgmp_task *task)
{
	return kgmp_chan_free(&kgmp_task_sync(task)->chans, &task->g, task->step.args[0]);
}

s64 kgmp_trap_finish_transfer(struct kgmp_task *task)
{
	struct kgmp_chan_op *op = kgmp_task_wait(task, struct kgmp_chan_op);

	task->step.value = op->value;
	return kgmp_chan_finish(&task->g, op);
}

static s64 finish_word_wait(struct kgmp_task *task)
{
	return kgmp_word_finish(&kgmp_task_sync(task)->words, &task->g,
				kgmp_task_wait(task, struct kgmp_word_waiter));
}

s64 kgmp_trap_wait(struct kgmp_task *task)
{
	u64 address = task->step.args[0], reason = task->step.args[3], flags = task->step.args[4];
	struct kgmp_word_wait wait = {
		.key = address,
		.word = kgmp_arena_word(&kgmp_task_runtime(task)->arena, address, sizeof(u32)),
		.mask = task->step.args[1],
		.expected = task->step.args[2],
		.reason = reason,
		.interruptible = flags & KGMP_WAIT_INTERRUPTIBLE,
		.at_front = flags & KGMP_WAIT_AT_FRONT,
	};
	int err;

	if (reason < KGMP_WAIT_MUTEX || reason > KGMP_WAIT_ONCE ||
	    flags & ~(u64)(KGMP_WAIT_INTERRUPTIBLE | KGMP_WAIT_AT_FRONT))
		return -EINVAL;
	if (!wait.word)
		return -EFAULT;
	err = kgmp_word_begin(&kgmp_task_sync(task)->words, &task->g,
			      kgmp_task_wait(task, struct kgmp_word_waiter), &wait);
	return err == -EINPROGRESS ? kgmp_task_park(task, finish_word_wait) : err;
}

s64 kgmp_trap_wake_one(struct kgmp_task *task)
{
	return kgmp_word_wake_one(&kgmp_task_sync(task)->words, &task->g, task->step.args[0]);
}

s64 kgmp_trap_wake_all(struct kgmp_task *task)
{
	return kgmp_word_wake_all(&kgmp_task_sync(task)->words, &task->g, task->step.args[0]);
}
