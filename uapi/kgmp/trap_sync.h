/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The traps for channels, select, scopes, and waiting on an address.
 *
 * An interruptible trap gives what KGMP_TRAP_INTERRUPTED would, if that is not
 * 0 at its start or while it waits, and has then done nothing. Waiters are
 * served in the order in which they came. A handle that names no channel gives
 * -EBADF, and an address outside the arena or not aligned to its type -EFAULT.
 *
 * A channel is a bounded queue between tasks. A plain channel carries words. A sized one carries
 * copies of values that are named by their addresses. A trap for the one kind gives -EINVAL on the
 * other.
 */
#ifndef _UAPI_KGMP_TRAP_SYNC_H
#define _UAPI_KGMP_TRAP_SYNC_H

#include <linux/types.h>

enum kgmp_sync_trap {
	/* (capacity): a handle; -EINVAL past max_chan_capacity, -EMFILE at max_chans, -ENOMEM. */
	KGMP_TRAP_CHAN_MAKE = 16,
	/* (chan): 0, or -EPIPE if it was closed. Its waiters get -EPIPE. */
	KGMP_TRAP_CHAN_CLOSE = 17,
	/* (chan): 0. Its waiters get -EPIPE. */
	KGMP_TRAP_CHAN_FREE = 18,
	/* (chan, value): 0, or -EPIPE if it is closed. Interruptible. */
	KGMP_TRAP_SEND = 19,
	/* (chan): 0 and a value, or -EPIPE if it is closed and empty. Interruptible. */
	KGMP_TRAP_RECV = 20,
	/*
	 * (cases, count, timeout): the index of the one case that happened, picked evenly among
	 * those that were ready; or -ETIMEDOUT. A case that would fail is ready. A timeout of 0 or
	 * less polls. -EINVAL for an unknown op or a count past max_select_cases; -ENOMEM.
	 * Interruptible.
	 */
	KGMP_TRAP_SELECT = 21,
	/*
	 * (address, mask, expected, reason, flags, lock): -EAGAIN unless the 32-bit word at the
	 * address, masked, is as expected. Else waits, atomically with that test, and gives 0 once
	 * woken. The reason is KGMP_WAIT_SCOPE, or one of KGMP_WAIT_MUTEX to KGMP_WAIT_ONCE;
	 * another, or an unknown flag, gives -EINVAL.
	 */
	KGMP_TRAP_WAIT = 22,
	/* (address): wakes its first waiter, and gives how many it woke. Any address will do. */
	KGMP_TRAP_WAKE_ONE = 23,
	/* (address): the same for all that wait at that moment. */
	KGMP_TRAP_WAKE_ALL = 24,
	/*
	 * (size, capacity): as KGMP_TRAP_CHAN_MAKE, for a sized channel. The size is from 1 to
	 * KGMP_VALUE_MAX, and each KGMP_VALUE_UNIT of a value counts against max_chan_capacity.
	 */
	KGMP_TRAP_CHAN_MAKE_SIZED = 25,
	/* (chan, address): as KGMP_TRAP_SEND, on a sized channel. */
	KGMP_TRAP_SEND_VALUE = 26,
	/* (chan, address): as KGMP_TRAP_RECV, on a sized channel. */
	KGMP_TRAP_RECV_VALUE = 27,
	/* (chan, value): as KGMP_TRAP_SEND, but -EAGAIN instead of a wait. Never interrupted. */
	KGMP_TRAP_TRY_SEND = 28,
	/* (chan, address): the same for KGMP_TRAP_RECV. The value goes there, unless that is 0. */
	KGMP_TRAP_TRY_RECV = 29,
	/*
	 * (fn, a0, a1, a2, a3, scope): as KGMP_TRAP_SPAWN, for a child of the scope whose struct
	 * kgmp_scope_words is at that address. The child inherits the caller's cancel and deadline.
	 * If the scope has no other child, the caller becomes its owner.
	 */
	KGMP_TRAP_SCOPE_SPAWN = 30,
	/* (scope, flags): cancels its children, and those that it gets later. */
	KGMP_TRAP_SCOPE_CANCEL = 31,
};

#define KGMP_VALUE_MAX (1U << 20)
#define KGMP_VALUE_UNIT 64U

/* The flag of KGMP_TRAP_SCOPE_CANCEL: not the children whose own deadline has passed. */
#define KGMP_SCOPE_SPARE_LATE (1U << 0)

/**
 * struct kgmp_scope_words - what the module tells a program of a scope. It is aligned to 8.
 * @open: 1 while it has children. When the last returns, this becomes 0, and all tasks that wait
 *	on the struct's address are woken.
 * @cancelled: Set by a cancel or an error. New children start cancelled until the program clears
 *	it.
 * @error: What a child returned, as an int, if this was 0 until then. Any child that returns
 *	other than 0 cancels the scope.
 */
struct kgmp_scope_words {
	__u16 open;
	__u16 cancelled;
	__s32 error;
};

/* The flags of KGMP_TRAP_WAIT. */
#define KGMP_WAIT_INTERRUPTIBLE (1U << 0)
#define KGMP_WAIT_AT_FRONT (1U << 1) /* ahead of those that wait already */
#define KGMP_WAIT_FOR_LOCK (1U << 2) /* the last argument is the address of a lock word */

/*
 * A lock word has 32 bits. While KGMP_LOCK_HELD is set, the bits below it are those of the holder's
 * id. The module hurries that task along, and names it to debuggers.
 */
#define KGMP_LOCK_HELD (1U << 29)
#define KGMP_LOCK_HOLDER (KGMP_LOCK_HELD - 1)

enum kgmp_select_op {
	KGMP_SELECT_SEND = 1,
	KGMP_SELECT_RECV = 2,
	KGMP_SELECT_READABLE = 3,
	KGMP_SELECT_WRITABLE = 4,
};

/* Added to a send or a receive: the case is for a plain channel, and fails on a sized one. */
#define KGMP_SELECT_PLAIN (1 << 8)

/**
 * struct kgmp_select_case - one case of KGMP_TRAP_SELECT, which writes only to the chosen one
 * @op: enum kgmp_select_op.
 * @fd: The descriptor to watch. A negative one disables the case.
 * @chan: The channel to use. 0 disables the case.
 * @value: In for a send. Out for a receive, 0 if that failed. On a sized channel, the
 *	address of the value.
 * @status: Out. 0, -EPIPE, -EBADF, -EFAULT or -EINVAL.
 * @pad: Ignored: it is padding in the tasks' own struct kgmp_case.
 */
struct kgmp_select_case {
	__s32 op;
	__s32 fd;
	__s64 chan;
	__u64 value;
	__s32 status;
	__u32 pad;
};

#endif
