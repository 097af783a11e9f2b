// SPDX-License-Identifier: GPL-2.0-only
/* The host's own functions. They are static, so only the table can lead to them. */
#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "offered.h"

#define OFFER(name) { #name, (void (*)(void))(name) }

static sem_t gate;
static atomic_int arrivals;
static atomic_bool released;

static long six_integers(signed char a, unsigned short b, int c, unsigned int d, long e, bool f)
{
	return a == -1 && b == 65535 && c == -3 && d == 4000000000 && f ? e : 0;
}

static double six_floats(double a, float b, double c, float d, double e, double f)
{
	return a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f;
}

static float mixed(int a, double b, const int *c, float d, long e, double f)
{
	return (float)six_floats(a, (float)b, *c, d, (double)e, f);
}

/* The task declares narrower results, which must lose the upper bits. */
static long identity(long value)
{
	return value;
}

static int swap_errno(int value)
{
	int before = errno;

	errno = value;
	return before;
}

static int wait_at_gate(void)
{
	arrivals++;
	return sem_wait(&gate);
}

static void spin_until_released(void)
{
	arrivals++;
	while (!released)
		;
}

static int count_arrivals(void)
{
	return arrivals;
}

static void release(int waiters)
{
	released = !waiters;
	arrivals = 0;
	while (waiters--)
		sem_post(&gate);
}

/* zlib has one of these too. */
static const char *own_version(void)
{
	return "the host's";
}

__attribute__((constructor)) static void close_gate(void)
{
	sem_init(&gate, 0, 0);
}

const struct kgmp_import offered_functions[] = {
	OFFER(six_integers),
	OFFER(six_floats),
	OFFER(mixed),
	OFFER(swap_errno),
	OFFER(wait_at_gate),
	OFFER(spin_until_released),
	OFFER(count_arrivals),
	OFFER(release),
	{ "as_signed_char", (void (*)(void))identity },
	{ "as_unsigned_short", (void (*)(void))identity },
	{ "as_int", (void (*)(void))identity },
	{ "as_bool", (void (*)(void))identity },
	{ "zlibVersion", (void (*)(void))own_version },
	{},
};

const char *const offered_libraries[] = { "libz.so.1", "libm.so.6", "libc.so.6", NULL };
