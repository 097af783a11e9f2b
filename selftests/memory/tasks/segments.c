// SPDX-License-Identifier: GPL-2.0-only
/* Calls that cross the edges of stack segments. */
#include <kgmp/task.h>

#define noinline __attribute__((noinline))

static volatile int spot;
static kgmp_chan channel;

static noinline long inner(void)
{
	volatile char frame[600];

	frame[spot] = 1;
	return frame[spot];
}

static noinline long outer(void)
{
	volatile char frame[300];

	frame[spot] = 1;
	return inner() + frame[spot];
}

static void drain(void)
{
	long value;

	while (!kgmp_recv(channel, &value))
		;
}

/* The calls that worked, of @count at @depth with a yield or a wait after each. */
noinline long cross(long depth, long count, long waits)
{
	volatile char frame[64];
	long sum = 0;

	frame[spot] = 0;
	if (depth)
		return cross(depth - 1, count, waits) + frame[spot];
	channel = kgmp_chan_make(0);
	kgmp_go(drain);
	while (count--) {
		sum += outer() / 2;
		if (waits)
			kgmp_send(channel, 0);
		else
			kgmp_yield();
	}
	kgmp_chan_close(channel);
	return sum;
}

static noinline void sleep_below(void)
{
	volatile char frame[200];

	frame[spot] = 1;
	kgmp_sleep(KGMP_FOREVER);
}

long hold_large_frame(void)
{
	volatile char frame[17 << 10];

	frame[spot] = 1;
	sleep_below();
	return frame[spot];
}

long go_deep_then_sleep(void)
{
	cross(100, 1, 0);
	return kgmp_sleep(KGMP_FOREVER);
}
