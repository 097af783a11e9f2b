// SPDX-License-Identifier: GPL-2.0-only
/* Large locals and variable-length arrays, in 16 MiB. */
#include "heap.h"

#define HOLDERS 200

static struct kgmp_waitgroup holding, gate;

static __attribute__((noinline)) int hold(void *buffer, size_t size)
{
	int fill = (int)kgmp_self();

	memset(buffer, fill, size);
	kgmp_wg_done(&holding);
	kgmp_wg_wait(&gate);
	return !is_filled(buffer, size, fill);
}

static int hold_buffer(long size)
{
	char buffer[64 * KIB];

	return hold(buffer, size);
}

static int hold_array(long size)
{
	char array[size];

	return hold(array, size);
}

static void expect_each_to_take(int (*holder)(long size), long size, long taken)
{
	struct kgmp_scope scope = {};

	kgmp_wg_add(&gate, 1);
	kgmp_wg_add(&holding, HOLDERS);
	for (int i = 0; i < HOLDERS; i++)
		CHILD(&scope, holder, size);
	kgmp_wg_wait(&holding);
	CHECK_EQ(mallinfo2().arena, 0);
	CHECK_EQ(locals_in_use(), HOLDERS * taken);
	kgmp_wg_done(&gate);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	expect_empty_heap();
}

static void locals_take_about_their_size(void)
{
	expect_each_to_take(hold_buffer, 64 * KIB, 68 * KIB);
	expect_each_to_take(hold_array, 40, 64);
	expect_each_to_take(hold_array, 5000, 5 * KIB + 16);
}

static __attribute__((noinline)) uintptr_t address_of_array(long size)
{
	char array[size];

	return (uintptr_t)opaque(array);
}

static void a_loop_gets_the_same_block(void)
{
	for (long size = 1; size <= 256 * KIB; size *= 8) {
		uintptr_t first = address_of_array(size);

		for (int i = 0; i < 10; i++)
			CHECK_EQ(address_of_array(size), first);
	}
	expect_empty_heap();
}

/* Each fits only if the other has given its pages back, those that it had cached included. */
static void locals_and_the_heap_serve_each_other(void)
{
	long size = 16 * MIB;
	void *block;

	/* The stack grows now, and not between the blocks below. */
	address_of_array(MIB);
	while (!(block = opaque(malloc(size))))
		size -= 64 * KIB;
	free(block);
	CHECK(size > 8 * MIB);
	for (long small = 200 * KIB; small < 250 * KIB; small += 2 * PAGE)
		free(opaque(malloc(small)));
	address_of_array(size);
	for (long small = 200 * KIB; small < 250 * KIB; small += 2 * PAGE)
		address_of_array(small);
	CHECK((block = opaque(malloc(size))));
	free(block);
	expect_empty_heap();
}

static void an_array_past_the_limit(void)
{
	address_of_array((long)opaque((void *)(17 * MIB)));
}

const struct test_case cases[] = {
	CASE(locals_and_the_heap_serve_each_other),
	CASE(locals_take_about_their_size),
	CASE(a_loop_gets_the_same_block, .maxprocs = 1),
	CASE(an_array_past_the_limit, .panic = "out of memory for the task's stack"),
	{},
};
