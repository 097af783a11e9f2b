// SPDX-License-Identifier: MIT
/* C11's <threads.h>, built on POSIX's threads. */
#include <stdlib.h>
#include <threads.h>

#include "common.h"

struct start {
	thrd_start_t function;
	void *arg;
};

static int translate(int err)
{
	switch (err) {
	case 0:
		return thrd_success;
	case EBUSY:
		return thrd_busy;
	case ENOMEM:
		return thrd_nomem;
	case ETIMEDOUT:
		return thrd_timedout;
	default:
		return thrd_error;
	}
}

static void *run(void *arg)
{
	struct start start = *(struct start *)arg;

	free(arg);
	return (void *)(long)start.function(start.arg);
}

int thrd_create(thrd_t *thread, thrd_start_t function, void *arg)
{
	struct start *start = malloc(sizeof(*start));
	int err;

	if (!start)
		return thrd_nomem;
	*start = (struct start){ function, arg };
	err = pthread_create(thread, NULL, run, start);
	if (err)
		free(start);
	return translate(err);
}

void thrd_exit(int result)
{
	pthread_exit((void *)(long)result);
}

int thrd_join(thrd_t thread, int *result)
{
	void *wide;
	int err = pthread_join(thread, &wide);

	if (!err && result)
		*result = (int)(long)wide;
	return translate(err);
}

int thrd_detach(thrd_t thread)
{
	return translate(pthread_detach(thread));
}

thrd_t thrd_current(void)
{
	return pthread_self();
}

int(thrd_equal)(thrd_t a, thrd_t b)
{
	return a == b;
}

/* -1 would say that a signal came, and invite the caller to sleep again. */
int thrd_sleep(const struct timespec *duration, struct timespec *left)
{
	return clock_nanosleep(CLOCK_REALTIME, 0, duration, left) ? -2 : 0;
}

void thrd_yield(void)
{
	kgmp_yield();
}

void call_once(once_flag *once, void (*function)(void))
{
	pthread_once(once, function);
}

int mtx_init(mtx_t *mutex, int type)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	if (type & mtx_recursive)
		pthread_mutexattr_settype(&attr, PTHREAD_MUTEX_RECURSIVE);
	return translate(pthread_mutex_init((pthread_mutex_t *)mutex, &attr));
}

void mtx_destroy(mtx_t *mutex)
{
	pthread_mutex_destroy((pthread_mutex_t *)mutex);
}

int mtx_lock(mtx_t *mutex)
{
	return translate(pthread_mutex_lock((pthread_mutex_t *)mutex));
}

int mtx_timedlock(mtx_t *restrict mutex, const struct timespec *restrict when)
{
	return translate(pthread_mutex_timedlock((pthread_mutex_t *)mutex, when));
}

int mtx_trylock(mtx_t *mutex)
{
	return translate(pthread_mutex_trylock((pthread_mutex_t *)mutex));
}

int mtx_unlock(mtx_t *mutex)
{
	return translate(pthread_mutex_unlock((pthread_mutex_t *)mutex));
}

int cnd_init(cnd_t *cond)
{
	return translate(pthread_cond_init((pthread_cond_t *)cond, NULL));
}

void cnd_destroy(cnd_t *cond)
{
	pthread_cond_destroy((pthread_cond_t *)cond);
}

int cnd_signal(cnd_t *cond)
{
	return translate(pthread_cond_signal((pthread_cond_t *)cond));
}

int cnd_broadcast(cnd_t *cond)
{
	return translate(pthread_cond_broadcast((pthread_cond_t *)cond));
}

int cnd_wait(cnd_t *cond, mtx_t *mutex)
{
	return translate(pthread_cond_wait((pthread_cond_t *)cond, (pthread_mutex_t *)mutex));
}

int cnd_timedwait(cnd_t *restrict cond, mtx_t *restrict mutex, const struct timespec *restrict when)
{
	return translate(pthread_cond_timedwait((pthread_cond_t *)cond, (pthread_mutex_t *)mutex,
						when));
}

int tss_create(tss_t *key, tss_dtor_t destructor)
{
	return translate(pthread_key_create(key, destructor));
}

void tss_delete(tss_t key)
{
	pthread_key_delete(key);
}

int tss_set(tss_t key, void *value)
{
	return pthread_setspecific(key, value) ? thrd_error : thrd_success;
}

void *tss_get(tss_t key)
{
	return pthread_getspecific(key);
}
