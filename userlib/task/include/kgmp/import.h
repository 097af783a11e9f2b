/* SPDX-License-Identifier: MIT */
/* Calling native functions from tasks. <kgmp/task.h> includes this. */
#ifndef KGMP_IMPORT_H
#define KGMP_IMPORT_H

/*
 * Starts the declaration of an import: a native function that runs in the process that loaded the
 * program, and is found by its name during the load.
 *
 *	KGMP_IMPORT unsigned long crc32(unsigned long, const void *, unsigned int);
 *
 * An import has up to six parameters. They and the result are integers, pointers, floats or
 * doubles.
 *
 * The attributes make the function an overload, which wins over a plain declaration of the same
 * name, and which clang never takes for a builtin. The number becomes part of the symbol's name,
 * and tells kgmp's compiler that this is an import.
 */
/* clang-format off */
#define KGMP_IMPORT                                                               \
	_Pragma("clang diagnostic push")                                          \
	_Pragma("clang diagnostic ignored \"-Wgcc-compat\"")                      \
	__attribute__((__overloadable__, __enable_if__(1801940336, "an import"))) \
	_Pragma("clang diagnostic pop")
/* clang-format on */

#endif
