// SPDX-License-Identifier: MIT
#define _GNU_SOURCE 1
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "zone.h"

static void *tree;

static int compare(const void *left, const void *right)
{
	const struct name *a = left, *b = right;

	return a->size != b->size ? (int)a->size - (int)b->size :
				    memcmp(a->labels, b->labels, a->size);
}

/* A label's size is at most 63, which is below 'A', so the size bytes are not changed. */
static struct name in_lower_case(struct name name, uint8_t *room)
{
	for (size_t i = 0; i < name.size; i++) {
		uint8_t byte = name.labels[i];

		room[i] = byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
	}
	return (struct name){ room, name.size };
}

static struct node *find(struct name name)
{
	uint8_t room[MAX_NAME];
	struct name key = in_lower_case(name, room);
	struct node **found = tfind(&key, &tree, compare);

	return found ? *found : NULL;
}

const struct node *zone_find(struct name name)
{
	return find(name);
}

static struct node *insert(struct name name)
{
	struct node *node = malloc(sizeof(*node) + name.size);

	if (!node)
		return NULL;
	*node = (struct node){ .name = in_lower_case(name, (uint8_t *)(node + 1)) };
	if (tsearch(node, &tree, compare))
		return node;
	free(node);
	return NULL;
}

/* NXDOMAIN tells a resolver that nothing below the name exists either (RFC 8020). */
static bool insert_ancestors(struct name name)
{
	while (name.size > 1) {
		name.size -= 1 + *name.labels;
		name.labels += 1 + *name.labels;
		if (find(name))
			break;
		if (!insert(name))
			return false;
	}
	return true;
}

bool zone_add(struct name name, enum type type, const void *data, size_t size)
{
	struct node *node = find(name) ?: insert(name);
	struct record **last;

	if (!node || !insert_ancestors(name))
		return false;
	for (last = &node->records; *last; last = &(*last)->next) {
		if ((*last)->type == type &&
		    (type == TYPE_PTR || !memcmp((*last)->data, data, size)))
			return true;
	}
	*last = malloc(sizeof(**last) + size);
	if (!*last)
		return false;
	(*last)->next = NULL;
	(*last)->type = type;
	(*last)->size = size;
	memcpy((*last)->data, data, size);
	return true;
}

static void free_node(void *pointer)
{
	struct node *node = pointer;

	for (struct record *record = node->records, *next; record; record = next) {
		next = record->next;
		free(record);
	}
	free(node);
}

void zone_clear(void)
{
	tdestroy(tree, free_node);
	tree = NULL;
}
