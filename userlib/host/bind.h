/* SPDX-License-Identifier: MIT */
/* Finding the native functions that a program imports. Native builds use this too. */
#ifndef KGMP_HOST_BIND_H
#define KGMP_HOST_BIND_H

struct kgmp_import;
struct kgmp_options;

/*
 * Fills in the functions of @wanted, which ends with a NULL name, from the imports and libraries of
 * @options. After a failure, options->log says what is missing. The name has a reserved prefix
 * because a native build links it with the program's own code.
 */
int __kgmp_bind(struct kgmp_import *wanted, const struct kgmp_options *options);

#endif
