/* SPDX-License-Identifier: MIT */
/* The threads of a private scheduler. A function does nothing if its @threads is NULL. */
#ifndef KGMP_HOST_THREADS_H
#define KGMP_HOST_THREADS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct kgmp;
struct threads;

/* Sets rt->threads. With @follow_limits, the number of Ps is kept at procs_allowed(). */
int threads_start(struct kgmp *rt, bool follow_limits);
/* Ends the host call @id, if the M on @thread is making it or is about to. */
void threads_interrupt(struct threads *threads, pid_t thread, uint64_t id);
/* The same for every call, once the runtime has ended. */
void threads_end_calls(struct threads *threads);
/* The threads end when the runtime does. This waits for them. */
void threads_join(struct threads *threads);
void threads_free(struct threads *threads);

#endif
