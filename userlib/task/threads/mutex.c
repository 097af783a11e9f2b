// SPDX-License-Identifier: MIT
/* POSIX's mutexes, built on struct kgmp_mutex. */
#include <limits.h>

#include "common.h"

/* A normal mutex leaves @owner and @depth at 0. Only the holder touches @depth. */
struct __attribute__((may_alias)) mutex {
	struct kgmp_mutex lock;
	long owner;
	unsigned int depth; /* how many more times the owner has locked it */
	unsigned int type;
};

DEFINE_INSIDE(mutex, pthread_mutex_t)

/* Relaxed order is enough: only this task ever stores its own id, or replaces it. */
static bool is_mine(struct mutex *mutex)
{
	return __atomic_load_n(&mutex->owner, __ATOMIC_RELAXED) == __kgmp_self();
}

static void set_owner(struct mutex *mutex, long owner)
{
	if (mutex->type != PTHREAD_MUTEX_NORMAL)
		__atomic_store_n(&mutex->owner, owner, __ATOMIC_RELAXED);
}

static int lock_again(struct mutex *mutex, int refusal)
{
	if (mutex->type != PTHREAD_MUTEX_RECURSIVE)
		return refusal;
	if (mutex->depth == UINT_MAX)
		return EAGAIN;
	mutex->depth++;
	return 0;
}

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attr)
{
	*mutex_of(mutex) = (struct mutex){ .type = attr ? attr->__attr : PTHREAD_MUTEX_NORMAL };
	return 0;
}

int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
	return load(&mutex_of(mutex)->lock.state) ? EBUSY : 0;
}

int pthread_mutex_lock(pthread_mutex_t *outside)
{
	struct mutex *mutex = mutex_of(outside);

	if (is_mine(mutex))
		return lock_again(mutex, EDEADLK);
	kgmp_lock(&mutex->lock);
	set_owner(mutex, __kgmp_self());
	return 0;
}

int pthread_mutex_trylock(pthread_mutex_t *outside)
{
	struct mutex *mutex = mutex_of(outside);

	if (is_mine(mutex))
		return lock_again(mutex, EBUSY);
	if (kgmp_trylock(&mutex->lock))
		return EBUSY;
	set_owner(mutex, __kgmp_self());
	return 0;
}

static int attempt_lock(void *lock)
{
	return kgmp_lock_interruptible(lock);
}

int pthread_mutex_timedlock(pthread_mutex_t *restrict outside, const struct timespec *restrict when)
{
	struct mutex *mutex = mutex_of(outside);
	int err = 0;

	if (is_mine(mutex))
		return lock_again(mutex, EDEADLK);
	if (kgmp_trylock(&mutex->lock))
		err = __kgmp_attempt_until(AT_REAL_TIME(when), attempt_lock, &mutex->lock);
	if (!err)
		set_owner(mutex, __kgmp_self());
	return err;
}

int __kgmp_mutex_leave(pthread_mutex_t *outside, unsigned int *depth)
{
	struct mutex *mutex = mutex_of(outside);

	*depth = 0;
	if (mutex->type != PTHREAD_MUTEX_NORMAL) {
		if (!is_mine(mutex))
			return EPERM;
		*depth = mutex->depth;
		mutex->depth = 0;
		set_owner(mutex, 0);
	}
	kgmp_unlock(&mutex->lock);
	return 0;
}

void __kgmp_mutex_return(pthread_mutex_t *mutex, unsigned int depth)
{
	pthread_mutex_lock(mutex);
	mutex_of(mutex)->depth = depth;
}

int pthread_mutex_unlock(pthread_mutex_t *outside)
{
	struct mutex *mutex = mutex_of(outside);
	unsigned int depth;

	if (!is_mine(mutex) || !mutex->depth)
		return __kgmp_mutex_leave(outside, &depth);
	mutex->depth--;
	return 0;
}
