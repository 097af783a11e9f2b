/* SPDX-License-Identifier: MIT */
/*
 * A crew is a set of the library's threads, which start and end at any time and are all joined in
 * the end. The caller holds a lock of its own around every call.
 */
#ifndef KGMP_HOST_CREW_H
#define KGMP_HOST_CREW_H

#include <pthread.h>
#include <stdbool.h>

/**
 * struct crew - a set of threads
 * @size: The number of threads that have not left.
 * @empty: Is broadcast when the last thread leaves.
 * @departed: The thread that left last. The next crew_leave() or crew_join() joins it.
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
/* A thread calls this last. Afterwards it may only release the lock and return. */
void crew_leave(struct crew *crew);
void crew_join(struct crew *crew, pthread_mutex_t *lock);

#endif
