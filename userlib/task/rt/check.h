/* SPDX-License-Identifier: MIT */
/* What the files behind --check share. */
#ifndef KGMP_TASK_RT_CHECK_H
#define KGMP_TASK_RT_CHECK_H

#include <kgmp/ioctl.h>
#include <kgmp/trap.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A load or a store uses only the low 32 bits of its address. */
#define ARENA_SPAN (1UL << 32)

/*
 * The number of pages in the arena. It is 0 until the constructors run, and stays 0 if there was no
 * memory for the map of pages.
 */
extern uint32_t __kgmp_arena_pages;

/*
 * The callers skip an address outside the arena. The bounds check that the compiler puts on each
 * access reports it, or the kernel gives EFAULT.
 */
static inline bool is_in_arena(const void *address)
{
	return ((uintptr_t)address ^ (uintptr_t)&__kgmp_arena_pages) < ARENA_SPAN &&
	       (uint32_t)(uintptr_t)address >= KGMP_ARENA_GUARD;
}

/* Unlike kgmp_panic() it flushes no stream, since the fault may be in one. */
static inline _Noreturn void __kgmp_fail_check(const char *text, size_t length)
{
	__kgmp_trap(KGMP_TRAP_PANIC, KGMP_CAUSE_PANIC, text, length);
	__builtin_unreachable();
}

#endif
