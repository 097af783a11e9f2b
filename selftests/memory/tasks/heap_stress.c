// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tasks allocate, resize and free each other's blocks, each filled with a byte of its own, while
 * another gives every free page to the system. A page that went too early would read as zero.
 */
#include <sys/mman.h>

#include "heap.h"

#define TASKS 24
#define ROUNDS 600

struct block {
	uint32_t size;
	bool is_mapped;
	unsigned char fill, bytes[];
};

static struct block *slots[1024];
static long working, granted;

static struct block *swap(uint32_t slot, struct block *block)
{
	return __atomic_exchange_n(&slots[slot % LENGTH(slots)], block, __ATOMIC_ACQ_REL);
}

static __attribute__((noinline)) void check_and_free(struct block *block)
{
	if (!block)
		return;
	CHECK(block->fill && is_filled(block->bytes, block->size, block->fill));
	if (block->is_mapped)
		CHECK_EQ(munmap(block, sizeof(*block) + block->size), 0);
	else
		free(block);
}

static struct block *resize(struct block *old, size_t size)
{
	struct block *block = realloc(old, sizeof(*block) + size);

	if (block)
		CHECK(is_filled(block->bytes, size < block->size ? size : block->size,
				block->fill));
	else
		check_and_free(old);
	return block;
}

static struct block *allocate(size_t size, uint32_t choice, bool *is_mapped)
{
	size_t alignment = 16UL << (choice >> 8) % 11;
	void *block;

	switch (choice % 16) {
	case 0:
		block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			     0);
		*is_mapped = true;
		block = block == MAP_FAILED ? NULL : block;
		break;
	case 1 ... 3:
		block = opaque(calloc(1, size));
		break;
	case 4 ... 5:
		block = opaque(aligned_alloc(alignment, size));
		CHECK((uintptr_t)block % alignment == 0);
		return block;
	default:
		return malloc(size);
	}
	CHECK(!block || is_filled(block, size, 0));
	return block;
}

static __attribute__((noinline)) void replace_one(uint64_t *random)
{
	uint32_t slot = next_random(random), choice = next_random(random);
	/* Mostly small, where the caches are. */
	uint32_t scale = next_random(random) % (slot % 8 ? 7 : 15);
	size_t size = next_random(random) % (32U << scale);
	struct block *block = swap(slot, NULL);
	bool is_mapped = false;

	if (block && !block->is_mapped && choice >> 29 == 0) {
		block = resize(block, size);
	} else {
		check_and_free(block);
		block = allocate(sizeof(*block) + size, choice, &is_mapped);
	}
	if (!block) {
		CHECK_EQ(last_error(), ENOMEM);
		return;
	}
	*block = (struct block){ size, is_mapped, next_random(random) | 1 };
	memset(block->bytes, block->fill, size);
	bump(granted, 1);
	check_and_free(swap(slot, block));
}

static int churn(long seed)
{
	uint64_t random = seed;

	for (long i = 0; i < SCALED(ROUNDS); i++) {
		replace_one(&random);
		if (next_random(&random) % 32 == 0)
			kgmp_yield();
	}
	bump(working, -1);
	return 0;
}

static void blocks_keep_their_contents(void)
{
	struct kgmp_scope scope = {};
	long trims = 0;

	working = TASKS;
	for (long seed = 1; seed <= TASKS; seed++)
		CHILD(&scope, churn, seed);
	while (peek(working)) {
		trims += malloc_trim(0);
		kgmp_sleep(5 * KGMP_MILLISECOND);
	}
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	CHECK(trims > 0 && granted > TASKS * SCALED(ROUNDS) / 2);
	for (int slot = 0; slot < LENGTH(slots); slot++)
		check_and_free(swap(slot, NULL));
	expect_empty_heap();
}

const struct test_case cases[] = { CASE(blocks_keep_their_contents), {} };
