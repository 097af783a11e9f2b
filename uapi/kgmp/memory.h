/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * A runtime's memory: the kinds that it is counted in, and the traps of its page pool.
 *
 * The pool holds every page of the arena. A page that is put back is idle. Any kind may take it
 * next, and it goes back to the system if none does. From then on a load from it gives 0, and a
 * store is lost.
 */
#ifndef _UAPI_KGMP_MEMORY_H
#define _UAPI_KGMP_MEMORY_H

#include <linux/types.h>

/* Addresses and sizes in the pool's traps are multiples of this. */
#define KGMP_POOL_PAGE 4096

enum kgmp_memory_kind {
	/* In the arena. */
	KGMP_MEMORY_GLOBALS = 0, /* and whatever else KGMP_IOC_GROW gave */
	KGMP_MEMORY_HEAP = 1,
	KGMP_MEMORY_STACKS = 2,
	KGMP_MEMORY_LOCALS = 3, /* alloca(), and locals too large for a stack segment */
	KGMP_MEMORY_IDLE = 4, /* pages in the pool, on their way back to the system */

	/* In the kernel. */
	KGMP_MEMORY_TASKS = 5,
	KGMP_MEMORY_CHANNELS = 6,
	KGMP_MEMORY_SELECTS = 7,
	KGMP_MEMORY_DESCRIPTORS = 8,

	KGMP_MEMORY_KINDS = 9,
};

/**
 * struct kgmp_release - the context of the program that frees pages: see struct kgmp_ioc_attach
 * @address: Of the first page.
 * @pages: How many.
 * @pad: 0.
 */
struct kgmp_release {
	__u64 address;
	__u32 pages;
	__u32 pad;
};

/**
 * struct kgmp_memory_use - bytes of one kind, or of all
 * @used: What the program has asked for, and has not given back.
 * @held: That, and what is kept for reuse.
 * @peak: The most that was ever held.
 */
struct kgmp_memory_use {
	__u64 used;
	__u64 held;
	__u64 peak;
};

#define KGMP_MEMORY_KINDS_MAX 16

/**
 * struct kgmp_memory_stats - a runtime's memory. It grows at the end.
 * @limit: Its max_memory, or 0 for none.
 * @total: All kinds together. The peak is that of the sum.
 * @kinds: By enum kgmp_memory_kind. Those that the module does not know are zero.
 */
struct kgmp_memory_stats {
	__u64 limit;
	struct kgmp_memory_use total;
	struct kgmp_memory_use kinds[KGMP_MEMORY_KINDS_MAX];
};

/* Traps that take pages give -EINVAL unless the kind is KGMP_MEMORY_HEAP or _LOCALS. */
enum kgmp_trap_memory {
	/*
	 * (bytes, kind): the address of that many pages. Value: 1 if they are all zero, else 0.
	 * -ENOMEM if the arena, the runtime's limit or the system has no room.
	 */
	KGMP_TRAP_PAGES_GET = 69,
	/* (bytes, kind, address): the same, for the pages at @address. -EBUSY if one is in use. */
	KGMP_TRAP_PAGES_GET_AT = 70,
	/*
	 * (bytes, kind, address): puts back pages, and never waits. They need not be from one get.
	 * -EFAULT unless all of them are in use by that kind.
	 */
	KGMP_TRAP_PAGES_PUT = 71,
	/* (): frees all idle memory now. Result: how many bytes of the arena that freed. */
	KGMP_TRAP_TRIM = 72,
	/* (kind, address): names an aligned __u64, where tasks count that kind's bytes in use. */
	KGMP_TRAP_COUNT_USE = 73,
	/*
	 * (): the address of a bitmap, which the module keeps up to date from now on; value: its
	 * length in bits. Bit n % 8 of byte n / 8 is set while the nth page of the arena is in use
	 * by any kind. -ENOMEM.
	 */
	KGMP_TRAP_PAGE_MAP = 74,

	/* (address, size): stores a struct kgmp_memory_stats, cut to fit. Its size, or -EFAULT. */
	KGMP_TRAP_MEMORY_STATS = 76,
};

#endif
