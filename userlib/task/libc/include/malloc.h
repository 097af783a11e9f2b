/* SPDX-License-Identifier: MIT */
/* In place of musl's, which lacks glibc's additions. */
#ifndef _MALLOC_H
#define _MALLOC_H

/* It repeats declarations of <stdlib.h>, without bringing in the rest. */
#pragma GCC system_header

#define __NEED_size_t
#include <bits/alltypes.h>

void *malloc(size_t bytes);
void *calloc(size_t count, size_t size);
void *realloc(void *memory, size_t bytes);
void free(void *memory);
void *valloc(size_t bytes);
void *memalign(size_t alignment, size_t bytes);
size_t malloc_usable_size(void *memory);

/* The fields without a comment are 0. */
struct mallinfo2 {
	size_t arena; /* bytes of the pages that hold small blocks */
	size_t ordblks;
	size_t smblks;
	size_t hblks; /* large blocks */
	size_t hblkhd; /* their bytes */
	size_t usmblks;
	size_t fsmblks;
	size_t uordblks; /* bytes of small blocks in use */
	size_t fordblks; /* the rest of arena */
	size_t keepcost;
};

struct mallinfo2 mallinfo2(void);
/* Gives the system every free page now. Returns 1 if there was any. @pad is ignored. */
int malloc_trim(size_t pad);

#endif
