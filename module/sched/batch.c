// SPDX-License-Identifier: GPL-2.0-only
/*
 * Batching: fewer wake-ups while requests keep coming.
 *
 * An M that wakes takes the CPU from the thread that is on it. If that thread is sending requests,
 * the M serves one, sleeps, and is woken by the next: two context switches for each. So an M that
 * often sleeps while others want its CPU becomes SCHED_BATCH. It then runs when they pause, and
 * finds many requests waiting.
 *
 * Batching can also hurt. Beside a thread that only computes, each request would wait for that
 * thread's time slice. And a client that waits for each reply never has more than one request
 * pending. So the M gives up if it waits much longer than it works, or finds only one G each time,
 * and it pauses for longer after each failure. It also stops when the requests stop, and shortly
 * before a timer is due, so that timers are not late.
 */
#include <linux/sched/stat.h>
#include <uapi/linux/sched/types.h>

#include "sched/sched.h"

/* Batching starts after SLEEPS such sleeps in one window, and ends after a window without work. */
#define SLEEPS 8
#define WINDOW_MS 20

/* The M may wait for this many times as long as it works, plus its credit. */
#define WAIT_FACTOR 4
#define FIRST_CREDIT_NS NSEC_PER_MSEC
#define MAX_CREDIT_NS (8 * NSEC_PER_MSEC)

#define MAX_PAUSE (2 * HZ)

/* Leaves alone an M to which an administrator has given some other policy. */
static bool change_policy(unsigned int from, unsigned int to)
{
	struct sched_attr attr = { .sched_policy = to, .sched_nice = task_nice(current) };

	return current->policy == from && !sched_setattr_nocheck(current, &attr);
}

void kgmp_batch_stop(struct kgmp_batch *batch)
{
	change_policy(SCHED_BATCH, SCHED_NORMAL);
	batch->on = false;
	batch->sleeps = 0;
}

static void start(struct kgmp_batch *batch)
{
	batch->on = change_policy(SCHED_NORMAL, SCHED_BATCH);
	batch->credit_ns = FIRST_CREDIT_NS;
	batch->woke_at = ktime_get_mono_fast_ns();
	batch->since = jiffies;
	batch->sleeps = 0;
}

static void give_up(struct kgmp_batch *batch)
{
	bool has_paid = time_after(jiffies, batch->since + batch->pause);

	kgmp_batch_stop(batch);
	batch->pause = max(has_paid ? batch->pause / 2 : min(2 * batch->pause, MAX_PAUSE),
			   msecs_to_jiffies(WINDOW_MS));
	batch->since = jiffies + batch->pause;
}

/* Whether a timer is due before the batching would end for lack of work. */
static bool timer_is_near(const struct kgmp_p *p)
{
	ktime_t alarm_at = kgmp_peek(p->timers.alarm_at);

	return alarm_at != KTIME_MAX && alarm_at < ktime_add_ms(ktime_get(), 2 * WINDOW_MS);
}

static bool sleeps_often_in_company(struct kgmp_batch *batch)
{
	if (single_task_running())
		return false;
	/* During a pause, the window has yet to begin. */
	if (batch->since - jiffies - 1 < MAX_PAUSE)
		return false;
	if (jiffies - batch->since > msecs_to_jiffies(WINDOW_MS)) {
		batch->since = jiffies;
		batch->sleeps = 0;
	}
	return ++batch->sleeps >= SLEEPS;
}

static u64 runs_of(const struct kgmp_p *p)
{
	return kgmp_peek(p->events[KGMP_EVENT_run]);
}

/* Starts or stops batching when the M runs out of work. It is the resident of @p, if any. */
void kgmp_batch_review(struct kgmp_batch *batch, const struct kgmp_p *p)
{
	s64 worked_ns;

	if (!batch->on) {
		if (p && sleeps_often_in_company(batch) && !timer_is_near(p))
			start(batch);
		return;
	}
	worked_ns = ktime_get_mono_fast_ns() - batch->woke_at;
	batch->credit_ns = min_t(s64, batch->credit_ns + WAIT_FACTOR * worked_ns, MAX_CREDIT_NS);
	batch->sleeps = p && runs_of(p) - batch->runs <= 1 ? batch->sleeps + 1 : 0;
	if (batch->credit_ns < 0 || batch->sleeps >= SLEEPS)
		give_up(batch);
	else if (!p || timer_is_near(p))
		kgmp_batch_stop(batch);
}

/* schedule(), for an M that is batching. */
void kgmp_batch_sleep(struct kgmp_batch *batch)
{
	if (!schedule_timeout(msecs_to_jiffies(WINDOW_MS)))
		kgmp_batch_stop(batch);
}

/* Takes the M's wait for the CPU from its credit. The M is about to take up @p. */
void kgmp_batch_woke(struct kgmp_batch *batch, const struct kgmp_p *p)
{
	u64 awake_at = kgmp_peek(p->awake_at);
	bool was_handed_off = awake_at < batch->woke_at;

	batch->woke_at = ktime_get_mono_fast_ns();
	batch->runs = runs_of(p);
	/* A P that was handed off woke before the M slept, so awake_at is no measure then. */
	if (!was_handed_off)
		batch->credit_ns -= batch->woke_at - awake_at;
}
