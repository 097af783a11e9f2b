/* SPDX-License-Identifier: MIT */
/* The names that the server knows, and their records. It is only read once serving has begun. */
#ifndef ZONE_H
#define ZONE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_LABEL 63
#define MAX_NAME 255

enum type {
	TYPE_A = 1,
	TYPE_PTR = 12,
	TYPE_AAAA = 28,
	TYPE_OPT = 41,
	TYPE_IXFR = 251, /* from here on, types are only for questions */
	TYPE_ANY = 255,
};

/* As in a message: each label follows its size, and an empty one ends the name. */
struct name {
	const uint8_t *labels;
	size_t size;
};

struct record {
	struct record *next;
	uint16_t type;
	uint16_t size;
	uint8_t data[];
};

struct node {
	struct name name; /* in lower case */
	struct record
		*records; /* in the order of the file; none if only names below it have some */
};

/* A repeated record is dropped, and so is a name's second PTR. False if memory runs out. */
bool zone_add(struct name name, enum type type, const void *data, size_t size);
/* Ignores upper and lower case. Returns NULL if there is no such name. */
const struct node *zone_find(struct name name);
void zone_clear(void);

#endif
