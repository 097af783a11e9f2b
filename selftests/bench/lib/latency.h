/* SPDX-License-Identifier: GPL-2.0-only */
/* Pauses and percentiles, for tasks and for native programs alike. */
#ifndef LATENCY_H
#define LATENCY_H

#include <stdint.h>
#include <stdlib.h>

/* Spreads consecutive numbers over 0 to @range, in no order. */
static inline long scatter(long i, long range)
{
	return (long)(i * 0x9e3779b97f4a7c15UL % range);
}

/* From 1 to 2 ms, in nanoseconds. */
static inline int64_t pause_number(long i)
{
	return 1000000 + scatter(i, 1000000);
}

static inline int ascending(const void *a, const void *b)
{
	int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;

	return (left > right) - (left < right);
}

/* Sorts @samples. */
static inline int64_t percentile_99(int64_t *samples, long count)
{
	qsort(samples, count, sizeof(*samples), ascending);
	return samples[count * 99 / 100];
}

#endif
