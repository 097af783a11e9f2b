/* SPDX-License-Identifier: MIT */
/* What the compiler knows of atomic.c. */
#ifndef KGMP_RT_ATOMIC_H
#define KGMP_RT_ATOMIC_H

/* The name of the locks that guard large objects. */
#define KGMP_ATOMIC_LOCKS "__kgmp_atomic_locks"

/* What the __kgmp_atomic_update functions can do. */
enum kgmp_atomic_op {
	KGMP_ATOMIC_EXCHANGE,
	KGMP_ATOMIC_ADD,
	KGMP_ATOMIC_SUB,
	KGMP_ATOMIC_AND,
	KGMP_ATOMIC_NAND,
	KGMP_ATOMIC_OR,
	KGMP_ATOMIC_XOR,
	KGMP_ATOMIC_MAX,
	KGMP_ATOMIC_MIN,
	KGMP_ATOMIC_UMAX,
	KGMP_ATOMIC_UMIN,
};

#endif
