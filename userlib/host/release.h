/* SPDX-License-Identifier: MIT */
#ifndef KGMP_HOST_RELEASE_H
#define KGMP_HOST_RELEASE_H

/* Loads the program that frees pages of an arena. Its descriptor, or negative without kernel BTF. */
int release_program_load(int arena_fd);

#endif
