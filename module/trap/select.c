// SPDX-License-Identifier: GPL-2.0-only
/* The select trap: reads the cases from the arena, and joins descriptors to channels. */
#include "io/netpoll.h"
#include "trap/sync.h"

/* Cases copied from the arena at a time. */
#define CASE_BATCH 8

static_assert(KGMP_WATCH_WOKEN == KGMP_SELECT_RETRY);
static_assert(sizeof(struct kgmp_watch) <= sizeof_field(struct kgmp_select_arm, state));

static struct kgmp_fdtable *fds_of(struct kgmp_g *g)
{
	return &kgmp_task_runtime(kgmp_task_of(g))->fds;
}

static int descriptor_poll(struct kgmp_g *self, void *watch)
{
	__poll_t events = kgmp_watch_poll(watch, fds_of(self), self);

	if (events & EPOLLNVAL)
		return -EBADF;
	return events ? 0 : -EAGAIN;
}

static void descriptor_watch(struct kgmp_g *self, void *watch)
{
	kgmp_watch_start(watch, fds_of(self), self);
}

static void descriptor_unwatch(void *watch)
{
	kgmp_watch_stop(watch);
}

static const struct kgmp_select_source descriptors = {
	.poll = descriptor_poll,
	.watch = descriptor_watch,
	.unwatch = descriptor_unwatch,
};

static int add_case(struct kgmp_select *select, u32 index, const struct kgmp_select_case *c)
{
	int op = c->op & ~KGMP_SELECT_PLAIN;

	if (op == KGMP_SELECT_SEND || op == KGMP_SELECT_RECV) {
		if (c->chan)
			kgmp_select_add_chan(select, index, c->chan, op == KGMP_SELECT_SEND,
					     c->value,
					     op == c->op ? KGMP_CHAN_EITHER : KGMP_CHAN_PLAIN);
	} else if (c->op == KGMP_SELECT_READABLE || c->op == KGMP_SELECT_WRITABLE) {
		if (c->fd >= 0)
			kgmp_watch_init(kgmp_select_add_external(select, index, &descriptors),
					c->fd, c->op == KGMP_SELECT_READABLE ? EPOLLIN : EPOLLOUT);
	} else {
		return -EINVAL;
	}
	return 0;
}

static int add_cases(struct kgmp_select *select, const struct kgmp_arena *arena, u64 address,
		     u32 count)
{
	struct kgmp_select_case batch[CASE_BATCH] __uninitialized;
	int err = 0;

	for (u32 first = 0; !err && first < count; first += CASE_BATCH) {
		u32 n = min_t(u32, count - first, CASE_BATCH);

		err = kgmp_arena_read(arena, batch, address + first * sizeof(*batch),
				      n * sizeof(*batch));
		for (u32 i = 0; !err && i < n; i++)
			err = add_case(select, first + i, &batch[i]);
	}
	return err;
}

/* Returns the chosen case's index. The arena's extent only grows, so the case is still in it. */
static s64 report_chosen(struct kgmp_task *task, const struct kgmp_select *select)
{
	const struct kgmp_arena *arena = &kgmp_task_runtime(task)->arena;
	const struct kgmp_select_arm *arm = select->chosen;
	u64 address = task->step.args[0] + arm->index * sizeof(struct kgmp_select_case);
	s32 *status = kgmp_arena_word(arena, address + offsetof(struct kgmp_select_case, status),
				      sizeof(*status));

	WRITE_ONCE(*status, select->status);
	if (!arm->external && !arm->op.send && arm->op.kind != KGMP_CHAN_SIZED) {
		u64 *value = kgmp_arena_word(arena,
					     address + offsetof(struct kgmp_select_case, value),
					     sizeof(*value));

		WRITE_ONCE(*value, select->status ? 0 : arm->op.value);
	}
	return arm->index;
}

static s64 resume_select(struct kgmp_task *task);

static s64 park_or_finish(struct kgmp_task *task, struct kgmp_select *select, int err)
{
	s64 result;

	if (err == -EINPROGRESS) {
		*kgmp_task_wait(task, struct kgmp_select *) = select;
		return kgmp_task_park(task, resume_select);
	}
	result = err ?: report_chosen(task, select);
	kgmp_select_put(&kgmp_task_sync(task)->selects, select);
	return result;
}

static s64 resume_select(struct kgmp_task *task)
{
	struct kgmp_select *select = *kgmp_task_wait(task, struct kgmp_select *);

	return park_or_finish(task, select, kgmp_select_resume(select, &task->g));
}

s64 kgmp_trap_select(struct kgmp_task *task)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	u64 address = task->step.args[0], count = task->step.args[1];
	struct kgmp_select *select;
	int err;

	if (count > rt->limits.select_cases)
		return -EINVAL;
	if (!IS_ALIGNED(address, sizeof(u64)))
		return -EFAULT;
	select = kgmp_select_get(&rt->sync.selects, count);
	if (unlikely(!select))
		select = kgmp_may_sleep(task, kgmp_select_create(&rt->sync.selects, count));
	if (!select)
		return -ENOMEM;
	err = add_cases(select, &rt->arena, address, count);
	if (!err)
		err = kgmp_select_begin(select, &rt->sync.chans, &task->g, task->step.args[2]);
	return park_or_finish(task, select, err);
}
