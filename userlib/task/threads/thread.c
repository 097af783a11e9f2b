// SPDX-License-Identifier: MIT
/*
 * Starting, ending and joining threads. A task that pthread_create() did not start is adopted,
 * which gives it a thread's record, when it first needs a pthread_t or sets a key's value. It is
 * then a detached thread, unless it runs main.
 */
#include <stdlib.h>
#include <string.h>

#include "../libc/exit.h"
#include "../rt/jump.h"
#include "common.h"

/*
 * A thread that is DETACHED when it ends frees its own record. Any other leaves the record to
 * whoever joins or detaches it, and the change to ENDED publishes its result to that task.
 */
enum {
	JOINABLE,
	AWAITED, /* a task waits to join it */
	DETACHED,
	ENDED,
};

struct __pthread {
	uint32_t state;
	bool is_counted; /* in @running */
	bool cancel_state, cancel_type;
	void *result;
	struct __ptcb *cleanups;
	char name[THREAD_NAME_SIZE];
};

static pthread_t current PER_TASK;
/* The threads from pthread_create(), for which pthread_exit() in main waits. */
static struct kgmp_waitgroup running;

/* key.c replaces this in a program that has keys. */
__attribute__((weak)) void __kgmp_destroy_specifics(void)
{
}

static bool is_main(void)
{
	return __kgmp_self() == __kgmp_main_task;
}

int __kgmp_thread_adopt(void)
{
	if (current)
		return 0;
	current = calloc(1, sizeof(*current));
	if (!current)
		return ENOMEM;
	current->state = is_main() ? JOINABLE : DETACHED;
	return 0;
}

pthread_t pthread_self(void)
{
	if (__kgmp_thread_adopt())
		kgmp_panic("no memory is left for a pthread_t");
	return current;
}

int(pthread_equal)(pthread_t a, pthread_t b)
{
	return a == b;
}

static __attribute__((noinline)) void end_thread(void)
{
	pthread_t thread = current;
	bool is_counted = thread->is_counted;
	uint32_t state;

	/* As in exit(): destructors must be able to do I/O in a task that was cancelled. */
	kgmp_shield(1);
	__kgmp_destroy_specifics();
	current = NULL;
	state = exchange(&thread->state, ENDED);
	if (state == DETACHED)
		free(thread);
	else if (state == AWAITED)
		wake_all(&thread->state);
	if (is_counted)
		kgmp_wg_done(&running);
}

void __kgmp_thread_end(void)
{
	if (current)
		end_thread();
}

static void run_thread(pthread_t thread, void *(*function)(void *), void *arg)
{
	current = thread;
	thread->result = function(arg);
}

int pthread_create(pthread_t *restrict made, const pthread_attr_t *restrict attr,
		   void *(*function)(void *), void *restrict arg)
{
	pthread_t thread = calloc(1, sizeof(*thread));
	int detach_state = PTHREAD_CREATE_JOINABLE;

	if (!thread)
		return EAGAIN;
	if (attr)
		pthread_attr_getdetachstate(attr, &detach_state);
	thread->state = detach_state == PTHREAD_CREATE_DETACHED ? DETACHED : JOINABLE;
	thread->is_counted = true;
	/* As in glibc, the handle is stored before the thread starts. Programs count on that. */
	*made = thread;
	kgmp_wg_add(&running, 1);
	if (kgmp_go(run_thread, thread, function, arg) > 0)
		return 0;
	kgmp_wg_done(&running);
	free(thread);
	return EAGAIN;
}

void pthread_exit(void *result)
{
	pthread_t thread = pthread_self();

	kgmp_shield(1);
	while (thread->cleanups)
		_pthread_cleanup_pop(thread->cleanups, true);
	thread->result = result;
	end_thread();
	if (is_main()) {
		kgmp_wg_wait(&running);
		exit(0);
	}
	/* The thread-local variables may be in one of these blocks, so nothing else may follow. */
	__kgmp_release_all_blocks();
	for (;;)
		__kgmp_trap(KGMP_TRAP_RETURN, result);
}

static int reap(pthread_t thread, void **result)
{
	if (result)
		*result = thread->result;
	free(thread);
	return 0;
}

static inline __attribute__((always_inline)) int join(pthread_t thread, void **result,
						      struct timeout timeout)
{
	uint32_t state = JOINABLE;
	int err = 0;

	if (thread == current)
		return EDEADLK;
	if (!replace(&thread->state, &state, AWAITED))
		return state == ENDED ? reap(thread, result) : EINVAL;
	while (!err && load(&thread->state) == AWAITED)
		err = await_change(&thread->state, AWAITED, KGMP_WAIT_WAITGROUP, timeout);
	/* After a timeout the thread becomes joinable again, unless it has ended meanwhile. */
	if (replace(&thread->state, &(uint32_t){ AWAITED }, JOINABLE))
		return err;
	return reap(thread, result);
}

int pthread_join(pthread_t thread, void **result)
{
	return join(thread, result, NEVER);
}

int pthread_timedjoin_np(pthread_t thread, void **result, const struct timespec *when)
{
	return join(thread, result, AT_REAL_TIME(when));
}

int pthread_tryjoin_np(pthread_t thread, void **result)
{
	return load(&thread->state) == ENDED ? reap(thread, result) : EBUSY;
}

int pthread_detach(pthread_t thread)
{
	uint32_t state = JOINABLE;

	if (replace(&thread->state, &state, DETACHED))
		return 0;
	return state == ENDED ? reap(thread, NULL) : EINVAL;
}

void _pthread_cleanup_push(struct __ptcb *cleanup, void (*function)(void *), void *arg)
{
	pthread_t thread = pthread_self();

	*cleanup = (struct __ptcb){ function, arg, thread->cleanups };
	thread->cleanups = cleanup;
}

void _pthread_cleanup_pop(struct __ptcb *cleanup, int run)
{
	current->cleanups = cleanup->__next;
	if (run)
		cleanup->__f(cleanup->__x);
}

/* A program that calls pthread_cancel() does not link, so these only remember their setting. */
static int swap_setting(bool *setting, int value, int *old)
{
	if (value != 0 && value != 1)
		return EINVAL;
	if (old)
		*old = *setting;
	*setting = value;
	return 0;
}

int pthread_setcancelstate(int state, int *old)
{
	return swap_setting(&pthread_self()->cancel_state, state, old);
}

int pthread_setcanceltype(int type, int *old)
{
	return swap_setting(&pthread_self()->cancel_type, type, old);
}

int pthread_setname_np(pthread_t thread, const char *name)
{
	if (strlen(name) >= THREAD_NAME_SIZE)
		return ERANGE;
	memcpy(thread->name, name, strlen(name) + 1);
	return 0;
}

int pthread_getname_np(pthread_t thread, char *name, size_t size)
{
	if (size < THREAD_NAME_SIZE)
		return ERANGE;
	memcpy(name, thread->name, THREAD_NAME_SIZE);
	return 0;
}

/* Nothing forks, so the handlers are never due. */
int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
	(void)prepare;
	(void)parent;
	(void)child;
	return 0;
}
