// SPDX-License-Identifier: MIT
/* The parts of the heap that every image carries, whether or not its program calls them. */
#include <stdlib.h>

#include "heap/locals.h"

/* Links rt/alloca.c with the program, although no call of it exists yet. */
typeof(__kgmp_locals_take) *const __kgmp_link_locals = __kgmp_locals_take;

/* kgmp_malloc() and kgmp_free() of the host run these as tasks. */
void *__kgmp_export_malloc(size_t bytes)
{
	return malloc(bytes);
}

void __kgmp_export_free(void *memory)
{
	free(memory);
}
