/* SPDX-License-Identifier: MIT */
/* Calling native functions from tasks. <kgmp/task.h> includes this. */
#ifndef KGMP_IMPORT_H
#define KGMP_IMPORT_H

/*
 * Starts the declaration of a function that runs in the owner, and is bound by name at the load:
 *
 *	KGMP_IMPORT unsigned long crc32(unsigned long, const void *, unsigned int);
 *
 * It has up to six parameters. They and the result are integers, pointers, floats or doubles.
 *
 * The attributes make it an overload that wins over a plain declaration of the same name, and that
 * clang never takes for a builtin. The compiler knows it by the number in its symbol's name.
 */
/* clang-format off */
#define KGMP_IMPORT                                                               \
	_Pragma("clang diagnostic push")                                          \
	_Pragma("clang diagnostic ignored \"-Wgcc-compat\"")                      \
	__attribute__((__overloadable__, __enable_if__(1801940336, "an import"))) \
	_Pragma("clang diagnostic pop")
/* clang-format on */

#endif
