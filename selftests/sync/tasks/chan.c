// SPDX-License-Identifier: GPL-2.0-only
/* Sending, receiving and closing. */
#include "../../lib/case.h"

static const unsigned int capacities[] = { 0, 1, 3, 64 };

static void send_range(kgmp_chan c, long first, long count, kgmp_chan done)
{
	for (long i = 0; i < count; i++)
		CHECK_EQ(kgmp_send(c, first + i), 0);
	if (done)
		kgmp_send(done, 0);
}

/* These two report the value or the error. */
static long relays_begun;

static void relay_recv(kgmp_chan c, kgmp_chan out, long offset)
{
	long value = 0;
	int err;

	bump(relays_begun, 1);
	err = kgmp_recv(c, &value);
	kgmp_send(out, err ?: value + offset);
}

static void relay_send(kgmp_chan c, long value, kgmp_chan out)
{
	bump(relays_begun, 1);
	kgmp_send(out, kgmp_send(c, value));
}

static void values_arrive_in_order(void)
{
	for (int i = 0; i < LENGTH(capacities); i++) {
		kgmp_chan c = MAKE(capacities[i]);

		GO(send_range, c, INT64_MIN, SCALED(4000), 0);
		for (long n = 0; n < SCALED(4000); n++)
			CHECK_EQ(take(c), INT64_MIN + n);
	}
}

static void a_send_waits_only_when_the_buffer_is_full(void)
{
	for (int i = 0; i < LENGTH(capacities); i++) {
		kgmp_chan c = MAKE(capacities[i]), done = MAKE(1);
		struct kgmp_case is_done = { .op = KGMP_RECV, .chan = done };

		send_range(c, 0, capacities[i], 0);
		GO(relay_send, c, capacities[i], done);
		CHECK_EQ(kgmp_select(&is_done, 1, 5 * KGMP_MILLISECOND), -ETIMEDOUT);
		CHECK_EQ(take(c), 0);
		CHECK_EQ(take(done), 0);
		for (long n = 1; n <= capacities[i]; n++)
			CHECK_EQ(take(c), n);
	}
}

static void senders_are_served_as_they_came(void)
{
	for (unsigned int capacity = 0; capacity < 3; capacity++) {
		kgmp_chan c = MAKE(capacity);

		for (long i = 0; i < 10; i++) {
			GO(send_range, c, i, 1, 0);
			settle();
		}
		for (long i = 0; i < 10; i++)
			CHECK_EQ(take(c), i);
	}
}

/* A buffer does not let the sender take back what it has handed to a waiter. */
static void receivers_are_served_as_they_came(void)
{
	kgmp_chan c = MAKE(10), out = MAKE(10);
	struct kgmp_case steal = { .op = KGMP_RECV, .chan = c };

	for (long i = 0; i < 10; i++) {
		GO(relay_recv, c, out, -i);
		settle();
	}
	send_range(c, 0, 10, 0);
	CHECK_EQ(kgmp_select(&steal, 1, 0), -ETIMEDOUT);
	for (long i = 0; i < 10; i++)
		CHECK_EQ(take(out), 0);
}

/* The end of a slice may come between, but not every time. */
static void a_woken_task_runs_next(void)
{
	kgmp_chan c = MAKE(0), order = MAKE(3);
	long first = 0;

	for (int tries = 0; first != 1 && tries < 20; tries++) {
		GO(relay_recv, c, order, 0);
		settle();
		GO(send_range, order, 2, 1, 0);
		GO(send_range, order, 3, 1, 0);
		kgmp_send(c, 1);
		first = take(order);
		CHECK_EQ(first + take(order) + take(order), 6);
	}
	CHECK_EQ(first, 1);
}

static void a_closed_channel_drains_first(void)
{
	kgmp_chan c = MAKE(3);
	long value = 42;

	send_range(c, 1, 2, 0);
	CHECK_EQ(kgmp_chan_close(c), 0);
	CHECK_EQ(take(c), 1);
	CHECK_EQ(kgmp_recv(c, NULL), 0);
	CHECK_EQ(kgmp_recv(c, &value), -EPIPE);
	CHECK_EQ(kgmp_recv(c, &value), -EPIPE);
	CHECK_EQ(value, 42);
}

static void wake_waiters_by(int (*end)(kgmp_chan))
{
	enum {
		WAITERS = 150
	};
	kgmp_chan empty = MAKE(0), full = MAKE(1), out = MAKE(2 * WAITERS);

	kgmp_send(full, 7);
	poke(relays_begun, 0);
	for (int i = 0; i < WAITERS; i++) {
		GO(relay_recv, empty, out, 0);
		GO(relay_send, full, i, out);
		settle();
	}
	/* In such a crowd, some first wait for their host to find memory for their stacks. */
	while (peek(relays_begun) < 2 * WAITERS)
		kgmp_sleep(KGMP_MILLISECOND);
	settle();
	CHECK_EQ(end(empty), 0);
	CHECK_EQ(end(full), 0);
	for (int i = 0; i < 2 * WAITERS; i++)
		CHECK_EQ(take(out), -EPIPE);
	if (end == kgmp_chan_close) {
		CHECK_EQ(take(full), 7);
		CHECK_EQ(kgmp_recv(full, NULL), -EPIPE);
	}
}

static void a_close_wakes_every_waiter(void)
{
	wake_waiters_by(kgmp_chan_close);
}

static void a_free_wakes_every_waiter(void)
{
	wake_waiters_by(kgmp_chan_free);
}

static void sum_until_closed(kgmp_chan c, kgmp_chan sums)
{
	long sum = 0, value;

	while (!kgmp_recv(c, &value))
		sum += value;
	kgmp_send(sums, sum);
}

static void many_consumers_get_an_exact_sum(void)
{
	enum {
		PRODUCERS = 5,
		CONSUMERS = 23
	};
	long each = SCALED(2000), total = PRODUCERS * each;

	for (int i = 0; i < LENGTH(capacities); i++) {
		kgmp_chan c = MAKE(capacities[i]), done = MAKE(0);
		long sum = 0;

		for (int n = 0; n < CONSUMERS; n++)
			GO(sum_until_closed, c, done);
		for (int n = 0; n < PRODUCERS; n++)
			GO(send_range, c, n * each, each, done);
		for (int n = 0; n < PRODUCERS; n++)
			take(done);
		kgmp_chan_close(c);
		for (int n = 0; n < CONSUMERS; n++)
			sum += take(done);
		CHECK_EQ(sum, total * (total - 1) / 2);
	}
}

static void count_sends(kgmp_chan c, kgmp_chan counts)
{
	long count = 0;

	while (!kgmp_send(c, 1))
		count++;
	kgmp_send(counts, count);
}

static void a_close_amid_sends_loses_and_invents_nothing(void)
{
	kgmp_chan sent = MAKE(0), received = MAKE(0);

	for (long round = 0; round < SCALED(120); round++) {
		kgmp_chan c = MAKE(round % 3);

		GO(count_sends, c, sent);
		GO(count_sends, c, sent);
		GO(sum_until_closed, c, received);
		for (long i = 0; i < round % 7; i++)
			take(c);
		kgmp_chan_close(c);
		CHECK_EQ(take(sent) + take(sent) - take(received), round % 7);
		kgmp_chan_free(c);
	}
}

/* The slot is reused at once, by a channel that the old handle must not reach. */
static void a_free_amid_sends_leaves_the_next_channel_alone(void)
{
	kgmp_chan counts = MAKE(0);

	for (long round = 0; round < SCALED(400); round++) {
		kgmp_chan old = MAKE(round % 3);
		struct kgmp_case next = { .op = KGMP_RECV };

		GO(count_sends, old, counts);
		take(old);
		kgmp_chan_free(old);
		next.chan = MAKE(4);
		take(counts);
		CHECK_EQ(kgmp_select(&next, 1, 0), -ETIMEDOUT);
		kgmp_chan_free(next.chan);
	}
}

static void many_channels_keep_their_own_values(void)
{
	static kgmp_chan chans[40000];
	long count = SCALED(LENGTH(chans));

	for (long i = 0; i < count; i++) {
		chans[i] = MAKE(1);
		kgmp_send(chans[i], i);
	}
	for (long i = 0; i < count; i++) {
		CHECK_EQ(take(chans[i]), i);
		CHECK_EQ(kgmp_chan_free(chans[i]), 0);
	}
}

const struct test_case cases[] = {
	CASE(values_arrive_in_order),
	CASE(a_send_waits_only_when_the_buffer_is_full),
	CASE(senders_are_served_as_they_came, .maxprocs = 1),
	CASE(receivers_are_served_as_they_came, .maxprocs = 1),
	CASE(a_woken_task_runs_next, .maxprocs = 1),
	CASE(a_closed_channel_drains_first),
	CASE(a_close_wakes_every_waiter, .maxprocs = 1),
	CASE(a_free_wakes_every_waiter, .maxprocs = 1),
	CASE(many_consumers_get_an_exact_sum),
	CASE(a_close_amid_sends_loses_and_invents_nothing),
	CASE(a_free_amid_sends_leaves_the_next_channel_alone),
	CASE(many_channels_keep_their_own_values),
	{},
};
