/* SPDX-License-Identifier: MIT */
/* Threads of the library that come and go, and are all joined in the end. The caller locks. */
#ifndef KGMP_HOST_CREW_H
#define KGMP_HOST_CREW_H

#include <pthread.h>
#include <stdbool.h>

/**
 * struct crew - some threads
 * @size: Those that have not left.
 * @empty: Broadcast when the last leaves.
 * @departed: The one that left last, which whoever comes next joins.
 * @has_departed: @departed is set.
 */
struct crew {
	int size;
	pthread_cond_t empty;
	pthread_t departed;
	bool has_departed;
};

#define CREW_INITIALIZER { .empty = PTHREAD_COND_INITIALIZER }

/* The new thread takes no signal but interrupt_signal(). */
int crew_start(struct crew *crew, void *(*main)(void *arg), void *arg);
/* A thread's last act, but for dropping the lock. */
void crew_leave(struct crew *crew);
void crew_join(struct crew *crew, pthread_mutex_t *lock);

#endif
