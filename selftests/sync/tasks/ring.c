// SPDX-License-Identifier: GPL-2.0-only
/* Channels whose buffer is in the arena. Some cases play a task that was stopped half-way. */
#include "../../../userlib/task/sync/ring.h"
#include "../../lib/case.h"

/* These two keep the program small. */
static __attribute__((noinline)) int put(kgmp_chan c, long value)
{
	return kgmp_send(c, value);
}

static __attribute__((noinline)) int get(kgmp_chan c, long *value)
{
	return kgmp_recv(c, value);
}

static __attribute__((noinline)) void pass_values(kgmp_chan c, long count)
{
	for (long i = 0; i < count; i++)
		CHECK_EQ(put(c, INT64_MIN + i), 0);
	for (long i = 0; i < count; i++)
		CHECK_EQ(take(c), INT64_MIN + i);
}

static bool is_held(const struct ring *ring)
{
	return load(&ring->state) & KGMP_CHAN_RING_HELD;
}

/* A trap would report the cancel. */
static void a_task_with_a_permit_makes_no_trap(void)
{
	kgmp_chan c = MAKE(3);
	long self = kgmp_self();

	pass_values(c, 1);
	CHECK(ring_has_permit());
	kgmp_cancel(self);
	__kgmp_ring_permits[self % KGMP_CHAN_PERMITS] = self;
	for (int lap = 0; lap < 5; lap++)
		pass_values(c, 3);
	CHECK_EQ(get(c, NULL), -ECANCELED);
}

static void every_capacity_holds_exactly_that_many(void)
{
	const unsigned int max = KGMP_CHAN_RING_SLOTS_MAX;
	const unsigned int capacities[] = { 1, 2, 3, 511, 513, max, max + 1 };

	for (int i = 0; i < LENGTH(capacities); i++) {
		struct kgmp_case send = { .op = KGMP_SEND, .chan = MAKE(capacities[i]) };
		kgmp_chan c = send.chan;

		CHECK_EQ(!!(c & KGMP_CHAN_HAS_RING), capacities[i] <= max);
		pass_values(c, 1);
		/* The module writes some slots in every page, and the task the others. */
		for (; send.value < capacities[i]; send.value++)
			CHECK_EQ(send.value % 61 ? put(c, send.value) : kgmp_select(&send, 1, 0),
				 0);
		CHECK_EQ(kgmp_try_send(c, 0), -EAGAIN);
		CHECK_EQ(kgmp_select(&send, 1, 0), -ETIMEDOUT);
		for (long n = 0; n < capacities[i]; n++)
			CHECK_EQ(take(c), n);
		CHECK_EQ(kgmp_try_recv(c, NULL), -EAGAIN);
		CHECK_EQ(kgmp_chan_free(c), 0);
	}
}

/* @c holds one value, and has room for another. */
static __attribute__((noinline)) int check_refused(kgmp_chan c, int err)
{
	for (int i = 0; i < 2; i++) {
		CHECK_EQ(put(c, 2), err);
		CHECK_EQ(get(c, NULL), err);
	}
	return 0;
}

static int stage;

static int await_cancel(kgmp_chan c)
{
	pass_values(c, 2);
	put(c, 1);
	poke(stage, 1);
	while (peek(stage) != 2)
		;
	return check_refused(c, -ECANCELED);
}

static void a_cancel_reaches_a_task_that_makes_no_trap(void)
{
	for (int by_scope = 0; by_scope < 2; by_scope++) {
		struct kgmp_scope scope = {};
		kgmp_chan c = MAKE(2);
		long child;

		stage = 0;
		child = CHILD(&scope, await_cancel, c);
		while (!peek(stage))
			kgmp_sleep(KGMP_MILLISECOND);
		if (by_scope)
			kgmp_scope_cancel(&scope);
		else
			kgmp_cancel(child);
		poke(stage, 2);
		CHECK_EQ(kgmp_scope_wait(&scope), 0);
		CHECK_EQ(take(c), 1);
		CHECK_EQ(kgmp_try_recv(c, NULL), -EAGAIN);
	}
}

static void a_deadline_ends_calls_that_need_not_wait(void)
{
	struct kgmp_scope scope = {};
	kgmp_chan c = MAKE(2);

	pass_values(c, 2);
	kgmp_set_deadline(kgmp_now() + 1000 * KGMP_SECOND);
	put(c, 1);
	CHECK(!ring_has_permit());
	kgmp_set_deadline(kgmp_now());
	check_refused(c, -ETIMEDOUT);
	CHILD(&scope, check_refused, c, -ETIMEDOUT);
	kgmp_shield(1);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	CHECK_EQ(put(c, 3), 0);
	kgmp_shield(0);
	CHECK_EQ(get(c, NULL), -ETIMEDOUT);
	kgmp_set_deadline(KGMP_FOREVER);
	CHECK_EQ(take(c), 1);
	CHECK(ring_has_permit());
	CHECK_EQ(take(c), 3);
}

static void a_waiter_that_gives_up_returns_the_ring(void)
{
	kgmp_chan c = MAKE(1);

	kgmp_set_deadline(kgmp_now() + KGMP_MILLISECOND);
	CHECK_EQ(get(c, NULL), -ETIMEDOUT);
	kgmp_set_deadline(KGMP_FOREVER);
	CHECK_EQ(put(c, 1), 0);
	CHECK(!is_held(ring_of(c)));
	CHECK_EQ(take(c), 1);
}

static void a_close_under_a_waiter_keeps_the_values(void)
{
	struct kgmp_scope senders = {}, receivers = {};
	kgmp_chan full = MAKE(2), empty = MAKE(2);

	put(full, 1);
	put(full, 2);
	CHILD(&senders, put, full, 3);
	CHILD(&receivers, get, empty, NULL);
	while (!is_held(ring_of(full)) || !is_held(ring_of(empty)))
		kgmp_sleep(KGMP_MILLISECOND);
	CHECK_EQ(kgmp_chan_close(full), 0);
	CHECK_EQ(kgmp_chan_close(empty), 0);
	CHECK_EQ(kgmp_scope_wait(&senders), -EPIPE);
	CHECK_EQ(kgmp_scope_wait(&receivers), -EPIPE);
	CHECK_EQ(put(empty, 4), -EPIPE);
	CHECK_EQ(take(full), 1);
	CHECK_EQ(put(full, 4), -EPIPE);
	CHECK_EQ(take(full), 2);
	CHECK_EQ(get(full, NULL), -EPIPE);
	CHECK_EQ(kgmp_try_recv(full, NULL), -EPIPE);
}

/* A send up to its store. Returns the slot. */
static long *begin_send(struct ring *ring)
{
	uint64_t state = fetch_add(&ring->state, KGMP_CHAN_RING_WRITING);

	CHECK(!(state & RING_FLAGS));
	return &ring->slots[((state >> KGMP_CHAN_RING_HEAD_SHIFT) + state) & ring->mask];
}

/* @c is empty, has a capacity of 4, and has the ring in which a sender was stopped. */
static void overtake_sender(kgmp_chan c, struct ring *ring, long *slot)
{
	pass_values(c, 3);
	for (long i = 0; i < 4; i++)
		CHECK_EQ(kgmp_try_send(c, i), 0);
	*slot = -1;
	CHECK(fetch_add(&ring->state, 1 - KGMP_CHAN_RING_WRITING) & KGMP_CHAN_RING_HELD);
	CHECK_EQ(kgmp_try_send(c, 4), -EAGAIN);
	CHECK(!is_held(ring));
	for (long i = 0; i < 4; i++)
		CHECK_EQ(take(c), i);
}

static void a_stopped_sender_holds_nobody_up(void)
{
	kgmp_chan c = MAKE(4);

	overtake_sender(c, ring_of(c), begin_send(ring_of(c)));
}

static void a_stopped_task_leaves_the_next_channel_alone(void)
{
	kgmp_chan old = MAKE(4), next;
	struct ring *ring = ring_of(old);
	uint64_t seen;
	long *slot;

	put(old, 1);
	seen = load(&ring->state);
	kgmp_chan_free(old);
	next = MAKE(4);
	CHECK(ring_of(next) == ring);
	put(next, 2);
	CHECK(load(&ring->state) != seen);
	CHECK_EQ(put(old, 3), -EBADF);
	CHECK_EQ(get(old, NULL), -EBADF);

	slot = begin_send(ring);
	kgmp_chan_free(next);
	next = MAKE(4);
	CHECK(ring_of(next) == ring);
	overtake_sender(next, ring, slot);
}

enum {
	PARTIES = 6,
	EACH_MAX = 1500
};

static int arrivals[PARTIES * EACH_MAX];

/* Each party has its own mix of the ways to send or receive. A deadline makes every call trap. */
static __attribute__((noinline)) int move_value(kgmp_chan c, int op, long *value, long turn)
{
	struct kgmp_case only = { .op = op, .chan = c, .value = *value };
	int err = -EAGAIN;

	if (turn % 7 == 0) {
		kgmp_select(&only, 1, KGMP_FOREVER);
		*value = only.value;
		return only.status;
	}
	if (turn % 7 == 1)
		err = op == KGMP_SEND ? kgmp_try_send(c, *value) : kgmp_try_recv(c, value);
	if (turn % 49 == 2)
		kgmp_set_deadline(kgmp_now() + 20 * KGMP_MICROSECOND);
	while (err == -EAGAIN || err == -ETIMEDOUT) {
		err = op == KGMP_SEND ? put(c, *value) : get(c, value);
		if (turn % 49 == 2)
			kgmp_set_deadline(KGMP_FOREVER);
	}
	return err;
}

static int produce(kgmp_chan c, long party, long count)
{
	for (long i = 0; i < count; i++)
		CHECK_EQ(move_value(c, KGMP_SEND, &(long){ i * PARTIES + party }, 3 + i * party),
			 0);
	return 0;
}

static int consume(kgmp_chan c, long party)
{
	long value = 0, lowest[PARTIES] = {};

	for (long i = 0; !move_value(c, KGMP_RECV, &value, 3 + i * party); i++) {
		CHECK(value >= lowest[value % PARTIES]);
		lowest[value % PARTIES] = value + 1;
		bump(arrivals[value], 1);
	}
	return 0;
}

static void many_to_many_loses_and_doubles_nothing(void)
{
	long each = SCALED(EACH_MAX);

	for (unsigned int capacity = 1; capacity < 200; capacity *= 5) {
		struct kgmp_scope producers = {}, consumers = {};
		kgmp_chan c = MAKE(capacity);

		for (long party = 0; party < PARTIES; party++) {
			CHILD(&producers, produce, c, party, each);
			CHILD(&consumers, consume, c, party);
		}
		kgmp_scope_wait(&producers);
		kgmp_chan_close(c);
		kgmp_scope_wait(&consumers);
		for (long i = 0; i < PARTIES * each; i++)
			CHECK_EQ(exchange(&arrivals[i], 0), 1);
	}
}

static __attribute__((noinline)) long raw_make(long capacity, void *ring, long slots, void *permits)
{
	return __kgmp_trap(KGMP_TRAP_CHAN_MAKE_RING, capacity, ring, slots, permits);
}

static void a_bad_ring_is_refused(void)
{
	static uint64_t ring[5] = { KGMP_CHAN_RING_HELD };
	long *permits = __kgmp_ring_permits;

	CHECK_EQ(kgmp_chan_free(checked(raw_make(3, ring, 4, permits))), 0);
	CHECK_EQ(raw_make(0, ring, 4, permits), -EINVAL);
	CHECK_EQ(raw_make(5, ring, 4, permits), -EINVAL);
	CHECK_EQ(raw_make(3, ring, 3, permits), -EINVAL);
	CHECK_EQ(raw_make(3, ring, 2L * KGMP_CHAN_RING_SLOTS_MAX, permits), -EINVAL);
	CHECK_EQ(raw_make(3, ring, 4, permits - 1), -EINVAL);
	CHECK_EQ(raw_make(3, ring, 4, NULL), -EFAULT);
	CHECK_EQ(raw_make(3, NULL, 4, permits), -EFAULT);
	CHECK_EQ(raw_make(3, (char *)ring + 4, 4, permits), -EFAULT);
}

static void a_garbled_count_is_cut_to_the_capacity(void)
{
	static uint64_t ring[5] = { KGMP_CHAN_RING_HELD };
	kgmp_chan c = checked(raw_make(3, ring, 4, __kgmp_ring_permits));

	ring[0] = ~KGMP_CHAN_RING_WRITING;
	for (int i = 0; i < 3; i++)
		CHECK_EQ(kgmp_try_recv(c, NULL), 0);
	CHECK_EQ(kgmp_try_recv(c, NULL), -EAGAIN);
	pass_values(c, 3);
}

static void channels_that_share_a_bucket_keep_their_own_values(void)
{
	static kgmp_chan chans[RING_BUCKETS + 100];

	for (long i = 0; i < LENGTH(chans); i++) {
		chans[i] = MAKE(1);
		put(chans[i], i);
	}
	for (long i = 0; i < LENGTH(chans); i++) {
		CHECK_EQ(take(chans[i]), i);
		CHECK_EQ(kgmp_chan_free(chans[i]), 0);
	}
	for (long i = 0; i < LENGTH(chans); i++) {
		for (struct ring *ring = ring_of(chans[i]); ring; ring = ring->next)
			CHECK(ring->chan && ring->chan != chans[i]);
	}
}

/* Last, since it leaves no memory for new rings. */
static void channels_past_the_budget_do_without_a_ring(void)
{
	kgmp_chan c;
	int count = 0;

	errno = 0;
	while ((c = MAKE(KGMP_CHAN_RING_SLOTS_MAX)) & KGMP_CHAN_HAS_RING)
		count++;
	CHECK(count > 100 && count < 128);
	CHECK_EQ(errno, 0);
	pass_values(c, 10);
}

const struct test_case cases[] = {
	CASE(a_task_with_a_permit_makes_no_trap),
	CASE(every_capacity_holds_exactly_that_many),
	CASE(a_cancel_reaches_a_task_that_makes_no_trap),
	CASE(a_deadline_ends_calls_that_need_not_wait),
	CASE(a_waiter_that_gives_up_returns_the_ring),
	CASE(a_close_under_a_waiter_keeps_the_values),
	CASE(a_stopped_sender_holds_nobody_up),
	CASE(a_stopped_task_leaves_the_next_channel_alone),
	CASE(many_to_many_loses_and_doubles_nothing),
	CASE(a_bad_ring_is_refused),
	CASE(a_garbled_count_is_cut_to_the_capacity),
	CASE(channels_that_share_a_bucket_keep_their_own_values),
	CASE(channels_past_the_budget_do_without_a_ring),
	{},
};
