/* SPDX-License-Identifier: MIT */
/*
 * What every lock is made of: atomic operations on a word, and waiting for it to change.
 *
 * The last thing that a release does to a lock is the atomic operation that releases it, so its
 * next holder may free it at once. The wake that follows only names the address, and may reach
 * whatever lives there by then: every wait is in a loop that looks at the word again.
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

/* A wait watches 32 bits, so a 64-bit state has two queues. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low half comes first");
#define low_half(state) ((uint32_t *)(state))
#define high_half(state) ((uint32_t *)(state) + 1)

/* What a lock word holds while the calling task has the lock. */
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

/* Waits if (*@word & @mask) == @value. Returns 0 if woken, -EAGAIN, or an interruption. */
static inline int wait_while(uint32_t *word, uint32_t mask, uint32_t value,
			     enum kgmp_wait_reason reason, unsigned int flags)
{
	return wait_result(__kgmp_trap(KGMP_TRAP_WAIT, word, mask, value, reason, flags));
}

/* The same, for a task that needs the holder of the lock word at @lock to go on. */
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
