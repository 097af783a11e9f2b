// SPDX-License-Identifier: GPL-2.0-only
/* POSIX's and C11's threads. What only a task can do is asserted, and prints nothing. */
#include "show.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <threads.h>
#include <time.h>

#define CREW 8
#define ROUNDS 200
#define MILLISECOND 1000000L

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spinlock;
static pthread_barrier_t barrier;
static pthread_key_t key;
static sem_t semaphore;
static atomic_long total;
static long counter;
static _Thread_local long own = 100;

static long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

static struct timespec *in(struct timespec *time, clockid_t clock, long milliseconds)
{
	long when = now(clock) + milliseconds * MILLISECOND;

	*time = (struct timespec){ when / (1000 * MILLISECOND), when % (1000 * MILLISECOND) };
	return time;
}

#define SOON in(&(struct timespec){}, CLOCK_REALTIME, 5)
#define NEVER (&(struct timespec){ LONG_MAX, 0 })
#define MALFORMED (&(struct timespec){ 1, -1 })

static pthread_t start(void *(*function)(void *), void *arg)
{
	pthread_t thread;

	assert(!pthread_create(&thread, NULL, function, arg));
	return thread;
}

static long finish(pthread_t thread)
{
	void *result;

	assert(!pthread_join(thread, &result));
	return (long)result;
}

/* The sum of their results. */
static long run_crew(void *(*function)(void *))
{
	pthread_t crew[CREW];
	long sum = 0;

	counter = total = 0;
	for (long i = 0; i < CREW; i++)
		crew[i] = start(function, (void *)i);
	for (int i = 0; i < CREW; i++)
		sum += finish(crew[i]);
	return sum;
}

/* Loses counts unless the caller excludes all others. */
static void count_slowly(void)
{
	long seen = counter;

	if (seen % 7 == 0)
		sched_yield();
	counter = seen + 1;
}

static void *await_post(void *arg)
{
	sem_wait(&semaphore);
	return arg;
}

static void note(void *digit)
{
	total = total * 10 + (long)digit;
}

static __attribute__((noinline)) void exit_from(int depth)
{
	volatile char room[200] = { 1 };

	if (depth == 0)
		pthread_exit((void *)42);
	if (depth > 0)
		exit_from(depth - room[0]);
	room[1] = 1;
}

static void *clean_up(void *arg)
{
	pthread_setspecific(key, (void *)4);
	pthread_cleanup_push(note, (void *)3);
	pthread_cleanup_push(note, (void *)9);
	pthread_cleanup_pop(0);
	pthread_cleanup_push(note, (void *)1);
	pthread_cleanup_pop(1);
	pthread_cleanup_push(note, (void *)2);
	exit_from(50);
	pthread_cleanup_pop(0);
	pthread_cleanup_pop(0);
	return arg;
}

static void *exit_with_array(void *size)
{
	volatile char array[(size_t)size];

	array[0] = 1;
	pthread_exit((void *)array);
}

/* If pthread_exit() kept the arrays, each thread's would lie at a new address. */
static bool reuses_arrays(void)
{
	const long size = 64 << 10, threads = 100;
	long lowest = LONG_MAX, highest = 0;

	for (long i = 0; i < threads; i++) {
		long address = finish(start(exit_with_array, (void *)size));

		lowest = MIN(lowest, address);
		highest = MAX(highest, address);
	}
	return highest - lowest < threads / 2 * size;
}

static void *name_self(void *arg)
{
	(void)arg;
	return (void *)pthread_self();
}

static void *post(void *arg)
{
	sem_post(&semaphore);
	return arg;
}

static void try_lives(void)
{
	pthread_t thread = start(await_post, (void *)7);
	pthread_attr_t attr;
	char name[16];
	size_t size;

	SHOW(pthread_tryjoin_np(thread, NULL));
	SHOW(pthread_timedjoin_np(thread, NULL, SOON));
	SHOW(pthread_setname_np(thread, "a name that is too long"));
	SHOW(pthread_setname_np(thread, "worker"));
	SHOW(pthread_getname_np(thread, name, sizeof(name)) || strcmp(name, "worker") != 0);
	SHOW(prctl(PR_SET_NAME, "a name that is too long") ?: prctl(PR_GET_NAME, name));
	puts(name);
	SHOW(pthread_equal(thread, pthread_self()));
	sem_post(&semaphore);
	SHOW(finish(thread));
	SHOW(pthread_join(pthread_self(), NULL));
	thread = start(name_self, NULL);
	SHOW(finish(thread) == (long)thread);
	SHOW(reuses_arrays());

	pthread_key_create(&key, note);
	SHOW(finish(start(clean_up, NULL)));
	SHOW(total);
	pthread_key_delete(key);

	pthread_attr_init(&attr);
	SHOW(pthread_attr_setdetachstate(&attr, 5));
	SHOW(pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED));
	SHOW(pthread_attr_setstacksize(&attr, 1));
	SHOW(pthread_attr_setstacksize(&attr, 1 << 20));
	SHOW(pthread_attr_getstacksize(&attr, &size) ?: (long)size);
	SHOW(pthread_create(&thread, &attr, post, NULL));
	SHOW(pthread_detach(start(post, NULL)));
	SHOW(sem_wait(&semaphore) || sem_wait(&semaphore));
	pthread_attr_destroy(&attr);
}

static void *try_foreign(void *arg)
{
	SHOW(pthread_mutex_trylock(arg));
	SHOW(pthread_mutex_timedlock(arg, SOON));
	SHOW(pthread_mutex_timedlock(arg, MALFORMED));
	return NULL;
}

static void *unlock_foreign(void *arg)
{
	return (void *)(long)pthread_mutex_unlock(arg);
}

static void *count_under_mutex(void *arg)
{
	for (int i = 0; i < ROUNDS; i++) {
		assert(!((long)arg % 2 ? pthread_mutex_lock(&mutex) :
					 pthread_mutex_timedlock(&mutex, NEVER)));
		count_slowly();
		pthread_mutex_unlock(&mutex);
	}
	return NULL;
}

static void try_mutex(int type)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	SHOW(pthread_mutexattr_settype(&attr, 17));
	SHOW(pthread_mutexattr_settype(&attr, type));
	pthread_mutex_init(&mutex, &attr);
	SHOW(pthread_mutex_lock(&mutex));
	SHOW(pthread_mutex_trylock(&mutex));
	SHOW(pthread_mutex_timedlock(&mutex, SOON));
	finish(start(try_foreign, &mutex));
	SHOW(pthread_mutex_destroy(&mutex));
	if (type != PTHREAD_MUTEX_NORMAL) {
		SHOW(pthread_mutex_lock(&mutex));
		SHOW(finish(start(unlock_foreign, &mutex)));
		for (int i = 0; i < 4; i++)
			SHOW(pthread_mutex_unlock(&mutex));
		SHOW(pthread_cond_wait(&cond, &mutex));
	} else {
		SHOW(pthread_mutex_unlock(&mutex));
	}
	SHOW(run_crew(count_under_mutex) + counter);
}

static void *take_turns(void *arg)
{
	for (int i = 0; i < ROUNDS / 4; i++) {
		pthread_mutex_lock(&mutex);
		while (counter % CREW != (long)arg)
			assert(!((long)arg % 2 ? pthread_cond_wait(&cond, &mutex) :
						 pthread_cond_timedwait(&cond, &mutex, NEVER)));
		counter++;
		pthread_cond_broadcast(&cond);
		pthread_mutex_unlock(&mutex);
	}
	return NULL;
}

/* Odd ones make an item, and even ones take one. A lost signal leaves one of those waiting. */
static void *trade(void *arg)
{
	for (int i = 0; i < ROUNDS; i++) {
		pthread_mutex_lock(&mutex);
		while ((long)arg % 2 == 0 && !counter)
			pthread_cond_wait(&cond, &mutex);
		counter += (long)arg % 2 ? 1 : -1;
		pthread_mutex_unlock(&mutex);
		if ((long)arg % 2)
			pthread_cond_signal(&cond);
		if (i % 3 == 0)
			sched_yield();
	}
	return NULL;
}

/* The last to come destroys the condition while the others have yet to run. */
static void *outlive_cond(void *arg)
{
	pthread_mutex_lock(&mutex);
	if (++counter == CREW) {
		pthread_cond_broadcast(&cond);
		pthread_cond_destroy(&cond);
		memset(&cond, 0, sizeof(cond));
	}
	while (counter < CREW)
		pthread_cond_wait(&cond, &mutex);
	pthread_mutex_unlock(&mutex);
	return arg;
}

static void try_timeout(clockid_t clock)
{
	pthread_condattr_t attr;
	pthread_cond_t timed;
	struct timespec when;
	long before = now(clock);
	int err;

	pthread_condattr_init(&attr);
	SHOW(pthread_condattr_setclock(&attr, CLOCK_PROCESS_CPUTIME_ID));
	SHOW(pthread_condattr_setclock(&attr, clock));
	pthread_cond_init(&timed, &attr);
	pthread_mutex_lock(&mutex);
	in(&when, clock, 20);
	while (!(err = pthread_cond_timedwait(&timed, &mutex, &when)))
		;
	SHOW(err);
	SHOW(now(clock) - before >= 20 * MILLISECOND);
	SHOW(pthread_cond_timedwait(&timed, &mutex, &(struct timespec){ -5, 0 }));
	SHOW(pthread_cond_timedwait(&timed, &mutex, MALFORMED));
	SHOW(pthread_mutex_unlock(&mutex));
	SHOW(pthread_cond_destroy(&timed));
}

static void try_conditions(void)
{
	static const char zeros[sizeof(cond)];

	try_timeout(CLOCK_REALTIME);
	try_timeout(CLOCK_MONOTONIC);
	SHOW(run_crew(take_turns) + counter);
	SHOW(run_crew(trade) + counter);
	SHOW(run_crew(outlive_cond));
	SHOW(memcmp((char *)&cond, zeros, sizeof(cond)));
}

static void *try_rwlock_from_outside(void *arg)
{
	SHOW(pthread_rwlock_trywrlock(&rwlock));
	SHOW(pthread_rwlock_timedwrlock(&rwlock, SOON));
	SHOW(pthread_rwlock_tryrdlock(&rwlock) ?: pthread_rwlock_unlock(&rwlock));
	SHOW(pthread_rwlock_timedrdlock(&rwlock, SOON) ?: pthread_rwlock_unlock(&rwlock));
	return arg;
}

static void *read_and_write(void *arg)
{
	for (int i = 0; i < ROUNDS; i++) {
		long seen;

		pthread_rwlock_wrlock(&rwlock);
		count_slowly();
		pthread_rwlock_unlock(&rwlock);

		pthread_rwlock_rdlock(&rwlock);
		seen = counter;
		if (i % 5 == 0)
			sched_yield();
		/* A second lock must not wait for a writer that waits for the first. */
		pthread_rwlock_rdlock(&rwlock);
		assert(seen == counter);
		pthread_rwlock_unlock(&rwlock);
		pthread_rwlock_unlock(&rwlock);
	}
	return arg;
}

static void try_rwlocks(void)
{
	SHOW(pthread_rwlock_rdlock(&rwlock));
	finish(start(try_rwlock_from_outside, NULL));
	SHOW(pthread_rwlock_unlock(&rwlock));
	SHOW(pthread_rwlock_wrlock(&rwlock));
	SHOW(pthread_rwlock_wrlock(&rwlock));
	SHOW(pthread_rwlock_rdlock(&rwlock));
	finish(start(try_rwlock_from_outside, NULL));
	SHOW(pthread_rwlock_unlock(&rwlock));
	SHOW(run_crew(read_and_write) + counter);
	SHOW(pthread_rwlock_destroy(&rwlock));
}

static void *count_under_others(void *arg)
{
	for (int i = 0; i < ROUNDS / 4; i++) {
		pthread_spin_lock(&spinlock);
		count_slowly();
		pthread_spin_unlock(&spinlock);
	}
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < ROUNDS; i++) {
		assert(!((long)arg % 2 ? sem_wait(&semaphore) : sem_timedwait(&semaphore, NEVER)));
		count_slowly();
		sem_post(&semaphore);
	}
	return NULL;
}

static void *keep_step(void *arg)
{
	long serial = 0;

	(void)arg;
	for (long round = 1; round <= ROUNDS / 4; round++) {
		total++;
		serial += pthread_barrier_wait(&barrier) != 0;
		assert(total >= round * CREW && total < (round + 1) * CREW);
	}
	return (void *)serial;
}

static void try_counting(void)
{
	sem_t full;
	int value;

	SHOW(pthread_barrier_init(&barrier, NULL, 0));
	SHOW(pthread_barrier_init(&barrier, NULL, CREW));
	SHOW(run_crew(keep_step));
	SHOW_ERRNO(sem_trywait(&semaphore));
	SHOW_ERRNO(sem_timedwait(&semaphore, SOON));
	SHOW_ERRNO(sem_timedwait(&semaphore, MALFORMED));
	SHOW_ERRNO(sem_init(&full, 0, INT_MAX + 1U));
	SHOW_ERRNO(sem_init(&full, 0, INT_MAX));
	SHOW_ERRNO(sem_post(&full));
	sem_post(&semaphore);
	pthread_spin_init(&spinlock, PTHREAD_PROCESS_PRIVATE);
	SHOW(run_crew(count_under_others) + counter);
	SHOW(sem_getvalue(&semaphore, &value) ?: value);
	SHOW_ERRNO(sem_trywait(&semaphore));
	SHOW(pthread_spin_trylock(&spinlock));
	SHOW(pthread_spin_trylock(&spinlock));
	SHOW(pthread_barrier_destroy(&barrier));
}

static void add_and_set_again(void *value)
{
	total += (long)value;
	pthread_setspecific(key, value);
}

static void *use_own_data(void *arg)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, count_slowly);
	assert(counter == 1 && !pthread_getspecific(key));
	pthread_setspecific(key, (char *)arg + 1);
	own += (long)arg;
	sched_yield();
	return (void *)(own + (long)pthread_getspecific(key));
}

static void try_keys(void)
{
	pthread_key_create(&key, add_and_set_again);
	SHOW(run_crew(use_own_data));
	SHOW(total);
	pthread_setspecific(key, &key);
	SHOW(pthread_key_delete(key));
	SHOW(pthread_setspecific(key, &key));
	pthread_key_create(&key, note);
	SHOW(pthread_getspecific(key));
}

static mtx_t c11_mutex;
static cnd_t c11_cond;
static tss_t c11_key;

static int c11_thread(void *arg)
{
	static once_flag once = ONCE_FLAG_INIT;

	SHOW(mtx_trylock(&c11_mutex) == thrd_busy);
	SHOW(mtx_timedlock(&c11_mutex, SOON) == thrd_timedout);
	sem_post(&semaphore);
	tss_set(c11_key, arg);
	mtx_lock(&c11_mutex);
	call_once(&once, count_slowly);
	call_once(&once, count_slowly);
	cnd_signal(&c11_cond);
	mtx_unlock(&c11_mutex);
	thrd_exit(-(int)(long)tss_get(c11_key));
}

static void try_c11(void)
{
	thrd_t thread;
	int result;

	counter = total = 0;
	mtx_init(&c11_mutex, mtx_timed | mtx_recursive);
	cnd_init(&c11_cond);
	tss_create(&c11_key, note);
	mtx_lock(&c11_mutex);
	SHOW(mtx_trylock(&c11_mutex) == thrd_success && mtx_unlock(&c11_mutex) == thrd_success);
	SHOW(cnd_timedwait(&c11_cond, &c11_mutex, SOON) == thrd_timedout);
	assert(thrd_create(&thread, c11_thread, (void *)6) == thrd_success);
	sem_wait(&semaphore);
	while (!counter)
		cnd_wait(&c11_cond, &c11_mutex);
	mtx_unlock(&c11_mutex);
	SHOW(thrd_equal(thread, thrd_current()));
	SHOW(thrd_join(thread, &result) ?: result);
	SHOW(total * 10 + counter);
	SHOW(thrd_sleep(&(struct timespec){ 0, MILLISECOND }, NULL));
}

#ifdef __KGMP__
static void wait_while_interrupted(long cancel)
{
	int64_t deadline = kgmp_now() - 1, before = kgmp_now();

	kgmp_set_deadline(deadline);
	if (cancel)
		kgmp_cancel(kgmp_self());
	assert(sem_timedwait(&semaphore, SOON) && errno == ETIMEDOUT);
	assert(kgmp_now() - before >= 4 * MILLISECOND);
	pthread_detach(start(post, NULL));
	assert(!sem_timedwait(&semaphore, NEVER));
	assert(finish(start(name_self, NULL)));
	assert(kgmp_set_deadline(KGMP_FOREVER) == deadline && !kgmp_shield(0));
	pthread_setspecific(key, (void *)5);
}

/* A plain task can use it all, and its keys' destructors run. */
static void try_tasks(void)
{
	for (long cancel = 0; cancel < 2; cancel++) {
		total = 0;
		kgmp_go(wait_while_interrupted, cancel);
		while (total != 5)
			kgmp_sleep(MILLISECOND);
	}
}
#endif

static void *outlive_main(void *main_thread)
{
	SHOW(finish((pthread_t)main_thread));
	return NULL;
}

int main(void)
{
	sem_init(&semaphore, 0, 0);
	try_lives();
	try_mutex(PTHREAD_MUTEX_NORMAL);
	try_mutex(PTHREAD_MUTEX_RECURSIVE);
	try_mutex(PTHREAD_MUTEX_ERRORCHECK);
	try_conditions();
	try_rwlocks();
	try_counting();
	try_keys();
	try_c11();
#ifdef __KGMP__
	try_tasks();
#endif
	start(outlive_main, (void *)pthread_self());
	pthread_exit((void *)11);
}
