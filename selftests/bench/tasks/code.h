/* SPDX-License-Identifier: GPL-2.0-only */
/* Plain C that is built both as tasks and natively. Each works @n times and gives a checksum. */
#ifndef CODE_H
#define CODE_H

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

long fib(long n);
long sort(long n);
long json(long n);
long hash(long n);
long png(long n);

long open_and_read(long n);
long read_cached(long n);
long allocate(long n);
long format(long n);
long copy(long n);
long search(long n);
long integrate(long n);

struct input {
	long size;
	char bytes[256 << 10];
};

/* Reads a file that the driver made, once: in the warm-up. */
static inline void read_input(struct input *input, const char *path)
{
	if (input->size)
		return;
	input->size = read(open(path, O_RDONLY), input->bytes, sizeof(input->bytes));
	if (input->size <= 0)
		abort();
}

#endif
