// SPDX-License-Identifier: GPL-2.0-only
/* A task that waits for a lock does not wait for its busy holder's turn among other busy tasks. */
#include <stdio.h>

#include "../../lib/case.h"

#define BYSTANDERS 7
/* A stall of the machine can use up the holder's extra moment, but not every time. */
#define ATTEMPTS 5

static long running, turns, wanted, stop;
static struct kgmp_mutex mutex;
static struct kgmp_rwlock rwlock;
static struct kgmp_once once;

/* Counts each time that the P passes from one busy task to another. */
static int compute_until(long *flag)
{
	while (!peek(*flag)) {
		if (peek(running) != kgmp_self()) {
			poke(running, kgmp_self());
			bump(turns, 1);
		}
	}
	return 0;
}

static void hold(void *unused)
{
	(void)unused;
	compute_until(&wanted);
}

static int with_mutex(void)
{
	kgmp_lock(&mutex);
	hold(NULL);
	kgmp_unlock(&mutex);
	return 0;
}

static int with_rwlock(void)
{
	kgmp_write_lock(&rwlock);
	hold(NULL);
	kgmp_write_unlock(&rwlock);
	return 0;
}

static int with_once(void)
{
	kgmp_once(&once, hold, NULL);
	return 0;
}

static int with_stream(void)
{
	flockfile(stdout);
	hold(NULL);
	funlockfile(stdout);
	return 0;
}

/* Asks for the lock when its holder has just gone behind all the bystanders. */
static long turns_waited(int (*with_lock)(void))
{
	struct kgmp_scope scope = {};
	long holder, before;

	once = (struct kgmp_once){};
	poke(wanted, false);
	holder = CHILD(&scope, with_lock);
	/* Until it is busy, the holder may give way to a bystander and still be ahead of the rest. */
	kgmp_sleep(25 * KGMP_MILLISECOND);
	while (peek(running) != holder)
		kgmp_sleep(KGMP_MILLISECOND);
	while (peek(running) == holder)
		kgmp_sleep(KGMP_MILLISECOND);

	before = peek(turns);
	poke(wanted, true);
	with_lock();
	before = peek(turns) - before;
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	return before;
}

static void check_haste(int (*with_lock)(void))
{
	struct kgmp_scope bystanders = {};
	int attempts = 0;

	poke(stop, false);
	for (int i = 0; i < BYSTANDERS; i++)
		CHILD(&bystanders, compute_until, &stop);
	/* Until it has used up a slice, a bystander is not busy. */
	for (long first = peek(turns); peek(turns) - first < 2 * BYSTANDERS;)
		kgmp_sleep(KGMP_MILLISECOND);
	while (turns_waited(with_lock) > 2)
		CHECK(++attempts < ATTEMPTS);
	poke(stop, true);
	CHECK_EQ(kgmp_scope_wait(&bystanders), 0);
}

static void a_mutex(void)
{
	check_haste(with_mutex);
}

static void a_write_lock(void)
{
	check_haste(with_rwlock);
}

static void a_once(void)
{
	check_haste(with_once);
}

static void a_stream(void)
{
	check_haste(with_stream);
}

const struct test_case cases[] = {
	CASE(a_mutex, .maxprocs = 1),
	CASE(a_write_lock, .maxprocs = 1),
	CASE(a_once, .maxprocs = 1),
	CASE(a_stream, .maxprocs = 1),
	{},
};
