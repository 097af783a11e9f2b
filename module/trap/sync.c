// SPDX-License-Identifier: GPL-2.0-only
/* The traps for channels, and for waiting on an address. */
#include "trap/sync.h"

s64 kgmp_trap_chan_make(struct kgmp_task *task)
{
	struct kgmp_chan_table *chans = &kgmp_task_sync(task)->chans;

	/* This also covers the wait for another task that is growing the table. */
	return kgmp_may_sleep(task, kgmp_chan_make(chans, task->step.args[0]));
}

static const struct kgmp_arena *arena_of(struct kgmp_g *self)
{
	return &kgmp_task_runtime(kgmp_task_of(self))->arena;
}

static bool arena_holds(struct kgmp_g *self, u64 address, size_t size)
{
	return kgmp_arena_holds(arena_of(self), address, size);
}

static void arena_read(struct kgmp_g *self, void *to, u64 address, size_t size)
{
	WARN_ON_ONCE(kgmp_arena_read(arena_of(self), to, address, size));
}

static void arena_write(struct kgmp_g *self, u64 address, const void *from, size_t size)
{
	WARN_ON_ONCE(kgmp_arena_write(arena_of(self), address, from, size));
}

static u64 *arena_word(struct kgmp_g *self, u64 address)
{
	return kgmp_arena_word(arena_of(self), address, sizeof(u64));
}

static const struct kgmp_chan_memory arena_memory = {
	.holds = arena_holds,
	.read = arena_read,
	.write = arena_write,
	.word = arena_word,
};

s64 kgmp_trap_chan_make_sized(struct kgmp_task *task)
{
	struct kgmp_chan_table *chans = &kgmp_task_sync(task)->chans;
	u64 size = task->step.args[0], capacity = task->step.args[1];

	return kgmp_may_sleep(task, kgmp_chan_make_sized(chans, capacity, size, &arena_memory));
}

s64 kgmp_trap_chan_make_ring(struct kgmp_task *task)
{
	struct kgmp_runtime *rt = kgmp_task_runtime(task);
	u64 capacity = task->step.args[0], ring = task->step.args[1], slots = task->step.args[2];
	int err = kgmp_permits_locate(rt, task->step.args[3]);

	if (err)
		return err;
	return kgmp_may_sleep(task, kgmp_chan_make_ring(&rt->sync.chans, &task->g, capacity, ring,
							slots, &arena_memory));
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
	return kgmp_finish_transfer(task);
}

static struct kgmp_chan_op *start_op(struct kgmp_task *task, bool send, u64 value)
{
	struct kgmp_chan_op *op = kgmp_task_wait(task, struct kgmp_chan_op);

	op->handle = task->step.args[0];
	op->value = value;
	op->send = send;
	op->kind = KGMP_CHAN_PLAIN;
	return op;
}

static s64 copy_value(struct kgmp_task *task, bool send)
{
	int err = kgmp_chan_copy(&kgmp_task_sync(task)->chans, &task->g,
				 start_op(task, send, task->step.args[1]));

	return err == -EINPROGRESS ? kgmp_task_park(task, kgmp_trap_finish_transfer) : err;
}

s64 kgmp_trap_send_value(struct kgmp_task *task)
{
	return copy_value(task, true);
}

s64 kgmp_trap_recv_value(struct kgmp_task *task)
{
	return copy_value(task, false);
}

s64 kgmp_trap_try_send(struct kgmp_task *task)
{
	return kgmp_chan_try(&kgmp_task_sync(task)->chans, &task->g,
			     start_op(task, true, task->step.args[1]));
}

s64 kgmp_trap_try_recv(struct kgmp_task *task)
{
	struct kgmp_chan_op *op = start_op(task, false, 0);
	u64 address = task->step.args[1];
	int err;

	if (address && !arena_holds(&task->g, address, sizeof(op->value)))
		return -EFAULT;
	err = kgmp_chan_try(&kgmp_task_sync(task)->chans, &task->g, op);
	if (!err && address)
		arena_write(&task->g, address, &op->value, sizeof(op->value));
	return err;
}

static s64 finish_word_wait(struct kgmp_task *task)
{
	return kgmp_word_finish(&kgmp_task_sync(task)->words, &task->g,
				kgmp_task_wait(task, struct kgmp_word_waiter));
}

/* A hint that spares most waits ids.lock, which all Ps share. Tasks are SLAB_TYPESAFE_BY_RCU. */
static bool holder_seems_busy(struct kgmp_runtime *rt, const u32 *word)
{
	const struct kgmp_g *g;
	void **slot;

	if (!word)
		return false;
	guard(rcu)();
	slot = kgmp_slot(&rt->group.ids.gs, READ_ONCE(*word) & KGMP_ID_INDEX_MAX);
	g = slot ? kgmp_peek(*slot) : NULL;
	return g && !xa_is_value(g) && kgmp_g_is_busy(g);
}

/* The lock word is most often the one that @wait is for, and then needs no second lookup. */
static void hasten_holder(struct kgmp_runtime *rt, u64 lock, const struct kgmp_word_wait *wait)
{
	const u32 *word = lock == wait->key ? wait->word :
					      kgmp_arena_word(&rt->arena, lock, sizeof(*word));
	s64 holder;

	if (likely(!holder_seems_busy(rt, word)))
		return;
	scoped_guard(spinlock, &rt->group.ids.lock)
		holder = kgmp_lock_holder(rt, lock);
	if (holder > 0)
		kgmp_hasten(&rt->group, holder);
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

	if (((reason < KGMP_WAIT_MUTEX || reason > KGMP_WAIT_ONCE) && reason != KGMP_WAIT_SCOPE) ||
	    flags & ~(u64)(KGMP_WAIT_INTERRUPTIBLE | KGMP_WAIT_AT_FRONT | KGMP_WAIT_FOR_LOCK))
		return -EINVAL;
	if (!wait.word)
		return -EFAULT;
	err = kgmp_word_begin(&kgmp_task_sync(task)->words, &task->g,
			      kgmp_task_wait(task, struct kgmp_word_waiter), &wait);
	if (err != -EINPROGRESS)
		return err;
	if (flags & KGMP_WAIT_FOR_LOCK)
		hasten_holder(kgmp_task_runtime(task), task->step.args[5], &wait);
	return kgmp_task_park(task, finish_word_wait);
}

s64 kgmp_trap_wake_one(struct kgmp_task *task)
{
	return kgmp_word_wake_one(&kgmp_task_sync(task)->words, &task->g, task->step.args[0]);
}

s64 kgmp_trap_wake_all(struct kgmp_task *task)
{
	return kgmp_word_wake_all(&kgmp_task_sync(task)->words, &task->g, task->step.args[0]);
}
