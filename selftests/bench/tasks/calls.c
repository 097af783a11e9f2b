// SPDX-License-Identifier: GPL-2.0-only
/* Calls of the C library: those of tasks, and glibc's when this is built natively. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "code.h"

/* The driver makes this file, of this size and full of this byte. */
#define PAGE "www/page.html"
#define PAGE_BYTES 1024
#define PAGE_BYTE 'k'

#define LIVE_BLOCKS 256
#define BLOCK_BYTES (64 << 10)

/* Globals that other files could change, so that the compiler makes each call as it is written. */
char source[BLOCK_BYTES], destination[BLOCK_BYTES];
char *blocks[LIVE_BLOCKS];
size_t block_bytes = BLOCK_BYTES;

static void check_page(long count, long i)
{
	if (count != PAGE_BYTES || destination[i % PAGE_BYTES] != PAGE_BYTE)
		abort();
	destination[(i + 1) % PAGE_BYTES] = 0;
}

long open_and_read(long n)
{
	long sum = 0;

	for (long i = 0; i < n; i++) {
		int fd = open(PAGE, O_RDONLY);
		struct stat status;

		if (fd < 0 || fstat(fd, &status))
			abort();
		check_page(read(fd, destination, status.st_size), i);
		close(fd);
		sum += i;
	}
	return sum;
}

long read_cached(long n)
{
	int fd = open(PAGE, O_RDONLY);
	long sum = 0;

	for (long i = 0; i < n; i++) {
		check_page(pread(fd, destination, PAGE_BYTES, 0), i);
		sum += i;
	}
	close(fd);
	return sum;
}

/* Replaces one of the live blocks, in no order, with one of 16 to 527 bytes. */
long allocate(long n)
{
	unsigned int random = 1;
	long sum = 0;

	for (long i = 0; i < n; i++) {
		char **block;

		random = random * 1664525 + 1013904223;
		block = &blocks[(random >> 24) % LIVE_BLOCKS];
		free(*block);
		*block = malloc(16 + (random >> 12) % 512);
		if (!*block)
			abort();
		**block = 1;
		sum += i;
	}
	return sum;
}

long format(long n)
{
	long sum = 0;

	for (long i = 0; i < n; i++) {
		int length = snprintf(destination, block_bytes, "GET /%s %ld %08lx", PAGE, i,
				      i * i);

		sum += length + destination[length - 1];
	}
	return sum;
}

long copy(long n)
{
	long sum = 0;

	for (long i = 0; i < n; i++) {
		source[i * 97 % BLOCK_BYTES] = (char)(i % 100);
		memcpy(destination, source, block_bytes);
		sum += destination[i * 97 % BLOCK_BYTES];
	}
	return sum;
}

long search(long n)
{
	long sum = 0;

	for (long i = 0; i < n; i++) {
		char *needle = &source[BLOCK_BYTES - 1 - i % 64];

		*needle = '\n';
		sum += (char *)memchr(source, '\n', block_bytes) - source;
		*needle = 0;
	}
	return sum;
}

/* The midpoint rule for pi: three additions, two multiplications and a division for each strip. */
long integrate(long n)
{
	double width = 1.0 / (double)n, middle = width / 2, area = 0;

	for (long i = 0; i < n; i++) {
		area += width * (4 / (1 + middle * middle));
		middle += width;
	}
	return (long)(area * 1e9);
}
