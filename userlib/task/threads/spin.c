// SPDX-License-Identifier: MIT
/* POSIX's spin locks. They park, since spinning could keep a preempted holder from running. */
#include "common.h"

/* The lock is 0, or its holder's held_by_self(). A waiter adds this bit. */
#define AWAITED (1U << 30)

static uint32_t *word_of(pthread_spinlock_t *lock)
{
	return (uint32_t *)lock;
}

int pthread_spin_init(pthread_spinlock_t *lock, int sharing)
{
	*lock = 0;
	return sharing == PTHREAD_PROCESS_PRIVATE ? 0 : ENOTSUP;
}

int pthread_spin_destroy(pthread_spinlock_t *lock)
{
	return load(word_of(lock)) ? EBUSY : 0;
}

int pthread_spin_trylock(pthread_spinlock_t *lock)
{
	return replace(word_of(lock), &(uint32_t){ 0 }, held_by_self()) ? 0 : EBUSY;
}

int pthread_spin_lock(pthread_spinlock_t *lock)
{
	uint32_t *word = word_of(lock);

	if (!pthread_spin_trylock(lock))
		return 0;
	for (;;) {
		uint32_t state = load(word);

		/* A task that was woken cannot tell whether others wait, so it says that they do. */
		if (!replace(word, &state, (state ?: held_by_self()) | AWAITED))
			continue;
		if (!state)
			return 0;
		wait_for_holder(word, word, AWAITED, AWAITED, KGMP_WAIT_MUTEX, 0);
	}
}

int pthread_spin_unlock(pthread_spinlock_t *lock)
{
	if (exchange(word_of(lock), 0) & AWAITED)
		wake_one(word_of(lock));
	return 0;
}
