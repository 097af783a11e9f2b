// SPDX-License-Identifier: MIT
#include <kgmp/task.h>
#include <stdlib.h>
#include <string.h>

#include "store.h"

#define SHARD_BITS 6
/* A shard halves its buckets when it has this many for each entry. */
#define SPARSE 8

struct entry {
	struct entry *next;
	uint64_t hash;
	uint32_t key_size, value_size;
	char bytes[]; /* the key, then the value */
};

struct shard {
	_Alignas(64) struct kgmp_mutex lock;
	struct entry **buckets;
	struct entry *first_bucket; /* the only one, until the shard grows */
	size_t mask, count;
};

static struct shard shards[1 << SHARD_BITS];
static uint64_t seed;

void store_init(void)
{
	seed = kgmp_now();
	for (int i = 0; i < 1 << SHARD_BITS; i++)
		shards[i].buckets = &shards[i].first_bucket;
}

/* The top bits pick the shard, and the bottom ones the bucket. */
static uint64_t hash_of(struct text key)
{
	uint64_t hash = seed;

	for (size_t i = 0; i < key.size; i++)
		hash = (hash ^ (unsigned char)key.bytes[i]) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

/* Without memory for new buckets, the old ones go on serving. */
static void rehash(struct shard *shard, size_t mask)
{
	struct entry **buckets = (struct entry **)calloc(mask + 1, sizeof(void *));

	if (!buckets)
		return;
	for (size_t i = 0; i <= shard->mask; i++) {
		for (struct entry *entry = shard->buckets[i], *next; entry; entry = next) {
			next = entry->next;
			entry->next = buckets[entry->hash & mask];
			buckets[entry->hash & mask] = entry;
		}
	}
	if (shard->mask)
		free((void *)shard->buckets);
	shard->buckets = buckets;
	shard->mask = mask;
}

void store_open(struct slot *slot, struct text key)
{
	uint64_t hash = hash_of(key);
	struct shard *shard = &shards[hash >> (64 - SHARD_BITS)];
	struct entry **link;

	kgmp_lock(&shard->lock);
	for (link = &shard->buckets[hash & shard->mask]; *link; link = &(*link)->next) {
		if ((*link)->hash == hash && (*link)->key_size == key.size &&
		    !memcmp((*link)->bytes, key.bytes, key.size))
			break;
	}
	*slot = (struct slot){ shard, link, key, hash };
}

void store_close(struct slot *slot)
{
	struct shard *shard = slot->shard;

	if (shard->count > shard->mask + 1)
		rehash(shard, 2 * shard->mask + 1);
	else if (shard->count < shard->mask / SPARSE)
		rehash(shard, shard->mask / 2);
	kgmp_unlock(&shard->lock);
}

bool slot_get(const struct slot *slot, struct text *value)
{
	const struct entry *entry = *slot->link;

	if (entry)
		*value = (struct text){ entry->bytes + entry->key_size, entry->value_size };
	return entry;
}

bool slot_set(struct slot *slot, struct text value)
{
	struct entry *entry = *slot->link;
	bool added = !entry;

	if (added || entry->value_size != value.size) {
		entry = realloc(*slot->link, sizeof(*entry) + slot->key.size + value.size);
		if (!entry)
			return false;
		*slot->link = entry;
	}
	if (added) {
		*entry = (struct entry){ .hash = slot->hash, .key_size = slot->key.size };
		memcpy(entry->bytes, slot->key.bytes, slot->key.size);
		slot->shard->count++;
	}
	entry->value_size = value.size;
	memcpy(entry->bytes + entry->key_size, value.bytes, value.size);
	return true;
}

bool slot_delete(struct slot *slot)
{
	struct entry *entry = *slot->link;

	if (!entry)
		return false;
	*slot->link = entry->next;
	slot->shard->count--;
	free(entry);
	return true;
}
