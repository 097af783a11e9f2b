// SPDX-License-Identifier: MIT
/*
 * POSIX's condition variables. A waiter reads the count of signals while it still holds the mutex,
 * and then waits for that count to change. So it misses no signal that follows its unlock.
 */
#include "common.h"

struct __attribute__((may_alias)) cond {
	uint32_t signals;
	uint32_t visitors;
	clockid_t clock;
};

DEFINE_INSIDE(cond, pthread_cond_t)

int pthread_cond_init(pthread_cond_t *restrict cond, const pthread_condattr_t *restrict attr)
{
	*cond_of(cond) = (struct cond){ .clock = attr ? (clockid_t)attr->__attr : CLOCK_REALTIME };
	return 0;
}

int pthread_cond_destroy(pthread_cond_t *cond)
{
	visitors_await(&cond_of(cond)->visitors);
	return 0;
}

static inline __attribute__((always_inline)) int await_signal(struct cond *cond,
							      pthread_mutex_t *mutex,
							      struct timeout timeout)
{
	uint32_t signals = load(&cond->signals);
	unsigned int depth;
	int err;

	visitor_enter(&cond->visitors);
	err = __kgmp_mutex_leave(mutex, &depth);
	if (err) {
		visitor_leave(&cond->visitors);
		return err;
	}
	err = await_change(&cond->signals, signals, KGMP_WAIT_COND, timeout);
	visitor_leave(&cond->visitors);
	__kgmp_mutex_return(mutex, depth);
	return err;
}

int pthread_cond_wait(pthread_cond_t *restrict cond, pthread_mutex_t *restrict mutex)
{
	return await_signal(cond_of(cond), mutex, NEVER);
}

int pthread_cond_timedwait(pthread_cond_t *restrict cond, pthread_mutex_t *restrict mutex,
			   const struct timespec *restrict when)
{
	return await_signal(cond_of(cond), mutex, (struct timeout){ cond_of(cond)->clock, when });
}

/* Counts a signal, and returns the word that the waiters watch. NULL if no task waits. */
static uint32_t *announce(struct cond *cond)
{
	if (!load(&cond->visitors))
		return NULL;
	fetch_add(&cond->signals, 1);
	return &cond->signals;
}

int pthread_cond_signal(pthread_cond_t *cond)
{
	uint32_t *word = announce(cond_of(cond));

	if (word)
		wake_one(word);
	return 0;
}

int pthread_cond_broadcast(pthread_cond_t *cond)
{
	uint32_t *word = announce(cond_of(cond));

	if (word)
		wake_all(word);
	return 0;
}
