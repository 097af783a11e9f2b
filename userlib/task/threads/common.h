/* SPDX-License-Identifier: MIT */
/*
 * What the parts of POSIX threads share. Each thread is a task. Neither kgmp_cancel() nor a
 * deadline ends a wait in these calls, because POSIX gives most of them no way to report that.
 *
 * A word that several tasks use without a lock is read and changed by the sequentially consistent
 * operations of sync/word.h, unless a comment gives another order and the reason for it.
 */
#ifndef KGMP_THREADS_COMMON_H
#define KGMP_THREADS_COMMON_H

#include <pthread.h>

#include "../sync/word.h"

#define THREAD_NAME_SIZE 16

/* Clang refuses _Thread_local for BPF, so the compiler knows such variables by this mark. */
#define PER_TASK __attribute__((annotate("kgmp.thread_local")))

/* We keep a struct NAME inside each of musl's opaque types. This defines NAME_of() to reach it. */
#define DEFINE_INSIDE(name, opaque)                                                       \
	_Static_assert(sizeof(struct name) <= sizeof(opaque), "it fits");                 \
	_Static_assert(_Alignof(struct name) <= _Alignof(opaque), "it is aligned there"); \
	static inline struct name *name##_of(const opaque outside[])                      \
	{                                                                                 \
		return (struct name *)outside;                                            \
	}

/**
 * struct timeout - when a wait gives up
 * @clock: CLOCK_REALTIME or CLOCK_MONOTONIC.
 * @when: The time on that clock, or NULL for never.
 */
struct timeout {
	clockid_t clock;
	const struct timespec *when;
};

#define NEVER ((struct timeout){})
#define AT_REAL_TIME(when) ((struct timeout){ CLOCK_REALTIME, when })

/* timeout.c. Both give 0, ETIMEDOUT, or EINVAL for a bad time. */
int __kgmp_attempt_until(struct timeout timeout, int (*attempt)(void *), void *arg);
int __kgmp_await_until(uint32_t *word, uint32_t value, enum kgmp_wait_reason reason,
		       struct timeout timeout);

/* Waits while *@word is @value. It may return 0 early, so look at the word again. */
static inline __attribute__((always_inline)) int await_change(uint32_t *word, uint32_t value,
							      enum kgmp_wait_reason reason,
							      struct timeout timeout)
{
	if (timeout.when)
		return __kgmp_await_until(word, value, reason, timeout);
	wait_while(word, ~0U, value, reason, 0);
	return 0;
}

/*
 * POSIX lets a program destroy a condition or a barrier as soon as its waiters have been woken,
 * even if they have yet to run. So each counts its visitors, the tasks that are inside a wait on
 * it. The destroying task sets this bit in the count, and waits until they have all left.
 */
#define VISITORS_AWAITED (1U << 31)

static inline void visitor_enter(uint32_t *visitors)
{
	fetch_add(visitors, 1);
}

static inline void visitor_leave(uint32_t *visitors)
{
	if (fetch_sub(visitors, 1) == (VISITORS_AWAITED | 1))
		wake_all(visitors);
}

static inline void visitors_await(uint32_t *visitors)
{
	if (!load(visitors))
		return;
	for (uint32_t now = fetch_add(visitors, VISITORS_AWAITED) + VISITORS_AWAITED;
	     now != VISITORS_AWAITED; now = load(visitors))
		await_change(visitors, now, KGMP_WAIT_WAITGROUP, NEVER);
}

/* mutex.c: unlock a mutex, however often the caller has locked it, and later restore that. */
int __kgmp_mutex_leave(pthread_mutex_t *outside, unsigned int *depth);
void __kgmp_mutex_return(pthread_mutex_t *mutex, unsigned int depth);

/* thread.c: gives the calling task a thread's record, if it has none. Returns 0 or ENOMEM. */
int __kgmp_thread_adopt(void);

/* key.c */
void __kgmp_destroy_specifics(void);

#endif
