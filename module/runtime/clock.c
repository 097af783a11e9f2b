// SPDX-License-Identifier: GPL-2.0-only
/*
 * An hrtimer follows its clock when the clock is set or the system is suspended. A runtime has one
 * hrtimer for each clock, not for each sleeper, so that a jump cannot fire a million at once.
 */
#include "compat.h"
#include "runtime/task.h"

/* Sleepers that one interrupt wakes, and the pause before the next one goes on. */
#define WAKE_BATCH 64
#define BATCH_PAUSE (100 * NSEC_PER_USEC)

static const clockid_t jumping[KGMP_JUMPING_CLOCKS] = { CLOCK_REALTIME, CLOCK_BOOTTIME, CLOCK_TAI };

struct sleeper {
	struct timerqueue_node node;
	struct kgmp_clock *clock;
	struct kgmp_g *g;
};

/* The time, or -EINVAL for a clock that tasks do not have. */
ktime_t kgmp_clock_read(u64 id)
{
	switch (id) {
	case CLOCK_MONOTONIC:
		return ktime_get();
	case CLOCK_REALTIME:
		return ktime_get_real();
	case CLOCK_BOOTTIME:
		return ktime_get_boottime();
	case CLOCK_TAI:
		return ktime_get_clocktai();
	default:
		return -EINVAL;
	}
}

static enum hrtimer_restart wake_due(struct hrtimer *alarm)
{
	struct kgmp_clock *clock = container_of(alarm, struct kgmp_clock, alarm);
	ktime_t now = kgmp_clock_read(clock->id);
	struct timerqueue_node *node;
	int budget = WAKE_BATCH;

	guard(spinlock_irqsave)(&clock->lock);
	while ((node = timerqueue_getnext(&clock->sleepers)) && node->expires <= now && budget--) {
		struct kgmp_g *g = container_of(node, struct sleeper, node)->g;

		timerqueue_del(&clock->sleepers, node);
		if (kgmp_claim(g, 0))
			kgmp_ready(NULL, g);
	}
	if (node)
		hrtimer_start(alarm, max(node->expires, kgmp_clock_read(clock->id) + BATCH_PAUSE),
			      HRTIMER_MODE_ABS);
	return HRTIMER_NORESTART;
}

void kgmp_clocks_init(struct kgmp_clocks *clocks)
{
	for (int i = 0; i < KGMP_JUMPING_CLOCKS; i++) {
		struct kgmp_clock *clock = &clocks->each[i];

		clock->id = jumping[i];
		spin_lock_init(&clock->lock);
		timerqueue_init_head(&clock->sleepers);
		hrtimer_setup(&clock->alarm, wake_due, clock->id, HRTIMER_MODE_ABS);
	}
}

/* No task may be left. */
void kgmp_clocks_fini(struct kgmp_clocks *clocks)
{
	for (int i = 0; i < KGMP_JUMPING_CLOCKS; i++)
		hrtimer_cancel(&clocks->each[i].alarm);
}

/* An interrupted sleeper leaves the alarm set, which costs one needless interrupt. */
static s64 sleep_ended(struct kgmp_task *task)
{
	struct sleeper *sleeper = kgmp_task_wait(task, struct sleeper);

	guard(spinlock_irqsave)(&sleeper->clock->lock);
	if (timerqueue_node_queued(&sleeper->node))
		timerqueue_del(&sleeper->clock->sleepers, &sleeper->node);
	return task->g.wait_result;
}

/* Serves a trap by parking @task. @id is a clock that can be read, and not CLOCK_MONOTONIC. */
s64 kgmp_clock_sleep(struct kgmp_task *task, clockid_t id, ktime_t until)
{
	struct sleeper *sleeper = kgmp_task_wait(task, struct sleeper);
	struct kgmp_clock *clock = kgmp_task_runtime(task)->clocks.each;

	while (clock->id != id)
		clock++;
	*sleeper = (struct sleeper){ .node.expires = until, .clock = clock, .g = &task->g };
	timerqueue_init(&sleeper->node);

	guard(spinlock_irqsave)(&clock->lock);
	kgmp_wait_open(&task->g, KGMP_WAIT_SLEEP, KTIME_MAX);
	if (timerqueue_add(&clock->sleepers, &sleeper->node))
		hrtimer_start(&clock->alarm, until, HRTIMER_MODE_ABS);
	return kgmp_task_park(task, sleep_ended);
}
