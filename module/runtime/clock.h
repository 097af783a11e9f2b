/* SPDX-License-Identifier: GPL-2.0-only */
/* Sleeping until a time on a clock that can jump, as the scheduler's monotonic one cannot. */
#ifndef _KGMP_RUNTIME_CLOCK_H
#define _KGMP_RUNTIME_CLOCK_H

#include <linux/hrtimer.h>
#include <linux/spinlock.h>
#include <linux/timerqueue.h>

struct kgmp_task;

#define KGMP_JUMPING_CLOCKS 3

struct kgmp_clock {
	spinlock_t lock; /* for @sleepers, and for setting @alarm */
	struct timerqueue_head sleepers;
	struct hrtimer alarm;
	clockid_t id;
};

/* The clocks of one runtime. */
struct kgmp_clocks {
	struct kgmp_clock each[KGMP_JUMPING_CLOCKS];
};

void kgmp_clocks_init(struct kgmp_clocks *clocks);
void kgmp_clocks_fini(struct kgmp_clocks *clocks);
ktime_t kgmp_clock_read(u64 id);
s64 kgmp_clock_sleep(struct kgmp_task *task, clockid_t id, ktime_t until);

#endif
