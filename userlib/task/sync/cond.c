// SPDX-License-Identifier: MIT
/*
 * The condition variable. A waiter notes the number of signals while it holds the mutex, and waits
 * only if there has been none since.
 */
#include "word.h"

int kgmp_cond_wait(struct kgmp_cond *cond, struct kgmp_mutex *mutex)
{
	uint32_t signals = load_relaxed(&cond->signals);
	int err;

	fetch_add(&cond->waiters, 1);
	kgmp_unlock(mutex);
	err = wait_while(&cond->signals, ~0U, signals, KGMP_WAIT_COND, KGMP_WAIT_INTERRUPTIBLE);
	fetch_sub(&cond->waiters, 1);
	kgmp_lock(mutex);
	return err == -EAGAIN ? 0 : err;
}

/*
 * The load can be relaxed: a waiter counts itself before it unlocks the mutex, and the caller has
 * since taken that mutex to change the condition.
 */
static bool count_signal(struct kgmp_cond *cond)
{
	if (!load_relaxed(&cond->waiters))
		return false;
	fetch_add(&cond->signals, 1);
	return true;
}

void kgmp_cond_signal(struct kgmp_cond *cond)
{
	if (count_signal(cond))
		wake_one(&cond->signals);
}

void kgmp_cond_broadcast(struct kgmp_cond *cond)
{
	if (count_signal(cond))
		wake_all(&cond->signals);
}
