/* SPDX-License-Identifier: MIT */
/* A census: the stacks of all tasks, taken while the tasks keep running. */
#ifndef KGMP_HOST_CENSUS_H
#define KGMP_HOST_CENSUS_H

#include "stack.h"

/*
 * Lists tasks as KGMP_IOC_TASKS does, but gives a negative errno. If the caller caches the arena's
 * memory, this must drop the cache.
 */
typedef int census_list_fn(void *context, struct kgmp_ioc_tasks *request);

/* Prints equal stacks once, the longest wait first. */
int census_print(FILE *out, const struct stack_source *source, census_list_fn *list, void *context);

#endif
