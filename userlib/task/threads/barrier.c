// SPDX-License-Identifier: MIT
/* POSIX's barriers. */
#include <limits.h>

#include "common.h"

struct __attribute__((may_alias)) barrier {
	struct kgmp_mutex lock;
	uint32_t count, arrived;
	uint32_t round;
	uint32_t visitors;
};

DEFINE_INSIDE(barrier, pthread_barrier_t)

int pthread_barrier_init(pthread_barrier_t *restrict barrier,
			 const pthread_barrierattr_t *restrict attr, unsigned int count)
{
	(void)attr;
	if (!count || count > INT_MAX)
		return EINVAL;
	*barrier_of(barrier) = (struct barrier){ .count = count };
	return 0;
}

int pthread_barrier_destroy(pthread_barrier_t *barrier)
{
	visitors_await(&barrier_of(barrier)->visitors);
	return 0;
}

int pthread_barrier_wait(pthread_barrier_t *outside)
{
	struct barrier *barrier = barrier_of(outside);
	uint32_t round;
	bool is_last;

	visitor_enter(&barrier->visitors);
	kgmp_lock(&barrier->lock);
	round = load(&barrier->round);
	is_last = ++barrier->arrived == barrier->count;
	if (is_last) {
		barrier->arrived = 0;
		fetch_add(&barrier->round, 1);
	}
	kgmp_unlock(&barrier->lock);
	if (is_last)
		wake_all(&barrier->round);
	while (load(&barrier->round) == round)
		await_change(&barrier->round, round, KGMP_WAIT_WAITGROUP, NEVER);
	visitor_leave(&barrier->visitors);
	return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}
