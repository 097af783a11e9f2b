// SPDX-License-Identifier: MIT
/* A thread that a task starts is a task too, as it is in an image. */
#include <errno.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

#include "native.h"

/* One of the two functions is set. */
struct routine {
	void *(*posix)(void *argument);
	thrd_start_t c11;
	void *argument;
};

/* In a host program, main() counts as a task until the load, but its threads are the host's. */
static bool starts_tasks(void)
{
	return native_task && !(__kgmp_native_imports.has_host && gettid() == getpid());
}

static void leave(void *unused __attribute__((unused)))
{
	native_leave();
}

static void *run_as_task(void *allocated)
{
	struct routine routine = *(struct routine *)allocated;
	struct task task;
	void *result;

	free(allocated);
	native_enter(&task);
	pthread_cleanup_push(leave, NULL);
	result = routine.posix ? routine.posix(routine.argument) :
				 (void *)(intptr_t)routine.c11(routine.argument);
	pthread_cleanup_pop(true);
	return result;
}

static int start_task(pthread_t *thread, const pthread_attr_t *attributes, struct routine routine)
{
	struct routine *allocated = malloc(sizeof(*allocated));
	int err;

	if (!allocated)
		return EAGAIN;
	*allocated = routine;
	err = REAL(pthread_create)(thread, attributes, run_as_task, allocated);
	if (err)
		free(allocated);
	return err;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			  void *(*function)(void *), void *argument)
{
	if (!starts_tasks())
		return REAL(pthread_create)(thread, attributes, function, argument);
	return start_task(thread, attributes, (struct routine){ function, NULL, argument });
}

int __wrap_thrd_create(thrd_t *thread, thrd_start_t function, void *argument)
{
	if (!starts_tasks())
		return REAL(thrd_create)(thread, function, argument);
	if (start_task(thread, NULL, (struct routine){ NULL, function, argument }))
		return thrd_error;
	return thrd_success;
}
