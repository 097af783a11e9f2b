/* SPDX-License-Identifier: MIT */
/* The native functions that a runtime's tasks may call. */
#ifndef KGMP_HOST_IMPORTS_H
#define KGMP_HOST_IMPORTS_H

#include <stddef.h>

struct kgmp;
struct kgmp_options;

/*
 * The table is sorted by the address of each name in the image's data. It lies outside the arena,
 * so tasks cannot change it.
 */
struct imports {
	struct kgmp_import *bound;
	size_t count;
};

int imports_bind(struct kgmp *rt, const struct kgmp_options *options);
void imports_free(struct imports *imports);

#endif
