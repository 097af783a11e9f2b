/* SPDX-License-Identifier: MIT */
/* A hash table that many tasks share. Each shard has its own lock, so tasks seldom contend. */
#ifndef STORE_H
#define STORE_H

#include <stdint.h>

#include "resp.h"

/* Where a key is, or would go. Its shard is locked from store_open() to store_close(). */
struct slot {
	struct shard *shard;
	struct entry **link;
	struct text key;
	uint64_t hash;
};

void store_init(void);
void store_open(struct slot *slot, struct text key);
void store_close(struct slot *slot);

bool slot_get(const struct slot *slot, struct text *value);
bool slot_set(struct slot *slot, struct text value); /* false without memory */
bool slot_delete(struct slot *slot);

#endif
