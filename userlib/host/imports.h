/* SPDX-License-Identifier: MIT */
/* The native functions that a runtime's tasks may call. */
#ifndef KGMP_HOST_IMPORTS_H
#define KGMP_HOST_IMPORTS_H

#include <stddef.h>

struct kgmp;
struct kgmp_options;

/* Sorted by the address of the name, which lies in the image's data. Tasks cannot reach it. */
struct imports {
	struct kgmp_import *bound;
	size_t count;
};

int imports_bind(struct kgmp *rt, const struct kgmp_options *options);
void imports_free(struct imports *imports);

#endif
