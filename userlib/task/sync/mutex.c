// SPDX-License-Identifier: MIT
/*
 * The mutex.
 *
 * An unlock frees the mutex and wakes the oldest waiter. A running task may take the mutex first,
 * which saves two task switches and is what makes a contended mutex fast. So that no waiter
 * starves, one that wakes to find the mutex taken becomes the heir: the next unlock leaves the
 * mutex locked and grants it to the heir. There is one heir at a time, and any other waiter that
 * was passed over goes to the front of the queue.
 *
 * The loads here are relaxed, since the mutex changes hands only in a read-modify-write.
 */
#include "word.h"

/* The state is a lock word, as in word.h, with two more bits. */
#define HELD_BY (KGMP_LOCK_HELD | KGMP_LOCK_HOLDER)
#define CONTENDED (1U << 30) /* the next unlock must wake a waiter */
#define HEIR (1U << 31)

/*
 * The values of mutex->granted. An unlock tries to set GRANTED, and an heir that is interrupted
 * tries to set RENOUNCED. Whichever comes first decides whether the heir gets the mutex.
 */
enum {
	UNDECIDED,
	GRANTED,
	RENOUNCED
};

/* Spinning this long costs about as much as a trap. A running holder is often done by then. */
#define SPINS 24
/*
 * A miss is a wait that returns at once because the state has changed. A task with this many misses
 * counts as passed over, like one that was woken in vain.
 */
#define MISSES_MAX 4

int kgmp_trylock(struct kgmp_mutex *mutex)
{
	uint32_t state = 0;

	return replace(&mutex->state, &state, held_by_self()) ? 0 : -EBUSY;
}

static bool spin(struct kgmp_mutex *mutex)
{
#pragma nounroll
	for (int i = 0; i < SPINS; i++) {
		uint32_t state = load_relaxed(&mutex->state);

		if (state & CONTENDED)
			break;
		if (!state && !kgmp_trylock(mutex))
			return true;
	}
	return false;
}

static int inherit(struct kgmp_mutex *mutex, unsigned int flags)
{
	while (load_relaxed(&mutex->granted) == UNDECIDED) {
		int err = wait_for_holder(&mutex->state, &mutex->granted, ~0U, UNDECIDED,
					  KGMP_WAIT_MUTEX, flags);

		if (err && err != -EAGAIN &&
		    replace(&mutex->granted, &(uint32_t){ UNDECIDED }, RENOUNCED))
			return err;
	}
	/* Pairs with the replace() in grant(), so the heir sees what the last holder wrote. */
	exchange(&mutex->granted, UNDECIDED);
	fetch_add(&mutex->state, held_by_self() - (load_relaxed(&mutex->state) & HELD_BY) - HEIR);
	return 0;
}

static __attribute__((noinline)) int lock_contended(struct kgmp_mutex *mutex, unsigned int flags)
{
	unsigned int misses = 0;

	if (spin(mutex))
		return 0;
	for (;;) {
		bool passed_over = misses >= MISSES_MAX;
		uint32_t state = load_relaxed(&mutex->state);
		/* A task that was woken cannot tell whether others wait, so it sets CONTENDED. */
		uint32_t next = (state ?: held_by_self()) | CONTENDED |
				(state && passed_over ? HEIR : 0);
		int err;

		if (!replace(&mutex->state, &state, next))
			continue;
		if (!state)
			return 0;
		if (next & ~state & HEIR)
			return inherit(mutex, flags);
		err = wait_for_holder(&mutex->state, &mutex->state, CONTENDED, CONTENDED,
				      KGMP_WAIT_MUTEX,
				      flags | (passed_over ? KGMP_WAIT_AT_FRONT : 0));
		if (err && err != -EAGAIN)
			return err;
		misses = err ? misses + 1 : MISSES_MAX;
	}
}

void kgmp_lock(struct kgmp_mutex *mutex)
{
	if (__builtin_expect(kgmp_trylock(mutex), 0))
		lock_contended(mutex, 0);
}

int kgmp_lock_interruptible(struct kgmp_mutex *mutex)
{
	return kgmp_trylock(mutex) ? lock_contended(mutex, KGMP_WAIT_INTERRUPTIBLE) : 0;
}

/* Hands the mutex to the heir. If the heir has renounced it, clears HEIR and returns false. */
static bool grant(struct kgmp_mutex *mutex)
{
	if (replace(&mutex->granted, &(uint32_t){ UNDECIDED }, GRANTED)) {
		wake_one(&mutex->granted);
		return true;
	}
	exchange(&mutex->granted, UNDECIDED);
	fetch_sub(&mutex->state, HEIR);
	return false;
}

/* For a mutex that has waiters, or that another task has locked. */
static __attribute__((noinline)) void unlock_slowly(struct kgmp_mutex *mutex)
{
	uint32_t state;

	do {
		state = load_relaxed(&mutex->state);
		if (!(state & KGMP_LOCK_HELD))
			kgmp_panic("unlock of an unlocked mutex");
		if (state & HEIR && grant(mutex))
			return;
	} while (state & HEIR || !replace(&mutex->state, &state, 0));
	if (state & CONTENDED)
		wake_one(&mutex->state);
}

void kgmp_unlock(struct kgmp_mutex *mutex)
{
	uint32_t state = held_by_self();

	if (__builtin_expect(!replace(&mutex->state, &state, 0), 0))
		unlock_slowly(mutex);
}
