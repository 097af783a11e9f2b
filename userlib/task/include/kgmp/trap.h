/* SPDX-License-Identifier: MIT */
/*
 * How the task library reaches the scheduler. Programs use <kgmp/task.h> instead.
 *
 * A trap is to a task what a system call is to a thread. The BPF program returns to the module with
 * the trap's number, which ends the step: the task's present run. The module serves the trap, and
 * resumes the task in a later step. <kgmp/step.h> is the contract.
 *
 * The compiler expands the functions below in place; no library defines them.
 */
#ifndef KGMP_TRAP_H
#define KGMP_TRAP_H

#include <kgmp/step.h>

/* Up to KGMP_TRAP_ARGS longs follow @nr. Unless @value is NULL, it gets the second result. */
long __kgmp_trap_call(void *value, long nr, ...);

/* The calling task's id, without a trap. */
__attribute__((const)) long __kgmp_self(void);

/* Sets up the _Thread_local variables of a task as it starts. */
void __kgmp_init_tls(void);

#define __KGMP_LONGS1(a) ((long)(a))
#define __KGMP_LONGS2(a, ...) ((long)(a)), __KGMP_LONGS1(__VA_ARGS__)
#define __KGMP_LONGS3(a, ...) ((long)(a)), __KGMP_LONGS2(__VA_ARGS__)
#define __KGMP_LONGS4(a, ...) ((long)(a)), __KGMP_LONGS3(__VA_ARGS__)
#define __KGMP_LONGS5(a, ...) ((long)(a)), __KGMP_LONGS4(__VA_ARGS__)
#define __KGMP_LONGS6(a, ...) ((long)(a)), __KGMP_LONGS5(__VA_ARGS__)
#define __KGMP_LONGS7(a, ...) ((long)(a)), __KGMP_LONGS6(__VA_ARGS__)
#define __KGMP_LONGS_PICK(a, b, c, d, e, f, g, n, ...) __KGMP_LONGS##n
#define __KGMP_LONGS(...) __KGMP_LONGS_PICK(__VA_ARGS__, 7, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__)

/*
 * __kgmp_trap(nr, ...): end the step with trap @nr and up to six integer or
 * pointer arguments, and give its result. Arguments left out hold garbage.
 */
#define __kgmp_trap(...) __kgmp_trap_call((void *)0, __KGMP_LONGS(__VA_ARGS__))

/* The same, and store the trap's second result in the 64-bit object at @value. */
#define __kgmp_trap_value(value, ...) __kgmp_trap_call(value, __KGMP_LONGS(__VA_ARGS__))

#endif
