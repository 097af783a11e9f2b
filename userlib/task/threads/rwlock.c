// SPDX-License-Identifier: MIT
/*
 * POSIX's read-write locks. Unlike struct kgmp_rwlock, they must let a reader lock again while a
 * writer waits. So readers go first, as in glibc. Waiting writers queue on a mutex, and only its
 * holder watches the state, so that an unlock wakes one writer and not all.
 */
#include "common.h"

/* The state is the number of readers, or the writer's held_by_self(). A waiter adds AWAITED. */
#define READERS KGMP_LOCK_HOLDER
#define AWAITED (1U << 30)

struct __attribute__((may_alias)) rwlock {
	uint32_t state;
	pthread_mutex_t writers;
};

DEFINE_INSIDE(rwlock, pthread_rwlock_t)

int pthread_rwlock_init(pthread_rwlock_t *restrict lock, const pthread_rwlockattr_t *restrict attr)
{
	(void)attr;
	*rwlock_of(lock) = (struct rwlock){};
	return 0;
}

int pthread_rwlock_destroy(pthread_rwlock_t *lock)
{
	return load(&rwlock_of(lock)->state) ? EBUSY : 0;
}

int pthread_rwlock_tryrdlock(pthread_rwlock_t *outside)
{
	struct rwlock *lock = rwlock_of(outside);
	uint32_t state = load(&lock->state);

	do {
		if (state & KGMP_LOCK_HELD)
			return EBUSY;
		if ((state & READERS) == READERS)
			return EAGAIN;
	} while (!replace(&lock->state, &state, state + 1));
	return 0;
}

int pthread_rwlock_trywrlock(pthread_rwlock_t *lock)
{
	return replace(&rwlock_of(lock)->state, &(uint32_t){ 0 }, held_by_self()) ? 0 : EBUSY;
}

static bool is_writer(struct rwlock *lock)
{
	return (load(&lock->state) & ~AWAITED) == held_by_self();
}

/* Waits for an unlock, if the state has any of the bits in @obstacle. */
static int await_unlock(struct rwlock *lock, uint32_t obstacle, struct timeout timeout)
{
	uint32_t state = load(&lock->state);

	if (!(state & obstacle) || !replace(&lock->state, &state, state | AWAITED))
		return 0;
	return await_change(&lock->state, state | AWAITED, KGMP_WAIT_RWLOCK, timeout);
}

int pthread_rwlock_timedrdlock(pthread_rwlock_t *restrict lock,
			       const struct timespec *restrict when)
{
	int err;

	while ((err = pthread_rwlock_tryrdlock(lock)) == EBUSY) {
		if (is_writer(rwlock_of(lock)))
			return EDEADLK;
		err = await_unlock(rwlock_of(lock), KGMP_LOCK_HELD, AT_REAL_TIME(when));
		if (err)
			break;
	}
	return err;
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t *restrict outside,
			       const struct timespec *restrict when)
{
	struct rwlock *lock = rwlock_of(outside);
	int err;

	if (!pthread_rwlock_trywrlock(outside))
		return 0;
	if (is_writer(lock))
		return EDEADLK;
	err = when ? pthread_mutex_timedlock(&lock->writers, when) :
		     pthread_mutex_lock(&lock->writers);
	if (err)
		return err;
	while (!err && pthread_rwlock_trywrlock(outside))
		err = await_unlock(lock, ~0U, AT_REAL_TIME(when));
	pthread_mutex_unlock(&lock->writers);
	return err;
}

int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
	return pthread_rwlock_timedrdlock(lock, NULL);
}

int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
	return pthread_rwlock_timedwrlock(lock, NULL);
}

int pthread_rwlock_unlock(pthread_rwlock_t *outside)
{
	struct rwlock *lock = rwlock_of(outside);
	uint32_t state = load(&lock->state), next;

	do {
		if (!state)
			return EPERM;
		next = state & KGMP_LOCK_HELD || (state & READERS) == 1 ? 0 : state - 1;
	} while (!replace(&lock->state, &state, next));
	if (state & AWAITED && !next)
		wake_all(&lock->state);
	return 0;
}
