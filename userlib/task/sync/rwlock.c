// SPDX-License-Identifier: MIT
/*
 * The read-write lock. Readers and writers take turns, so neither starves.
 *
 * Once a writer has set WRITER, new readers queue behind it, and it waits for the earlier readers
 * to leave. Its unlock makes all queued readers holders at once, and flips PHASE to tell them so.
 * PHASE cannot flip back before they have seen it, since the next writer has to wait for them.
 *
 * The writer waits on the low half of the state, and readers on the high half. While a writer has
 * the lock there are no readers to count, so the low half serves as a lock word.
 */
#include "word.h"

#define READER 1ULL
#define READERS ((uint64_t)KGMP_LOCK_HOLDER)
#define WRITER (1ULL << 31)
#define PHASE (1ULL << 32)
#define QUEUED_SHIFT 33
#define QUEUED_READER (1ULL << QUEUED_SHIFT)

void kgmp_read_lock(struct kgmp_rwlock *lock)
{
	uint64_t state = load_relaxed(&lock->state);

	while (!replace(&lock->state, &state, state + (state & WRITER ? QUEUED_READER : READER)))
		;
	if (!(state & WRITER))
		return;
	/* Pairs with the replace() in kgmp_write_unlock(). */
	while (!((load_acquire(&lock->state) ^ state) & PHASE))
		wait_for_holder(low_half(&lock->state), high_half(&lock->state), PHASE >> 32,
				(state & PHASE) >> 32, KGMP_WAIT_RWLOCK, 0);
}

void kgmp_read_unlock(struct kgmp_rwlock *lock)
{
	uint64_t state = fetch_sub(&lock->state, READER);

	if (!(state & READERS) || state & KGMP_LOCK_HELD)
		kgmp_panic("read unlock of a read-write lock that no reader holds");
	if ((state & (WRITER | READERS)) == (WRITER | READER))
		wake_one(low_half(&lock->state));
}

void kgmp_write_lock(struct kgmp_rwlock *lock)
{
	uint32_t readers;

	/* The first writer in line waits for the previous one as a reader, and then upgrades. */
	kgmp_lock(&lock->writers);
	kgmp_read_lock(lock);
	fetch_add(&lock->state, WRITER - READER);
	/* Pairs with the subtraction in kgmp_read_unlock(). */
	while ((readers = load_acquire(&lock->state) & READERS))
		wait_while(low_half(&lock->state), READERS, readers, KGMP_WAIT_RWLOCK, 0);
	fetch_add(&lock->state, held_by_self());
	kgmp_unlock(&lock->writers);
}

void kgmp_write_unlock(struct kgmp_rwlock *lock)
{
	uint64_t state = load_relaxed(&lock->state);

	do {
		if (!(state & KGMP_LOCK_HELD))
			kgmp_panic("write unlock of a read-write lock that no writer holds");
	} while (!replace(&lock->state, &state, (~state & PHASE) | state >> QUEUED_SHIFT));
	if (state >> QUEUED_SHIFT)
		wake_all(high_half(&lock->state));
}
