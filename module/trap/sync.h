/* SPDX-License-Identifier: GPL-2.0-only */
/* The traps for channels, select, and waiting on an address. */
#ifndef _KGMP_TRAP_SYNC_H
#define _KGMP_TRAP_SYNC_H

#include <kgmp/trap_sync.h>

#include "runtime/permit.h"
#include "runtime/task.h"
#include "sync/chan_transfer.h"

s64 kgmp_trap_chan_make(struct kgmp_task *task);
s64 kgmp_trap_chan_make_sized(struct kgmp_task *task);
s64 kgmp_trap_chan_make_ring(struct kgmp_task *task);
s64 kgmp_trap_chan_close(struct kgmp_task *task);
s64 kgmp_trap_chan_free(struct kgmp_task *task);
s64 kgmp_trap_finish_transfer(struct kgmp_task *task);
s64 kgmp_trap_send_value(struct kgmp_task *task);
s64 kgmp_trap_recv_value(struct kgmp_task *task);
s64 kgmp_trap_try_send(struct kgmp_task *task);
s64 kgmp_trap_try_recv(struct kgmp_task *task);
s64 kgmp_trap_select(struct kgmp_task *task);
s64 kgmp_trap_wait(struct kgmp_task *task);
s64 kgmp_trap_wake_one(struct kgmp_task *task);
s64 kgmp_trap_wake_all(struct kgmp_task *task);

static inline struct kgmp_sync *kgmp_task_sync(const struct kgmp_task *task)
{
	return &kgmp_task_runtime(task)->sync;
}

/* The commonest traps are inline, and so is kgmp_trap_finish_transfer(), which resumes them. */
static __always_inline s64 kgmp_finish_transfer(struct kgmp_task *task)
{
	struct kgmp_chan_op *op = kgmp_task_wait(task, struct kgmp_chan_op);

	task->step.value = op->value;
	return kgmp_chan_finish(&task->g, op);
}

static __always_inline s64 kgmp_trap_send(struct kgmp_task *task)
{
	struct kgmp_chan_op *op = kgmp_task_wait(task, struct kgmp_chan_op);
	int err;

	op->handle = task->step.args[0];
	op->value = task->step.args[1];
	if (unlikely(kgmp_chan_has_ring(op->handle)))
		kgmp_permit_grant(task);
	err = kgmp_chan_send(&kgmp_task_sync(task)->chans, &task->g, op);
	return err == -EINPROGRESS ? kgmp_task_park(task, kgmp_trap_finish_transfer) : err;
}

static __always_inline s64 kgmp_trap_recv(struct kgmp_task *task)
{
	struct kgmp_chan_op *op = kgmp_task_wait(task, struct kgmp_chan_op);
	int err;

	op->handle = task->step.args[0];
	/* Otherwise a failed receive would show the task what its last wait left here. */
	op->value = 0;
	if (unlikely(kgmp_chan_has_ring(op->handle)))
		kgmp_permit_grant(task);
	err = kgmp_chan_recv(&kgmp_task_sync(task)->chans, &task->g, op);
	task->step.value = op->value;
	return err == -EINPROGRESS ? kgmp_task_park(task, kgmp_trap_finish_transfer) : err;
}

#endif
