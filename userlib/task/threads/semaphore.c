// SPDX-License-Identifier: MIT
/* POSIX's unnamed semaphores. The state has the value in its low half, and counts waiters above. */
#include <limits.h>
#include <semaphore.h>

#include "common.h"

#define WAITER (1ULL << 32)

/* A sem_t is aligned to only 4 bytes, so the state lies at its first multiple of 8. */
static uint64_t *state_of(sem_t *semaphore)
{
	return (uint64_t *)((char *)semaphore + (uintptr_t)semaphore % sizeof(uint64_t));
}

static int result_of(int err)
{
	if (!err)
		return 0;
	errno = err;
	return -1;
}

int sem_init(sem_t *semaphore, int is_shared, unsigned int value)
{
	if (value > SEM_VALUE_MAX)
		return result_of(EINVAL);
	exchange(state_of(semaphore), value);
	return result_of(is_shared ? ENOSYS : 0);
}

int sem_destroy(sem_t *semaphore)
{
	return result_of(load(state_of(semaphore)) >= WAITER ? EBUSY : 0);
}

int sem_getvalue(sem_t *restrict semaphore, int *restrict value)
{
	*value = (int)load(state_of(semaphore));
	return 0;
}

int sem_post(sem_t *semaphore)
{
	uint64_t *state = state_of(semaphore), old = load(state);

	do {
		if ((uint32_t)old == SEM_VALUE_MAX)
			return result_of(EOVERFLOW);
	} while (!replace(state, &old, old + 1));
	if (old >= WAITER)
		wake_one(low_half(state));
	return 0;
}

static bool take(uint64_t *state)
{
	uint64_t old = load(state);

	while ((uint32_t)old)
		if (replace(state, &old, old - 1))
			return true;
	return false;
}

int sem_trywait(sem_t *semaphore)
{
	return result_of(take(state_of(semaphore)) ? 0 : EAGAIN);
}

static inline __attribute__((always_inline)) int await_post(uint64_t *state, struct timeout timeout)
{
	int err = 0;

	if (take(state))
		return 0;
	fetch_add(state, WAITER);
	while (!err && !take(state))
		err = await_change(low_half(state), 0, KGMP_WAIT_COND, timeout);
	fetch_sub(state, WAITER);
	return result_of(err);
}

int sem_wait(sem_t *semaphore)
{
	return await_post(state_of(semaphore), NEVER);
}

int sem_timedwait(sem_t *restrict semaphore, const struct timespec *restrict when)
{
	return await_post(state_of(semaphore), AT_REAL_TIME(when));
}
