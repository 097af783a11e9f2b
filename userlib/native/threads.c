// SPDX-License-Identifier: MIT
/* A thread that a task starts is a task too, as it is in an image. */
#include <errno.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

#include "native.h"

/* One of the two functions is set. */
struct routine {
	struct task task; /* first, since it is freed as a task */
	void *(*posix)(void *argument);
	thrd_start_t c11;
	void *argument;
};

/* The lock guards both. */
static long nr_threads;
static struct task *exiting_main;

/* In a host program, main() counts as a task until the load, but its threads are the host's. */
static bool starts_tasks(void)
{
	return native_task && !(__kgmp_native_imports.has_host && gettid() == getpid());
}

static void count_threads(long change)
{
	native_lock();
	nr_threads += change;
	if (!nr_threads && exiting_main)
		native_wake(exiting_main);
	native_unlock();
}

static void finish_thread(void *context __attribute__((unused)), long value __attribute__((unused)))
{
	count_threads(-1);
}

/* As in an image, tasks from kgmp_go() do not keep the program alive. */
void native_exit_after_threads(void *context __attribute__((unused)),
			       long value __attribute__((unused)))
{
	native_lock();
	exiting_main = native_task;
	while (nr_threads)
		native_park(NULL, 0, KGMP_FOREVER);
	native_unlock();
	exit(0);
}

static void *run_as_task(void *allocated)
{
	struct routine *routine = allocated;

	native_enter(&routine->task);
	native_leave_with_thread(finish_thread, NULL);
	return routine->posix ? routine->posix(routine->argument) :
				(void *)(intptr_t)routine->c11(routine->argument);
}

static int start_task(pthread_t *thread, const pthread_attr_t *attributes, struct routine routine)
{
	struct routine *allocated = malloc(sizeof(*allocated));
	int err;

	if (!allocated)
		return EAGAIN;
	*allocated = routine;
	count_threads(1);
	err = REAL(pthread_create)(thread, attributes, run_as_task, allocated);
	if (err) {
		count_threads(-1);
		free(allocated);
	}
	return err;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			  void *(*function)(void *), void *argument)
{
	if (!starts_tasks())
		return REAL(pthread_create)(thread, attributes, function, argument);
	return start_task(thread, attributes,
			  (struct routine){ .posix = function, .argument = argument });
}

int __wrap_thrd_create(thrd_t *thread, thrd_start_t function, void *argument)
{
	struct routine routine = { .c11 = function, .argument = argument };

	if (!starts_tasks())
		return REAL(thrd_create)(thread, function, argument);
	if (start_task(thread, NULL, routine))
		return thrd_error;
	return thrd_success;
}

void __wrap_pthread_exit(void *result)
{
	if (native_task)
		native_task->result = (long)result;
	REAL(pthread_exit)(result);
}

void __wrap_thrd_exit(int result)
{
	if (native_task)
		native_task->result = result;
	REAL(thrd_exit)(result);
}
