/* SPDX-License-Identifier: MIT */
/* The memory that a runtime's tasks share with their owner. */
#ifndef KGMP_HOST_ARENA_H
#define KGMP_HOST_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "log.h"

/* Programs address memory with 32 bits. */
#define ARENA_SPAN (UINT64_C(1) << 32)

struct arena {
	uint64_t start;
	uint64_t size;
};

/* Maps an arena of @size bytes, or the largest for 0, and returns its map's descriptor. */
int arena_create(struct arena *arena, uint64_t size, const struct log *log);
void arena_destroy(struct arena *arena);

static inline bool arena_holds(const struct arena *arena, uint64_t address, uint64_t size)
{
	return size <= arena->size && address - arena->start <= arena->size - size;
}

/* Returns 0, -EFAULT if the string leaves the arena, or -ENAMETOOLONG if it does not fit @size. */
int arena_copy_string(const struct arena *arena, uint64_t address, char *text, size_t size);

#endif
