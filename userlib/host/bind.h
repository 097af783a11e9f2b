/* SPDX-License-Identifier: MIT */
/* Finding the native functions that a program imports. Native builds use this too. */
#ifndef KGMP_HOST_BIND_H
#define KGMP_HOST_BIND_H

struct kgmp_import;
struct kgmp_options;

/*
 * Fills in the functions of @wanted, which ends with a NULL name, from the imports and libraries of
 * @options. After a failure, its log says what is missing. The prefix is for native builds, in
 * which tasks share this name.
 */
int __kgmp_bind(struct kgmp_import *wanted, const struct kgmp_options *options);

#endif
