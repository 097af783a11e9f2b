// SPDX-License-Identifier: MIT
/* Waits with a time limit. Each sets the task's deadline, and restores the old one afterwards. */
#include <sys/param.h>

#include "common.h"

/* In a cancelled task, every wait that a deadline could end fails at once. So such a task polls. */
#define POLL_INTERVAL KGMP_MILLISECOND
/* Longer waits are made in several parts, so no sum of times overflows. */
#define LONGEST_SECONDS (1L << 30)

struct watch {
	uint32_t *word;
	uint32_t value;
	enum kgmp_wait_reason reason;
};

static int64_t time_left(struct timeout timeout)
{
	struct timespec now;

	clock_gettime(timeout.clock, &now);
	if (timeout.when->tv_sec < now.tv_sec)
		return 0;
	return MIN(timeout.when->tv_sec - now.tv_sec, LONGEST_SECONDS) * KGMP_SECOND +
	       timeout.when->tv_nsec - now.tv_nsec;
}

/*
 * Calls @attempt until it returns 0 or the time is up. @attempt must wait interruptibly, and must
 * succeed even after the deadline if it need not wait.
 */
int __kgmp_attempt_until(struct timeout timeout, int (*attempt)(void *), void *arg)
{
	int64_t deadline, left;
	int shield, err;

	if (timeout.when->tv_nsec < 0 || timeout.when->tv_nsec >= KGMP_SECOND)
		return EINVAL;
	shield = kgmp_shield(0);
	deadline = kgmp_set_deadline(KGMP_FOREVER);
	do {
		left = time_left(timeout);
		kgmp_set_deadline(kgmp_now() + MAX(left, 0));
		err = attempt(arg);
		if (err == -ECANCELED && left > 0) {
			kgmp_shield(1);
			kgmp_sleep(MIN(left, POLL_INTERVAL));
			kgmp_shield(0);
		}
	} while (err && left > 0);
	kgmp_set_deadline(deadline);
	kgmp_shield(shield);
	return err ? ETIMEDOUT : 0;
}

static int await_once(void *arg)
{
	const struct watch *watch = arg;
	int err;

	if (load(watch->word) != watch->value)
		return 0;
	err = wait_while(watch->word, ~0U, watch->value, watch->reason, KGMP_WAIT_INTERRUPTIBLE);
	return err == -EAGAIN ? 0 : err;
}

int __kgmp_await_until(uint32_t *word, uint32_t value, enum kgmp_wait_reason reason,
		       struct timeout timeout)
{
	return __kgmp_attempt_until(timeout, await_once, &(struct watch){ word, value, reason });
}
