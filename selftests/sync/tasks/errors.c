// SPDX-License-Identifier: GPL-2.0-only
/* Bad arguments and limits. Each case frees its channels: the last ones count them. */
#include <kgmp/ioctl.h>
#include <kgmp/trap.h>
#include <kgmp/trap_sync.h>

#include "../../lib/case.h"
#include "small_limits.h"

static __attribute__((noinline)) void check_bad_handle(kgmp_chan c)
{
	struct kgmp_case only = { .op = KGMP_SEND, .chan = c };

	CHECK_EQ(kgmp_send(c, 1), -EBADF);
	CHECK_EQ(kgmp_recv(c, NULL), -EBADF);
	CHECK_EQ(kgmp_chan_close(c), -EBADF);
	CHECK_EQ(kgmp_chan_free(c), -EBADF);
	CHECK_EQ(kgmp_select(&only, 1, 0), c ? 0 : -ETIMEDOUT);
	CHECK_EQ(only.status, c ? -EBADF : 0);
}

static void a_made_up_handle_is_refused(void)
{
	kgmp_chan real = MAKE(1);
	const kgmp_chan bad[] = {
		0, 1, -1, -real, ~real, real + 1, real << 1, INT64_MAX, INT64_MIN
	};

	for (int i = 0; i < LENGTH(bad); i++)
		check_bad_handle(bad[i]);
	CHECK_EQ(kgmp_chan_free(real), 0);
	check_bad_handle(~real);
}

static void a_stale_handle_never_names_a_later_channel(void)
{
	kgmp_chan stale = MAKE(1);

	kgmp_send(stale, 1);
	CHECK_EQ(kgmp_chan_free(stale), 0);
	for (int i = 0; i < 3 * SMALL_CHANS; i++) {
		kgmp_chan c = MAKE(1);

		check_bad_handle(stale);
		CHECK_EQ(kgmp_send(c, i), 0);
		CHECK_EQ(take(c), i);
		CHECK_EQ(kgmp_chan_free(c), 0);
	}
}

static void a_closed_channel_refuses_a_send_and_a_close(void)
{
	kgmp_chan c = MAKE(1);

	CHECK_EQ(kgmp_chan_close(c), 0);
	CHECK_EQ(kgmp_send(c, 1), -EPIPE);
	CHECK_EQ(kgmp_chan_close(c), -EPIPE);
	CHECK_EQ(kgmp_chan_free(c), 0);
}

static void a_bad_select_does_none_of_its_cases(void)
{
	struct kgmp_case cases[2] = { { .op = KGMP_SEND, .chan = MAKE(1) } };
	const long bad[] = {
		0, 8, -32, (long)cases + 1, (long)cases + SMALL_MEMORY, (long)cases + (1L << 32)
	};

	CHECK_EQ(kgmp_select(cases, 2, 0), -EINVAL);
	cases[1].op = KGMP_WRITABLE + 1;
	CHECK_EQ(kgmp_select(cases, 2, 0), -EINVAL);
	CHECK_EQ(kgmp_select(cases, -1, 0), -EINVAL);
	for (int i = 0; i < LENGTH(bad); i++)
		CHECK_EQ(kgmp_select((struct kgmp_case *)bad[i], 1, 0), -EFAULT);
	CHECK_EQ(kgmp_select(NULL, 0, 0), -ETIMEDOUT);
	CHECK_EQ(kgmp_select(cases, 1, 0), 0);
	kgmp_chan_free(cases[0].chan);
}

static long raw_wait(const void *word, long reason, long flags)
{
	return __kgmp_trap(KGMP_TRAP_WAIT, word, ~0U, 1, reason, flags);
}

static void a_bad_wait_on_an_address_is_refused(void)
{
	static uint32_t words[2];

	CHECK_EQ(raw_wait(words, KGMP_WAIT_MUTEX, 0), -EAGAIN);
	CHECK_EQ(raw_wait(NULL, KGMP_WAIT_MUTEX, 0), -EFAULT);
	CHECK_EQ(raw_wait((char *)words + 1, KGMP_WAIT_MUTEX, 0), -EFAULT);
	CHECK_EQ(raw_wait(words, KGMP_WAIT_SLEEP, 0), -EINVAL);
	CHECK_EQ(raw_wait(words, KGMP_WAIT_MUTEX + (1L << 32), 0), -EINVAL);
	CHECK_EQ(raw_wait(words, KGMP_WAIT_MUTEX, 1L << 32), -EINVAL);
	CHECK_EQ(__kgmp_trap(KGMP_TRAP_WAKE_ONE, -1), 0);
	CHECK_EQ(__kgmp_trap(KGMP_TRAP_WAKE_ALL, 0), 0);
}

static void the_limit_on_select_cases(void)
{
	static struct kgmp_case cases[SMALL_SELECT_CASES + 1];

	for (int i = 0; i < LENGTH(cases); i++)
		cases[i].op = KGMP_RECV;
	CHECK_EQ(kgmp_select(cases, SMALL_SELECT_CASES, 0), -ETIMEDOUT);
	CHECK_EQ(kgmp_select(cases, SMALL_SELECT_CASES + 1, KGMP_FOREVER), -EINVAL);
}

static void the_limit_on_capacity(void)
{
	CHECK_EQ(kgmp_chan_free(MAKE(SMALL_CAPACITY)), 0);
	CHECK_EQ(kgmp_chan_make(SMALL_CAPACITY + 1), -EINVAL);
	CHECK_EQ(kgmp_chan_make(~0U), -EINVAL);
}

static void the_limit_on_channels(void)
{
	static kgmp_chan chans[SMALL_CHANS];

	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < SMALL_CHANS; i++)
			chans[i] = MAKE(1);
		CHECK_EQ(kgmp_chan_make(0), -EMFILE);
		for (int i = 0; i < SMALL_CHANS; i++)
			CHECK_EQ(kgmp_chan_free(chans[i]), 0);
	}
}

/* The case is a task itself. */
static void the_limit_on_tasks(void)
{
	for (int round = 0; round < 2; round++) {
		kgmp_chan gate = MAKE(0);

		for (int i = 1; i < SMALL_TASKS; i++)
			GO(kgmp_recv, gate, NULL);
		CHECK_EQ(kgmp_go(kgmp_yield), -EAGAIN);
		kgmp_chan_free(gate);
		settle();
	}
}

static void a_spawn_that_fails_leaves_its_scope_usable(void)
{
	struct kgmp_scope scope = {};
	kgmp_chan gate = MAKE(0);

	for (int i = 1; i < SMALL_TASKS; i++)
		CHILD(&scope, kgmp_recv, gate, NULL);
	CHECK_EQ(kgmp_scope_go(&scope, kgmp_interrupted), -EAGAIN);
	CHECK_EQ(kgmp_send(gate, 0), 0);
	settle();
	CHILD(&scope, kgmp_interrupted);
	for (int i = 2; i < SMALL_TASKS; i++)
		CHECK_EQ(kgmp_send(gate, 0), 0);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	kgmp_chan_free(gate);
}

static void large_values_count_against_the_limit_on_capacity(void)
{
	CHECK_EQ(kgmp_chan_free(checked(kgmp_chan_make_sized(64, SMALL_CAPACITY))), 0);
	CHECK_EQ(kgmp_chan_make_sized(1, SMALL_CAPACITY + 1), -EINVAL);
	CHECK_EQ(kgmp_chan_free(checked(kgmp_chan_make_sized(65, SMALL_CAPACITY / 2))), 0);
	CHECK_EQ(kgmp_chan_make_sized(65, SMALL_CAPACITY / 2 + 1), -EINVAL);
}

static void a_value_must_lie_wholly_in_the_arena(void)
{
	kgmp_chan c = checked(kgmp_chan_make_sized(2, 1));
	char value[2] = "a", *end;

	/* Stacks may have got the pages after these, so look for the first that is not there. */
	end = (char *)__kgmp_trap(KGMP_TRAP_MEMORY, 1);
	do {
		end += 4096;
	} while (!kgmp_send_value(c, end) && !kgmp_recv_value(c, value));
	CHECK_EQ(kgmp_send_value(c, end - 1), -EFAULT);
	CHECK_EQ(kgmp_send_value(c, end - 2), 0);
	CHECK_EQ(kgmp_recv_value(c, end - 1), -EFAULT);
	CHECK_EQ(kgmp_recv_value(c, value + (1L << 32)), -EFAULT);
	CHECK_EQ(kgmp_recv_value(c, value), 0);
	kgmp_chan_free(c);
}

const struct test_case cases[] = {
	CASE(a_made_up_handle_is_refused),
	CASE(a_stale_handle_never_names_a_later_channel),
	CASE(a_closed_channel_refuses_a_send_and_a_close),
	CASE(a_bad_select_does_none_of_its_cases),
	CASE(a_value_must_lie_wholly_in_the_arena),
	CASE(a_bad_wait_on_an_address_is_refused),
	CASE(the_limit_on_select_cases),
	CASE(the_limit_on_capacity),
	CASE(large_values_count_against_the_limit_on_capacity),
	CASE(the_limit_on_channels),
	CASE(the_limit_on_tasks, .maxprocs = 1),
	CASE(a_spawn_that_fails_leaves_its_scope_usable, .maxprocs = 1),
	{},
};
