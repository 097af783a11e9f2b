// SPDX-License-Identifier: MIT
/*
 * Channels and select. The module implements them. But if a channel has a ring, a buffer in the
 * arena, a task can often send or receive without a trap: see ring.h.
 */
#include <kgmp/task.h>
#include <kgmp/trap.h>
#include <kgmp/trap_sync.h>
#include <stddef.h>

#include "ring.h"

#define PAGE 4096UL
#define TRIES 4

#define SAME_FIELD(name) \
	(offsetof(struct kgmp_case, name) == offsetof(struct kgmp_select_case, name))

_Static_assert(sizeof(struct kgmp_case) == sizeof(struct kgmp_select_case) && SAME_FIELD(op) &&
		       SAME_FIELD(fd) && SAME_FIELD(chan) && SAME_FIELD(value) &&
		       SAME_FIELD(status),
	       "the module reads a program's cases in place");
_Static_assert(KGMP_SEND == (int)KGMP_SELECT_SEND && KGMP_RECV == (int)KGMP_SELECT_RECV &&
		       KGMP_READABLE == (int)KGMP_SELECT_READABLE &&
		       KGMP_WRITABLE == (int)KGMP_SELECT_WRITABLE,
	       "the module reads a program's ops as they are");

kgmp_chan kgmp_chan_make(unsigned int capacity)
{
	kgmp_chan c = 0;

	if (capacity && capacity <= KGMP_CHAN_RING_SLOTS_MAX)
		c = __kgmp_ring_make(capacity);
	return c ?: __kgmp_trap(KGMP_TRAP_CHAN_MAKE, capacity);
}

int kgmp_chan_close(kgmp_chan c)
{
	return (int)__kgmp_trap(KGMP_TRAP_CHAN_CLOSE, c);
}

int kgmp_chan_free(kgmp_chan c)
{
	int err = (int)__kgmp_trap(KGMP_TRAP_CHAN_FREE, c);

	if (!err && c & KGMP_CHAN_HAS_RING)
		__kgmp_ring_recycle(c);
	return err;
}

/*
 * The tries are limited: a sender that was stopped half-way can block the ring for a long time, and
 * the module can work around that sender.
 */
static __attribute__((noinline)) int send_on_ring(kgmp_chan c, long value)
{
	int err = RING_RACED;

#pragma nounroll
	for (int tries = 0; err == RING_RACED && tries < TRIES; tries++)
		err = ring_send_once(c, value);
	return err;
}

static __attribute__((noinline)) int recv_on_ring(kgmp_chan c, long *value)
{
	int err = RING_RACED;
	long received;

#pragma nounroll
	for (int tries = 0; err == RING_RACED && tries < TRIES; tries++)
		err = ring_recv_once(c, &received);
	if (!err && value)
		*value = received;
	return err;
}

/* The first try is inlined into the caller, since a call would add half to the cost. */
__attribute__((always_inline)) int kgmp_send(kgmp_chan c, long value)
{
	if (c & KGMP_CHAN_HAS_RING && ring_has_permit()) {
		int err = ring_send_once(c, value);

		if (!err || (__builtin_expect(err == RING_RACED, 0) && !send_on_ring(c, value)))
			return 0;
	}
	return (int)__kgmp_trap(KGMP_TRAP_SEND, c, value);
}

static inline __attribute__((always_inline)) int receive(kgmp_chan c, long *value)
{
	if (c & KGMP_CHAN_HAS_RING && ring_has_permit()) {
		int err = ring_recv_once(c, value);
		long retried;

		if (!err)
			return 0;
		/* The retry gets a separate local, so that *@value can stay in a register. */
		if (__builtin_expect(err == RING_RACED, 0) && !recv_on_ring(c, &retried)) {
			*value = retried;
			return 0;
		}
	}
	return (int)__kgmp_trap_value(value, KGMP_TRAP_RECV, c);
}

__attribute__((always_inline)) int kgmp_recv(kgmp_chan c, long *value)
{
	long received;
	int err = receive(c, &received);

	if (!err && value)
		*value = received;
	return err;
}

int kgmp_try_send(kgmp_chan c, long value)
{
	int err = c & KGMP_CHAN_HAS_RING ? send_on_ring(c, value) : RING_ASK_MODULE;

	return err > 0 ? (int)__kgmp_trap(KGMP_TRAP_TRY_SEND, c, value) : err;
}

/*
 * A bad pointer must give -EFAULT, and only the module can check any address. But most callers pass
 * a local variable, and an aligned address in the same page as this function's own local is valid.
 */
static bool is_surely_good(const long *address)
{
	long local;

	return !address || !(((uintptr_t)address ^ (uintptr_t)&local) & ~(PAGE - sizeof(long)));
}

int kgmp_try_recv(kgmp_chan c, long *value)
{
	int err = RING_ASK_MODULE;

	if (c & KGMP_CHAN_HAS_RING && is_surely_good(value))
		err = recv_on_ring(c, value);
	return err > 0 ? (int)__kgmp_trap(KGMP_TRAP_TRY_RECV, c, value) : err;
}

kgmp_chan kgmp_chan_make_sized(size_t size, unsigned int capacity)
{
	return __kgmp_trap(KGMP_TRAP_CHAN_MAKE_SIZED, size, capacity);
}

int kgmp_send_value(kgmp_chan c, const void *value)
{
	return (int)__kgmp_trap(KGMP_TRAP_SEND_VALUE, c, value);
}

int kgmp_recv_value(kgmp_chan c, void *value)
{
	return (int)__kgmp_trap(KGMP_TRAP_RECV_VALUE, c, value);
}

int kgmp_select(struct kgmp_case *cases, int n, int64_t timeout)
{
	return (int)__kgmp_trap(KGMP_TRAP_SELECT, cases, n, timeout);
}
