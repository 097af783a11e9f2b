/* SPDX-License-Identifier: MIT */
/* What the files behind --check share. */
#ifndef KGMP_TASK_RT_CHECK_H
#define KGMP_TASK_RT_CHECK_H

#include <kgmp/ioctl.h>
#include <kgmp/trap.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An access uses only the low half of an address. */
#define ARENA_SPAN (1UL << 32)

/* Of the arena. 0 until the constructors run, and if there was no memory for the map of pages. */
extern uint32_t __kgmp_arena_pages;

/* What fails this is left to the check that each access has, or to the kernel's EFAULT. */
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
