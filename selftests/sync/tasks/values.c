// SPDX-License-Identifier: GPL-2.0-only
/* Sized channels, and the sends, receives and locks that may give up. */
#include <stdlib.h>
#include <string.h>

#include "../../lib/case.h"

#define MAKE_SIZED(size, capacity) checked(kgmp_chan_make_sized(size, capacity))
#define MOMENT (2 * KGMP_MILLISECOND)
#define MAX_SIZE (1 << 20)
#define GUARD 0xee

static int send_patterns(kgmp_chan c, size_t size, long count)
{
	unsigned char *value = malloc(size);

	for (long i = 0; i < count; i++) {
		memset(value, (int)i, size);
		CHECK_EQ(kgmp_send_value(c, value), 0);
	}
	free(value);
	return kgmp_chan_close(c);
}

static void check_size(size_t size, unsigned int capacity, long count)
{
	unsigned char *room = malloc(size + 2), *value = room + 1;
	kgmp_chan c = MAKE_SIZED(size, capacity);
	struct kgmp_scope scope = {};

	memset(room, GUARD, size + 2);
	CHILD(&scope, send_patterns, c, size, count);
	for (long i = 0; i < count; i++) {
		CHECK_EQ(kgmp_recv_value(c, value), 0);
		CHECK(value[0] == i && !memcmp(value, value + 1, size - 1));
	}
	CHECK_EQ(kgmp_recv_value(c, value), -EPIPE);
	CHECK(room[0] == GUARD && value[0] == count - 1 && value[size] == GUARD);
	CHECK_EQ(kgmp_send_value(c, value), -EPIPE);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	kgmp_chan_free(c);
	free(room);
}

static void values_of_any_size_arrive_whole_and_in_order(void)
{
	static const size_t sizes[] = { 1, 3, 8, 100, 4097 };

	for (int i = 0; i < LENGTH(sizes); i++) {
		check_size(sizes[i], 0, 10);
		check_size(sizes[i], 3, 10);
	}
	check_size(MAX_SIZE, 1, 2);
}

struct record {
	long copies[9];
};

static int consume(kgmp_chan a, kgmp_chan b, long *total)
{
	struct record record;
	struct kgmp_case cases[] = { { .op = KGMP_RECV, .chan = a, .value = (long)&record },
				     { .op = KGMP_RECV, .chan = b, .value = (long)&record } };

	while (cases[0].chan || cases[1].chan) {
		int chosen = kgmp_select(cases, 2, 100 * KGMP_MICROSECOND);

		if (chosen == -ETIMEDOUT)
			continue;
		CHECK_EQ(cases[chosen].value, (long)&record);
		if (cases[chosen].status) {
			cases[chosen].chan = 0;
			continue;
		}
		CHECK(!memcmp(record.copies, record.copies + 1, sizeof(record) - sizeof(long)));
		bump(*total, record.copies[0]);
	}
	return 0;
}

static int produce_in_time(kgmp_chan c, long count)
{
	for (long n = 1; n <= count; n++) {
		struct record record;
		int err;

		for (int i = 0; i < LENGTH(record.copies); i++)
			record.copies[i] = n;
		kgmp_set_deadline(kgmp_now() + n % 8 * 50 * KGMP_MICROSECOND);
		err = kgmp_send_value(c, &record);
		kgmp_set_deadline(KGMP_FOREVER);
		CHECK_EQ(err == -ETIMEDOUT ? kgmp_send_value(c, &record) : err, 0);
	}
	return 0;
}

static void no_value_is_lost_or_torn_among_timeouts(void)
{
	kgmp_chan a = MAKE_SIZED(sizeof(struct record), 0),
		  b = MAKE_SIZED(sizeof(struct record), 2);
	struct kgmp_scope producers = {}, consumers = {};
	long count = SCALED(2000), total = 0;

	for (int i = 0; i < 4; i++) {
		CHILD(&producers, produce_in_time, i % 2 ? a : b, count);
		CHILD(&consumers, consume, a, b, &total);
	}
	CHECK_EQ(kgmp_scope_wait(&producers), 0);
	kgmp_chan_close(a);
	kgmp_chan_close(b);
	CHECK_EQ(kgmp_scope_wait(&consumers), 0);
	CHECK_EQ(total, 4 * count * (count + 1) / 2);
}

static void a_select_mixes_both_kinds(void)
{
	char text[] = "hello", copy[sizeof(text)] = "";
	struct kgmp_case cases[] = {
		{ .op = KGMP_RECV, .chan = MAKE(1), .value = 9 },
		{ .op = KGMP_SEND, .chan = MAKE_SIZED(sizeof(text), 0), .value = (long)text },
	};
	struct kgmp_scope scope = {};

	CHECK_EQ(kgmp_select(cases, 2, 0), -ETIMEDOUT);
	CHILD(&scope, kgmp_recv_value, cases[1].chan, copy);
	CHECK_EQ(kgmp_select(cases, 2, KGMP_FOREVER), 1);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	CHECK(!strcmp(copy, text) && cases[0].value == 9);
	kgmp_send(cases[0].chan, 5);
	CHECK_EQ(kgmp_select(cases, 2, 0), 0);
	CHECK_EQ(cases[0].value, 5);
}

static void a_bad_size_is_refused(void)
{
	CHECK_EQ(kgmp_chan_make_sized(0, 1), -EINVAL);
	CHECK_EQ(kgmp_chan_make_sized(MAX_SIZE + 1, 0), -EINVAL);
	CHECK_EQ(kgmp_chan_make_sized(SIZE_MAX, 2), -EINVAL);
}

static void a_bad_pointer_or_the_wrong_call_moves_no_value(void)
{
	kgmp_chan sized = MAKE_SIZED(sizeof(long), 2), plain = MAKE(2);
	struct kgmp_case only = { .op = KGMP_RECV, .chan = sized };
	long value = 7;

	CHECK_EQ(kgmp_send_value(sized, &value), 0);
	CHECK_EQ(kgmp_send(plain, 8), 0);

	CHECK_EQ(kgmp_send_value(sized, NULL), -EFAULT);
	CHECK_EQ(kgmp_recv_value(sized, NULL), -EFAULT);
	CHECK_EQ(kgmp_try_recv(plain, (long *)8), -EFAULT);
	CHECK_EQ(kgmp_select(&only, 1, KGMP_FOREVER), 0);
	CHECK_EQ(only.status, -EFAULT);
	CHECK_EQ(kgmp_send(sized, (long)&value), -EINVAL);
	CHECK_EQ(kgmp_recv(sized, &value), -EINVAL);
	CHECK_EQ(kgmp_try_send(sized, (long)&value), -EINVAL);
	CHECK_EQ(kgmp_try_recv(sized, &value), -EINVAL);
	CHECK_EQ(kgmp_send_value(plain, &value), -EINVAL);
	CHECK_EQ(kgmp_recv_value(plain, &value), -EINVAL);

	kgmp_chan_close(sized);
	CHECK_EQ(take(plain), 8);
	CHECK_EQ(kgmp_try_recv(plain, NULL), -EAGAIN);
	value = 0;
	CHECK_EQ(kgmp_recv_value(sized, &value), 0);
	CHECK_EQ(value, 7);
	CHECK_EQ(kgmp_recv_value(sized, &value), -EPIPE);
	kgmp_chan_free(sized);
	CHECK_EQ(kgmp_recv_value(sized, &value), -EBADF);
}

static void a_try_never_waits_and_is_never_interrupted(void)
{
	kgmp_chan c = MAKE(1);
	long value = 3;

	kgmp_cancel(kgmp_self());
	CHECK_EQ(kgmp_try_recv(c, &value), -EAGAIN);
	CHECK_EQ(value, 3);
	CHECK_EQ(kgmp_try_send(c, 4), 0);
	CHECK_EQ(kgmp_try_send(c, 5), -EAGAIN);
	kgmp_chan_close(c);
	CHECK_EQ(kgmp_try_send(c, 6), -EPIPE);
	CHECK_EQ(kgmp_try_recv(c, &value), 0);
	CHECK_EQ(value, 4);
	CHECK_EQ(kgmp_try_recv(c, &value), -EPIPE);
	kgmp_chan_free(c);
	CHECK_EQ(kgmp_try_send(c, 7), -EBADF);
	CHECK_EQ(kgmp_try_recv(0, &value), -EBADF);
}

static void a_try_meets_a_task_that_waits(void)
{
	struct kgmp_scope scope = {};
	kgmp_chan c = MAKE(0);
	long value = 0;

	CHILD(&scope, kgmp_send, c, 1);
	while (kgmp_try_recv(c, &value) == -EAGAIN)
		kgmp_yield();
	CHECK_EQ(value, 1);
	CHILD(&scope, kgmp_recv, c, &value);
	while (kgmp_try_send(c, 2) == -EAGAIN)
		kgmp_yield();
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	CHECK_EQ(value, 2);
}

static struct kgmp_mutex mutex;

static void a_wait_for_a_mutex_can_be_interrupted(void)
{
	struct kgmp_scope scope = {};

	kgmp_lock(&mutex);
	CHILD(&scope, kgmp_lock_interruptible, &mutex);
	kgmp_sleep(MOMENT);
	kgmp_scope_cancel(&scope);
	CHECK_EQ(kgmp_scope_wait(&scope), -ECANCELED);
	kgmp_set_deadline(kgmp_now() + MOMENT);
	CHECK_EQ(kgmp_lock_interruptible(&mutex), -ETIMEDOUT);
	kgmp_unlock(&mutex);
	CHECK_EQ(kgmp_lock_interruptible(&mutex), 0);
	CHECK_EQ(kgmp_trylock(&mutex), -EBUSY);
	kgmp_unlock(&mutex);
}

static int pass_through(void)
{
	kgmp_lock(&mutex);
	kgmp_unlock(&mutex);
	return 0;
}

/*
 * A waiter that is woken and finds the mutex taken again is its heir, the next to be handed it.
 * False if the waiter was quick enough to take the mutex instead.
 */
static bool cancel_an_heir(void)
{
	struct kgmp_scope heir = {}, next = {};
	bool overtaken;

	kgmp_lock(&mutex);
	CHILD(&heir, kgmp_lock_interruptible, &mutex);
	settle();
	CHILD(&next, pass_through);
	settle();
	kgmp_unlock(&mutex);
	overtaken = !kgmp_trylock(&mutex);
	settle();
	kgmp_scope_cancel(&heir);
	CHECK_EQ(kgmp_scope_wait(&heir), overtaken ? -ECANCELED : 0);
	kgmp_unlock(&mutex);
	CHECK_EQ(kgmp_scope_wait(&next), 0);
	CHECK(!mutex.state && !mutex.granted);
	return overtaken;
}

static void a_mutex_passes_over_an_heir_that_gave_up(void)
{
	for (int attempt = 1; !cancel_an_heir(); attempt++)
		CHECK(attempt < 10);
}

static int count_under_mutex(long *counter, long rounds, bool impatient)
{
	for (long i = 0; i < rounds; i++) {
		long seen;

		kgmp_set_deadline(kgmp_now() + i % 16 * 20 * KGMP_MICROSECOND);
		if (!impatient || kgmp_lock_interruptible(&mutex))
			kgmp_lock(&mutex);
		seen = *counter;
		kgmp_yield();
		*counter = seen + 1;
		kgmp_unlock(&mutex);
	}
	return 0;
}

static void a_mutex_excludes_while_waiters_give_up(void)
{
	struct kgmp_scope scope = {};
	long counter = 0;

	for (int i = 0; i < 6; i++)
		CHILD(&scope, count_under_mutex, &counter, SCALED(2000), i > 0);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	CHECK_EQ(counter, 6 * SCALED(2000));
	CHECK_EQ(kgmp_trylock(&mutex), 0);
	kgmp_unlock(&mutex);
}

const struct test_case cases[] = {
	CASE(values_of_any_size_arrive_whole_and_in_order),
	CASE(no_value_is_lost_or_torn_among_timeouts),
	CASE(a_select_mixes_both_kinds),
	CASE(a_bad_size_is_refused),
	CASE(a_bad_pointer_or_the_wrong_call_moves_no_value),
	CASE(a_try_never_waits_and_is_never_interrupted),
	CASE(a_try_meets_a_task_that_waits),
	CASE(a_wait_for_a_mutex_can_be_interrupted),
	CASE(a_mutex_passes_over_an_heir_that_gave_up, .maxprocs = 1),
	CASE(a_mutex_excludes_while_waiters_give_up),
	{},
};
