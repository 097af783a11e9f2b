// SPDX-License-Identifier: MIT
/*
 * Prints the primes up to a limit, with a pipeline that grows by one task for each.
 *
 *	kgmp run sieve.c [LIMIT]
 */
#include <errno.h>
#include <kgmp/task.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long or_exit(long result, const char *what)
{
	if (result < 0) {
		fprintf(stderr, "sieve: cannot make a %s: %s\n", what, strerror((int)-result));
		exit(1);
	}
	return result;
}

static void count(kgmp_chan out, long limit)
{
	for (long n = 1; n < limit; n++)
		kgmp_send(out, n + 1);
	kgmp_chan_close(out);
}

/* When @in is closed, this closes @out, so the tasks end one by one after the last number. */
static void drop_multiples(kgmp_chan in, kgmp_chan out, long prime)
{
	long n;

	while (!kgmp_recv(in, &n)) {
		if (n % prime)
			kgmp_send(out, n);
	}
	kgmp_chan_free(in);
	kgmp_chan_close(out);
}

static long parse_limit(const char *text)
{
	char *end;
	long limit;

	errno = 0;
	limit = strtol(text, &end, 10);
	return errno || end == text || *end ? -1 : limit;
}

int main(int argc, char **argv)
{
	long limit = argc > 1 ? parse_limit(argv[1]) : 100;
	kgmp_chan numbers;
	long prime;

	if (argc > 2 || limit < 0) {
		fputs("usage: sieve [LIMIT], where LIMIT is a whole number\n", stderr);
		return 1;
	}
	numbers = or_exit(kgmp_chan_make(0), "channel");
	or_exit(kgmp_go(count, numbers, limit), "task");

	/* Whatever gets through every filter so far is the next prime. */
	while (!kgmp_recv(numbers, &prime)) {
		kgmp_chan rest = or_exit(kgmp_chan_make(0), "channel");

		printf("%ld\n", prime);
		or_exit(kgmp_go(drop_multiples, numbers, rest, prime), "task");
		numbers = rest;
	}
	return 0;
}
