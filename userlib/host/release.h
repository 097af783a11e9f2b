/* SPDX-License-Identifier: MIT */
#ifndef KGMP_HOST_RELEASE_H
#define KGMP_HOST_RELEASE_H

/*
 * Loads the program that frees an arena's pages, and returns its descriptor. The result is negative
 * if that fails, as it does on a kernel without BTF.
 */
int release_program_load(int arena_fd);

#endif
