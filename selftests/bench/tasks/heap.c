// SPDX-License-Identifier: GPL-2.0-only
/* The heap with several tasks and with many blocks, and large locals. Blocks have 16 to 527 bytes. */
#include <stdlib.h>

#include "team.h"

#define LIVE_BLOCKS 256
#define MAX_BLOCKS 100000
/* A prime, so that it visits every block. */
#define STRIDE 7919

static char *blocks[MAX_BLOCKS];

static char *new_block(unsigned int *random)
{
	char *block;

	*random = *random * 1664525 + 1013904223;
	block = malloc(16 + (*random >> 12) % 512);
	if (!block)
		abort();
	*block = 1;
	return block;
}

static void replace_blocks(long first, long n, long width)
{
	char **own = &blocks[first * LIVE_BLOCKS];
	unsigned int random = first;
	long sum = 0;

	for (long i = first; i < n; i += width) {
		char **block = &own[(random >> 24) % LIVE_BLOCKS];

		free(*block);
		*block = new_block(&random);
		sum += i;
	}
	finish(sum);
}

/* Each of @width tasks replaces its own blocks, in no order. */
long together(long n, long width)
{
	expect(width);
	for (long i = 0; i < width; i++)
		kgmp_go(replace_blocks, i, n, width);
	return collect();
}

static long fill_and_empty_once(long first, long count)
{
	unsigned int random = first;
	long sum = 0;

	for (long i = 0; i < count; i++)
		blocks[i] = new_block(&random);
	for (long i = 0; i < count; i++) {
		free(blocks[i * STRIDE % count]);
		sum += first + i;
	}
	return sum;
}

/* Allocates @width blocks and frees them in another order. The warm-up reaches the full width. */
long fill_and_empty(long n, long width)
{
	static int is_warm;
	long sum = 0;

	if (!is_warm++)
		fill_and_empty_once(0, width);
	for (long done = 0; done < n; done += width)
		sum += fill_and_empty_once(done, n - done < width ? n - done : width);
	return sum;
}

static __attribute__((noinline)) long through_array(long value, long size)
{
	volatile long array[size / sizeof(long)];

	array[0] = value;
	return array[0];
}

/* Calls a function that has a local array of @width bytes. */
long local_array(long n, long width)
{
	long sum = 0;

	for (long i = 0; i < n; i++)
		sum += through_array(i, width);
	return sum;
}
