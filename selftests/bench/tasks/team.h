/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up what a team of tasks found: expect() them, each finish()es, collect() the sum. */
#ifndef TEAM_H
#define TEAM_H

#include <kgmp/task.h>

static struct kgmp_waitgroup running;
static long total;

static inline void finish(long part)
{
	__atomic_fetch_add(&total, part, __ATOMIC_RELAXED);
	kgmp_wg_done(&running);
}

static inline void expect(long tasks)
{
	total = 0;
	kgmp_wg_add(&running, tasks);
}

static inline long collect(void)
{
	kgmp_wg_wait(&running);
	return total;
}

/* How long after it was due a sleep ends. */
static inline int64_t sleep_lateness(int64_t duration)
{
	int64_t due = kgmp_now() + duration;

	kgmp_sleep(duration);
	return kgmp_now() - due;
}

#endif
