// SPDX-License-Identifier: MIT
/* The calls of <kgmp/task.h> that are each one trap to the scheduler. */
#include <kgmp/task.h>
#include <kgmp/trap.h>
#include <time.h>

/* Inlined, so that the spawn site that the module records is the caller's line. */
__attribute__((always_inline)) long __kgmp_spawn(void (*fn)(void), long a0, long a1, long a2,
						 long a3)
{
	return __kgmp_trap(KGMP_TRAP_SPAWN, fn, a0, a1, a2, a3);
}

long kgmp_self(void)
{
	return __kgmp_self();
}

int kgmp_maxprocs(void)
{
	return (int)__kgmp_trap(KGMP_TRAP_MAXPROCS);
}

void kgmp_yield(void)
{
	__kgmp_trap(KGMP_TRAP_YIELD);
}

int kgmp_sleep(int64_t duration)
{
	return (int)__kgmp_trap(KGMP_TRAP_SLEEP, duration);
}

int64_t kgmp_now(void)
{
	return __kgmp_trap(KGMP_TRAP_CLOCK, CLOCK_MONOTONIC);
}

int kgmp_set_priority(int priority)
{
	return (int)__kgmp_trap(KGMP_TRAP_PRIORITY, priority);
}

int kgmp_cancel(long task)
{
	return (int)__kgmp_trap(KGMP_TRAP_CANCEL, task);
}

int64_t kgmp_set_deadline(int64_t when)
{
	return __kgmp_trap(KGMP_TRAP_DEADLINE, when);
}

int kgmp_shield(int on)
{
	return (int)__kgmp_trap(KGMP_TRAP_SHIELD, !!on);
}

int kgmp_interrupted(void)
{
	return (int)__kgmp_trap(KGMP_TRAP_INTERRUPTED);
}
