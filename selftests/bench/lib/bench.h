/* SPDX-License-Identifier: GPL-2.0-only */
/* What the benchmark's programs share. Each prints one line of name=value pairs for the driver. */
#ifndef BENCH_H
#define BENCH_H

#include <stdint.h>

struct kgmp;

int64_t now(void);
/* A whole number above zero, or exits. */
long parse_count(const char *text);
/* Exits if @result is a negative errno. */
long must(long result, const char *what);
/* The same, for calls that set errno. */
long must_posix(long result, const char *what);
/* @scheduler is "shared" or "private". */
struct kgmp *load_image(const char *scheduler, const char *path);

/* Warms up with a tenth of @n, then times @run and prints "ns=... checksum=...", with no newline. */
void measure(long (*run)(long n), long n);

#endif
