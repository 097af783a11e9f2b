// SPDX-License-Identifier: GPL-2.0-only
/* The cases about timers and parked tasks, which go/waits.go mirrors. */
#include <stdatomic.h>
#include <stdlib.h>

#include "latency.h"
#include "team.h"

#define HOUR (3600 * KGMP_SECOND)

long figure;

static void sleeper(int64_t *late, long first, long n, long stride)
{
	long sum = 0;

	for (long i = first; i < n; i += stride) {
		late[i] = sleep_lateness(pause_number(i));
		sum += late[i] >= 0 ? i : -1;
	}
	finish(sum);
}

long lateness(long n, long width)
{
	int64_t *late = calloc(n, sizeof(*late));
	long sum;

	expect(width);
	for (long i = 0; i < width; i++)
		kgmp_go(sleeper, late, i, n, width);
	sum = collect();
	figure = percentile_99(late, n);
	free(late);
	return sum;
}

static void hog(atomic_int *stop, struct kgmp_waitgroup *hogs)
{
	while (!*stop)
		;
	kgmp_wg_done(hogs);
}

long hogged(long n, long width)
{
	struct kgmp_waitgroup hogs = {};
	atomic_int stop = 0;
	long sum;

	kgmp_wg_add(&hogs, kgmp_maxprocs());
	for (int i = 0; i < kgmp_maxprocs(); i++)
		kgmp_go(hog, &stop, &hogs);
	sum = lateness(n, width);
	stop = 1;
	kgmp_wg_wait(&hogs);
	return sum;
}

static kgmp_chan never;
static long parked, parked_sum;

static void wait_forever(long i)
{
	finish(i);
	kgmp_recv(never, NULL);
}

static void sleep_long(long i)
{
	finish(i);
	kgmp_sleep(HOUR + scatter(i, HOUR));
}

/* Those that the warm-up left count too. */
static long park_up_to(long n, void (*wait)(long i))
{
	expect(n - parked);
	while (parked < n)
		kgmp_go(wait, parked++);
	parked_sum += collect();
	return parked_sum;
}

long park(long n)
{
	never = never ?: kgmp_chan_make(0);
	return park_up_to(n, wait_forever);
}

static void answer(kgmp_chan out, long value)
{
	kgmp_send(out, value);
}

/* Each operation sets a timer among @width pending ones, and then has no more use for it. */
long timeouts(long n, long width)
{
	struct kgmp_case reply = { .op = KGMP_RECV, .chan = kgmp_chan_make(0) };
	long sum = 0;

	park_up_to(width, sleep_long);
	for (long i = 0; i < n; i++) {
		kgmp_go(answer, reply.chan, i);
		kgmp_select(&reply, 1, HOUR + scatter(i + width, HOUR));
		sum += reply.value;
	}
	return sum;
}
