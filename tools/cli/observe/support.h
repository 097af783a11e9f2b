/* SPDX-License-Identifier: MIT */
/* Small things that the observing commands share. Each exits if it fails. */
#ifndef KGMP_OBSERVE_SUPPORT_H
#define KGMP_OBSERVE_SUPPORT_H

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* Finds @key in a tsearch() tree, after adding a copy of its @size bytes if it is not there. */
__attribute__((returns_nonnull)) void *tree_intern(void **tree, const void *key, size_t size,
						   int (*compare)(const void *, const void *));

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Returns @text as text_print() shows it. The caller frees the result. */
char *text_escaped(const char *text);

/* Returns @text as a JSON string. JSON holds only UTF-8, so any other text is escaped first. */
json_t *json_text(const char *text);

int64_t monotonic_ns(void);

/* "-" is stdout. */
FILE *output_open(const char *path);
void output_close(FILE *out, const char *path);

#endif
