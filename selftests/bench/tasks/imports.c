// SPDX-License-Identifier: GPL-2.0-only
/* Calls of zlib: by import, and direct when this is built natively. */
#ifdef __KGMP__
#include <kgmp/task.h>
#else
#define KGMP_IMPORT
#endif

#define BLOCK_BYTES (64 << 10)

KGMP_IMPORT unsigned long crc32(unsigned long crc, const void *bytes, unsigned int size);

static char block[BLOCK_BYTES];

static long checksum(long n, unsigned int size)
{
	unsigned long crc = 0;

	for (long i = 0; i < n; i++)
		crc = crc32(crc ^ i, block, size);
	return (long)crc;
}

long checksum_word(long n)
{
	return checksum(n, sizeof(long));
}

long checksum_block(long n)
{
	return checksum(n, BLOCK_BYTES);
}
