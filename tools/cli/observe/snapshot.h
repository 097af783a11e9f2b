/* SPDX-License-Identifier: MIT */
/* The module's debugfs files at one moment, in the form that "kgmp top --json" prints. */
#ifndef KGMP_OBSERVE_SNAPSHOT_H
#define KGMP_OBSERVE_SNAPSHOT_H

#include <jansson.h>

/* The result has rates since @previous, unless that is NULL. Exits if a file cannot be read. */
json_t *snapshot_take(const json_t *previous);

/* These return 0 and "" if @object has no such member. */
double number_in(const json_t *object, const char *key);
const char *string_in(const json_t *object, const char *key);

/* The first of @rows whose member @key is equal to that of @like, or NULL. */
json_t *find_row(const json_t *rows, const char *key, const json_t *like);

#endif
