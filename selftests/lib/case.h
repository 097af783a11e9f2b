/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tests that run as tasks. A program lists them in "const struct test_case cases[]", which ends
 * with {}, and run_cases() submits each as a job. They share one runtime until one of them panics,
 * so each waits for the tasks that it starts.
 */
#ifndef SELFTESTS_CASE_H
#define SELFTESTS_CASE_H

struct test_case {
	const char *name;
	void (*body)(void);
	unsigned int maxprocs; /* 0 for every CPU */
	const char *panic; /* part of the report of the panic that the case must end in */
};

struct test_state {
	long slowdown; /* what to divide sizes by on this kernel */
	long expected, actual; /* of a CHECK_EQ() that failed */
};

#if defined(__KGMP__) || defined(NATIVE_CASES)
#include <stdbool.h>
#include <stddef.h>

#include "check.h"

struct test_state test_state;

#define CASE(function, ...) { .name = #function, .body = function, __VA_ARGS__ }
#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define SCALED(size) ((size) / test_state.slowdown)

#define CHECK_EQ(actual, expected) check_equal(actual, expected, #actual)
#define GO(...) checked(kgmp_go(__VA_ARGS__))
#define CHILD(...) checked(kgmp_scope_go(__VA_ARGS__))
#define MAKE(capacity) checked(kgmp_chan_make(capacity))

#define peek(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define poke(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)
#define bump(variable, n) __atomic_add_fetch(&(variable), n, __ATOMIC_SEQ_CST)

/* Out of line, which keeps a program of hundreds of checks quick to load. */
static __attribute__((noinline, unused)) void check_equal(long actual, long expected,
							  const char *text)
{
	if (actual == expected)
		return;
	test_state.actual = actual;
	test_state.expected = expected;
	kgmp_panic(text);
}

static inline long checked(long id)
{
	check_equal(id > 0 ? 1 : id, 1, "making a task or a channel");
	return id;
}

/* Receives what must be there. */
static __attribute__((noinline, unused)) long take(kgmp_chan c)
{
	long value = 0;

	CHECK_EQ(kgmp_recv(c, &value), 0);
	return value;
}

/* On one P: lets every other task run until it waits. */
static __attribute__((noinline, unused)) void settle(void)
{
	for (int i = 0; i < 4; i++)
		kgmp_yield();
}
#endif

#endif
