// SPDX-License-Identifier: GPL-2.0-only
/* The ways in which a task can end, and what is done before anyone learns that it has. */
#include <kgmp/task.h>
#include <pthread.h>
#include <threads.h>

#include "common.h"

static pthread_key_t key;

/* It is given the place of the task's id, and sleeps so that an early wake-up would overtake it. */
static void destroy(void *id)
{
	int slept = kgmp_sleep(20 * KGMP_MILLISECOND);

	printf("a destructor: slept %d, same task %d\n", slept, *(long *)id == kgmp_self());
	free(id);
}

static void set_key(void)
{
	long *id = malloc(sizeof(*id));

	assert(id);
	*id = kgmp_self();
	pthread_setspecific(key, id);
}

enum way {
	RETURN,
	PTHREAD_EXIT,
	THRD_EXIT
};

static int child(long way)
{
	set_key();
	kgmp_cancel(kgmp_self());
	if (way == PTHREAD_EXIT)
		pthread_exit((void *)8);
	if (way == THRD_EXIT)
		thrd_exit(9);
	return 7;
}

static int error_of_child(enum way way)
{
	struct kgmp_scope scope = {};

	kgmp_scope_go(&scope, child, (long)way);
	return kgmp_scope_wait(&scope);
}

static void sleep_for_ever(void)
{
	kgmp_sleep(KGMP_FOREVER);
}

static void *last_thread(void *unused __attribute__((unused)))
{
	set_key();
	return NULL;
}

int main(void)
{
	pthread_t thread;

	pthread_key_create(&key, destroy);
	SHOW("%d", error_of_child(RETURN));
	SHOW("%d", error_of_child(PTHREAD_EXIT));
	SHOW("%d", error_of_child(THRD_EXIT));

	/* The program lasts until the thread has ended, but does not wait for the task. */
	kgmp_go(sleep_for_ever);
	pthread_create(&thread, NULL, last_thread, NULL);
	pthread_detach(thread);
	pthread_exit(NULL);
}
