// SPDX-License-Identifier: GPL-2.0-only
/* Ending waits, and showing them to observers. park.h has the protocol. */
#include <kunit/visibility.h>

#include "sched/runq.h"

static __always_inline void ready(struct kgmp_p *p, struct kgmp_g *waker, struct kgmp_g *g)
{
	kgmp_note(wake, p, g, waker);
	if (!kgmp_ready_publish(g))
		return;
	if (p)
		kgmp_runq_put_next(p, g);
	else
		kgmp_inbox_put(g);
}

void kgmp_ready(struct kgmp_g *self, struct kgmp_g *g)
{
	ready(self ? self->m->p : NULL, self, g);
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_ready);

/* As kgmp_ready(), for an M that runs no G. @p is its own P, or NULL. */
void kgmp_ready_on(struct kgmp_p *p, struct kgmp_g *g)
{
	ready(p, NULL, g);
}

/* The slow path of kgmp_park_commit(): the wait has a time limit, or is interrupted already. */
void kgmp_park_arm(struct kgmp_g *g)
{
	ktime_t until = g->timer.expires;
	int interruption = 0;

	if (atomic_long_read(&g->wait) & KGMP_G_INTERRUPTIBLE) {
		until = min(until, g->deadline);
		if (unlikely(kgmp_g_cancelled(g)))
			interruption = -ECANCELED;
	}
	if (unlikely(READ_ONCE(g->group->stopping)))
		interruption = -ESHUTDOWN;

	if (unlikely(interruption)) {
		if (kgmp_claim(g, interruption))
			kgmp_ready(NULL, g);
	} else if (until != KTIME_MAX) {
		kgmp_timer_add(g, until);
	}
}

/*
 * Ends the wait or blocking call of @g, if its id is still @id. The caller has set cancelled_id or
 * stopping, so a wait that opens later ends by itself.
 */
void kgmp_interrupt(struct kgmp_g *g, s64 id, int result)
{
	long needed = result == -ESHUTDOWN ? KGMP_G_OPEN : KGMP_G_OPEN | KGMP_G_INTERRUPTIBLE;
	long wait;

	/* Pairs with the barriers in kgmp_wait_open() and kgmp_turn_take(). */
	smp_mb();
	if (READ_ONCE(g->blocked))
		kgmp_block_interrupt(g, id);
	do {
		/* Pairs with kgmp_wait_open(): a later life's wait comes with its new id. */
		wait = atomic_long_read_acquire(&g->wait);
		if ((wait & needed) != needed || READ_ONCE(g->id) != id)
			return;
	} while (!kgmp_try_claim(g, &wait, result));
	kgmp_ready(NULL, g);
}

/* A snapshot, for observers. */
enum kgmp_task_state kgmp_g_state(const struct kgmp_g *g)
{
	if ((atomic_long_read_acquire(&g->wait) & (KGMP_G_OPEN | KGMP_G_ON_M)) == KGMP_G_OPEN)
		return KGMP_TASK_WAITING;
	if (READ_ONCE(g->blocked))
		return KGMP_TASK_BLOCKED;
	return READ_ONCE(g->m) ? KGMP_TASK_RUNNING : KGMP_TASK_RUNNABLE;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_g_state);

/* Fills in the fields that every G has, and zeroes those that only a runtime's task has. */
void kgmp_g_describe(const struct kgmp_g *g, struct kgmp_task_info *info)
{
	u64 waits = (unsigned long)atomic_long_read_acquire(&g->wait) / KGMP_G_SERIAL;
	enum kgmp_task_state state = kgmp_g_state(g);

	*info = (struct kgmp_task_info){
		.id = READ_ONCE(g->id),
		.proc = READ_ONCE(g->proc),
		.state = state,
		.waits = waits,
	};
	if (state == KGMP_TASK_WAITING)
		info->reason = READ_ONCE(g->reason);
	if (state == KGMP_TASK_WAITING || state == KGMP_TASK_BLOCKED)
		info->wait_ns = jiffies64_to_nsecs((u32)(jiffies - READ_ONCE(g->parked_at)));
}

/**
 * kgmp_park_prepare() - open a wait
 * @self: The running G. Its step must now return KGMP_PARK.
 * @until: When to wake it anyway, on CLOCK_MONOTONIC, or KTIME_MAX.
 *
 * As with prepare_to_wait(), test the condition after this call. If it holds
 * already, call kgmp_wake() on @self, and return KGMP_PARK all the same.
 */
void kgmp_park_prepare(struct kgmp_g *self, ktime_t until)
{
	kgmp_wait_open(self, KGMP_WAIT_KERNEL, until);
}
EXPORT_SYMBOL_GPL(kgmp_park_prepare);

/**
 * kgmp_park_result() - why the last wait ended
 * @self: The running G.
 *
 * Return: 0 if it was woken, -ETIME if its time came, or as kgmp_interrupted().
 */
int kgmp_park_result(struct kgmp_g *self)
{
	return self->wait_result;
}
EXPORT_SYMBOL_GPL(kgmp_park_result);

/**
 * kgmp_wake_from() - end a G's wait, and run it next on this P
 * @self: The running G, from whose step this is called.
 * @g: As for kgmp_wake().
 *
 * Return: As kgmp_wake().
 */
bool kgmp_wake_from(struct kgmp_g *self, struct kgmp_g *g)
{
	/* The caller's condition is set before the wait is read. Pairs with kgmp_wait_open(). */
	smp_mb();
	if (!kgmp_claim(g, 0))
		return false;
	kgmp_ready(self, g);
	return true;
}
EXPORT_SYMBOL_GPL(kgmp_wake_from);

/**
 * kgmp_wake() - end a G's wait
 * @g: The G. The caller keeps it from being freed.
 *
 * Context: Any but NMI.
 * Return: False if it had no wait open, or another waker was first.
 */
bool kgmp_wake(struct kgmp_g *g)
{
	return kgmp_wake_from(NULL, g);
}
EXPORT_SYMBOL_GPL(kgmp_wake);

/**
 * kgmp_interrupted() - whether a G has been asked to stop
 * @self: The running G.
 *
 * Return: 0; -ECANCELED after kgmp_cancel(); -ESHUTDOWN once its group drains,
 * when it must exit soon. From then on each of its waits ends at once.
 */
int kgmp_interrupted(struct kgmp_g *self)
{
	return kgmp_g_interrupted(self);
}
EXPORT_SYMBOL_GPL(kgmp_interrupted);
