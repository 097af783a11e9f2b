/* SPDX-License-Identifier: MIT */
/*
 * What every lock is made of: atomic operations on a word, and a futex-like wait for the word to
 * change.
 *
 * An unlock's last access to the lock is the atomic operation that releases it, so the next holder
 * may free the lock at once. The wake that follows only names the address, and may wake a task that
 * waits on whatever is there by then. Every wait must therefore be in a loop that reads the word
 * again.
 */
#ifndef KGMP_SYNC_WORD_H
#define KGMP_SYNC_WORD_H

#include <errno.h>
#include <kgmp/ioctl.h>
#include <kgmp/task.h>
#include <kgmp/trap.h>
#include <kgmp/trap_sync.h>
#include <stdbool.h>

/* On arm64 the first two loads cost a full barrier, and the relaxed accesses cost nothing extra. */
#define load(word) __atomic_load_n(word, __ATOMIC_SEQ_CST)
#define load_acquire(word) __atomic_load_n(word, __ATOMIC_ACQUIRE)
#define load_relaxed(word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define store_relaxed(word, value) __atomic_store_n(word, value, __ATOMIC_RELAXED)

/* These are fully ordered, so one that takes a lock pairs with the one that released the lock. */
#define exchange(word, value) __atomic_exchange_n(word, value, __ATOMIC_SEQ_CST)
#define fetch_add(word, value) __atomic_fetch_add(word, value, __ATOMIC_SEQ_CST)
#define fetch_sub(word, value) __atomic_fetch_sub(word, value, __ATOMIC_SEQ_CST)
/* A compare-exchange. If it fails, it sets *@old to what the word holds, and orders nothing. */
#define replace(word, old, value) \
	__atomic_compare_exchange_n(word, old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

/* A wait watches 32 bits, so each half of a 64-bit state has its own queue of waiters. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low half comes first");
#define low_half(state) ((uint32_t *)(state))
#define high_half(state) ((uint32_t *)(state) + 1)

/*
 * A lock word names the task that holds a lock, in a form that the module can read. This is its
 * value while the calling task is the holder.
 */
static inline uint32_t held_by_self(void)
{
	return KGMP_LOCK_HELD | ((uint32_t)__kgmp_self() & KGMP_LOCK_HOLDER);
}

static inline int wait_result(long result)
{
	if (result == -EFAULT)
		kgmp_panic("a lock is misaligned, or outside the memory of tasks");
	return (int)result;
}

/*
 * Waits if (*@word & @mask) == @value, and otherwise gives -EAGAIN. Returns 0 once woken. An
 * interruptible wait may also give -ECANCELED or -ETIMEDOUT.
 */
static inline int wait_while(uint32_t *word, uint32_t mask, uint32_t value,
			     enum kgmp_wait_reason reason, unsigned int flags)
{
	return wait_result(__kgmp_trap(KGMP_TRAP_WAIT, word, mask, value, reason, flags));
}

/*
 * The same, but it also tells the module that the caller waits for the holder named in the lock
 * word at @lock. The module lets that task run sooner, and names it in dumps.
 */
static inline int wait_for_holder(uint32_t *lock, uint32_t *word, uint32_t mask, uint32_t value,
				  enum kgmp_wait_reason reason, unsigned int flags)
{
	return wait_result(__kgmp_trap(KGMP_TRAP_WAIT, word, mask, value, reason,
				       flags | KGMP_WAIT_FOR_LOCK, lock));
}

static inline void wake_one(uint32_t *word)
{
	__kgmp_trap(KGMP_TRAP_WAKE_ONE, word);
}

static inline void wake_all(uint32_t *word)
{
	__kgmp_trap(KGMP_TRAP_WAKE_ALL, word);
}

#endif
