/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * A plain channel whose buffer is a ring in the arena, so that a task can send and receive without
 * a trap. Every trap works on it as on any other channel, so a task can always use a trap instead.
 *
 * A ring is a 64-bit state and, right after it, its slots of 64 bits. The state holds @count, three
 * flags and @head. The ring has @count values, from position @head on. Position n is in the slot
 * whose number is n modulo the number of slots.
 *
 * To receive:	if @count is not 0 and HELD is clear, read the oldest value. It is the task's if a
 *		compare-exchange then adds 1 to @head and takes 1 from @count.
 * To send:	if @count is below the capacity and no flag is set, set WRITING with a
 *		compare-exchange. Store the value at @head + @count. Then, in one atomic addition,
 *		clear WRITING and add 1 to @count. If that finds HELD, the value was not sent.
 *
 * The module sets HELD for the length of a trap, while tasks wait on the channel, and for good when
 * it is freed. It never waits for a sender: see module/sync/chan_ring.c.
 *
 * A task can be stopped anywhere in these steps for any length of time, so its compare-exchange may
 * come after the channel is freed, and must then fail. A ring may serve one channel after another,
 * since @head only grows, and by at least 1 for each new channel. Its memory may be used for
 * anything else only once WRITING is clear, and only if @head began at a number that other data
 * will not hold.
 *
 * A task needs acquire order for each load of the state, and both acquire and release order for
 * each change to it.
 */
#ifndef _UAPI_KGMP_CHAN_RING_H
#define _UAPI_KGMP_CHAN_RING_H

/* The state, from its lowest bit. */
#define KGMP_CHAN_RING_COUNT 0x7fffULL
#define KGMP_CHAN_RING_HELD (1ULL << 15)
#define KGMP_CHAN_RING_CLOSED (1ULL << 16)
#define KGMP_CHAN_RING_WRITING (1ULL << 17)
#define KGMP_CHAN_RING_HEAD_SHIFT 18

#define KGMP_CHAN_RING_SLOTS_MAX (1U << 14)

/* Set in a handle if its channel has a ring. The bits below it number the live channels. */
#define KGMP_CHAN_HAS_RING (1 << 24)

/*
 * An interrupted task must not send or receive, and only the module knows which tasks are. So a
 * runtime has an array of this many 64-bit permits, which starts as zero. While the one at a task's
 * id % KGMP_CHAN_PERMITS holds that id, the task is not cancelled and has no deadline. Such a task
 * gets its permit from KGMP_TRAP_SEND or KGMP_TRAP_RECV on a channel that has a ring.
 */
#define KGMP_CHAN_PERMITS 1024

#endif
