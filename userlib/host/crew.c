// SPDX-License-Identifier: MIT
/* Each thread that leaves joins the one before it, so at most one is ever left to join. */
#include <signal.h>

#include "crew.h"
#include "hostcall/interrupt.h"

int crew_start(struct crew *crew, void *(*main)(void *arg), void *arg)
{
	pthread_attr_t attr;
	pthread_t thread;
	sigset_t blocked;
	int err;

	sigfillset(&blocked);
	sigdelset(&blocked, interrupt_signal());
	pthread_attr_init(&attr);
	err = pthread_attr_setsigmask_np(&attr, &blocked) ?:
							    pthread_create(&thread, &attr, main, arg);
	pthread_attr_destroy(&attr);
	crew->size += !err;
	return -err;
}

/* The departed thread has released the lock for the last time, so the wait is short. */
static void join_departed(struct crew *crew)
{
	if (crew->has_departed)
		pthread_join(crew->departed, NULL);
	crew->has_departed = false;
}

void crew_leave(struct crew *crew)
{
	join_departed(crew);
	crew->departed = pthread_self();
	crew->has_departed = true;
	if (!--crew->size)
		pthread_cond_broadcast(&crew->empty);
}

void crew_join(struct crew *crew, pthread_mutex_t *lock)
{
	while (crew->size)
		pthread_cond_wait(&crew->empty, lock);
	join_departed(crew);
}
