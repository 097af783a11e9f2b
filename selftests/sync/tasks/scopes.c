// SPDX-License-Identifier: GPL-2.0-only
/* Scopes: what a wait returns, and how far a cancel or a deadline goes. */
#include "../../lib/case.h"

#define MOMENT (5 * KGMP_MILLISECOND)

static int give(long error)
{
	return (int)error;
}

static int add_up(long *total, long a, long b, long c)
{
	kgmp_yield();
	bump(*total, a + b + c);
	return 0;
}

/* Outlasts its interruption by a while, and then writes to its parent's stack. */
static int linger(long *ended)
{
	int err = kgmp_sleep(KGMP_FOREVER);

	kgmp_shield(1);
	kgmp_sleep(MOMENT);
	bump(*ended, 1);
	return err;
}

static int nest(long depth, long *ended, int (*leaf)(long *))
{
	struct kgmp_scope scope = {};

	if (!depth)
		return leaf(ended);
	CHILD(&scope, nest, depth - 1, ended, leaf);
	CHILD(&scope, nest, depth - 1, ended, leaf);
	return kgmp_scope_wait(&scope);
}

static void a_wait_outlasts_every_child(void)
{
	struct kgmp_scope scope = {};
	long total = 0;

	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	for (long i = 0; i < 100; i++)
		CHILD(&scope, add_up, &total, i, 10 * i, 100 * i);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	CHECK_EQ(total, 111 * 4950);
}

static void the_first_error_cancels_nested_siblings(void)
{
	struct kgmp_scope scope = {};
	long ended = 0;

	CHILD(&scope, nest, 3, &ended, linger);
	kgmp_sleep(MOMENT);
	CHILD(&scope, give, 42);
	CHECK_EQ(kgmp_scope_wait(&scope), 42);
	CHECK_EQ(ended, 8);
	CHECK_EQ(kgmp_interrupted(), 0);
}

static int fail_once(long *count)
{
	return bump(*count, 1) == 8 ? -EIO : kgmp_sleep(KGMP_FOREVER);
}

static void an_error_rises_through_nested_scopes(void)
{
	long count = 0;

	CHECK_EQ(nest(3, &count, fail_once), -EIO);
}

static void a_wait_leaves_the_scope_as_new(void)
{
	struct kgmp_scope scope = {};

	CHILD(&scope, give, -EIO);
	CHECK_EQ(kgmp_scope_wait(&scope), -EIO);
	CHILD(&scope, kgmp_sleep, MOMENT);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
}

static void a_cancel_reaches_children_yet_to_come(void)
{
	struct kgmp_scope scope = {};

	kgmp_scope_cancel(&scope);
	CHILD(&scope, kgmp_interrupted);
	CHECK_EQ(kgmp_scope_wait(&scope), -ECANCELED);

	/* An error does too, though the child that returned it is long gone. */
	CHILD(&scope, give, 7);
	kgmp_sleep(MOMENT);
	CHILD(&scope, kgmp_sleep, KGMP_FOREVER);
	CHECK_EQ(kgmp_scope_wait(&scope), 7);
}

static int count_cancelled(long *count)
{
	bump(*count, kgmp_interrupted() == -ECANCELED);
	return 0;
}

/* No child runs before the cancel, unless the slice ends just then. That cannot happen each time. */
static void a_cancel_reaches_children_yet_to_run(void)
{
	struct kgmp_scope scope = {};
	long count = 0;

	for (int attempt = 0; attempt < 10 && count != 3; attempt++) {
		count = 0;
		for (int i = 0; i < 3; i++)
			CHILD(&scope, count_cancelled, &count);
		kgmp_scope_cancel(&scope);
		CHECK_EQ(kgmp_scope_wait(&scope), 0);
	}
	CHECK_EQ(count, 3);
}

static void a_cancel_reaches_a_crowd(void)
{
	struct kgmp_scope scope = {};

	for (long i = 0; i < SCALED(4000); i++)
		CHILD(&scope, kgmp_sleep, KGMP_FOREVER);
	kgmp_scope_cancel(&scope);
	CHECK_EQ(kgmp_scope_wait(&scope), -ECANCELED);
}

static void a_cancel_reaches_the_scopes_of_a_task_that_does_not_wait(void)
{
	struct kgmp_scope first = {}, second = {};
	long ended = 0;

	CHILD(&first, nest, 2, &ended, linger);
	CHILD(&second, linger, &ended);
	kgmp_shield(1);
	kgmp_cancel(kgmp_self());
	while (peek(ended) < 5)
		kgmp_yield();
	CHECK_EQ(kgmp_scope_wait(&first), -ECANCELED);
	CHECK_EQ(kgmp_scope_wait(&second), -ECANCELED);
}

static void a_cancelled_task_has_cancelled_children_and_waits_for_them(void)
{
	struct kgmp_scope scope = {};
	long ended = 0;

	kgmp_cancel(kgmp_self());
	CHILD(&scope, linger, &ended);
	CHECK_EQ(kgmp_scope_wait(&scope), -ECANCELED);
	CHECK_EQ(ended, 1);
}

static void children_inherit_the_deadline(void)
{
	struct kgmp_scope scope = {};
	long ended = 0;

	kgmp_set_deadline(kgmp_now() + MOMENT);
	CHILD(&scope, linger, &ended);
	kgmp_shield(1);
	CHECK_EQ(kgmp_scope_wait(&scope), -ETIMEDOUT);
	CHECK_EQ(ended, 1);
}

static int ask_later(void)
{
	kgmp_shield(1);
	kgmp_sleep(4 * MOMENT);
	kgmp_shield(0);
	return kgmp_interrupted() == -ETIMEDOUT ? 0 : -EINVAL;
}

static void a_child_that_shares_the_deadline_is_not_cancelled_for_it(void)
{
	struct kgmp_scope scope = {};

	kgmp_set_deadline(kgmp_now() + MOMENT);
	CHILD(&scope, ask_later);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
}

static void the_waiters_deadline_cancels_children_that_have_none(void)
{
	struct kgmp_scope scope = {};
	long ended = 0;

	CHILD(&scope, nest, 2, &ended, linger);
	kgmp_set_deadline(kgmp_now() + MOMENT);
	CHECK_EQ(kgmp_scope_wait(&scope), -ETIMEDOUT);
	CHECK_EQ(ended, 4);
}

static int pass_on(struct kgmp_scope *scope, long left, long *ended)
{
	if (left)
		CHILD(scope, pass_on, scope, left - 1, ended);
	return left ? 0 : linger(ended);
}

static void a_child_can_add_to_its_own_scope(void)
{
	struct kgmp_scope scope = {};
	long ended = 0;

	CHILD(&scope, pass_on, &scope, 20, &ended);
	kgmp_sleep(MOMENT);
	kgmp_cancel(kgmp_self());
	while (!peek(ended))
		kgmp_yield();
	CHECK_EQ(kgmp_scope_wait(&scope), -ECANCELED);
}

static int open_and_leave(struct kgmp_scope *scope, long *ended)
{
	CHILD(scope, linger, ended);
	return 0;
}

static void a_scope_outlives_its_owner_and_any_waiter_can_cancel_it(void)
{
	struct kgmp_scope orphan = {}, helpers = {};
	long ended = 0;

	CHILD(&helpers, open_and_leave, &orphan, &ended);
	CHECK_EQ(kgmp_scope_wait(&helpers), 0);

	/* This task may have the owner's memory, but has none of its scopes. */
	CHILD(&helpers, kgmp_sleep, KGMP_FOREVER);
	kgmp_scope_cancel(&helpers);
	CHECK_EQ(kgmp_scope_wait(&helpers), -ECANCELED);
	kgmp_sleep(2 * MOMENT);
	CHECK_EQ(peek(ended), 0);

	kgmp_cancel(CHILD(&helpers, kgmp_scope_wait, &orphan));
	CHECK_EQ(kgmp_scope_wait(&helpers), -ECANCELED);
	CHECK_EQ(ended, 1);
}

static void a_bad_scope_is_refused(void)
{
	struct kgmp_scope scope = {};
	const long bad[] = { 0, 8, (long)&scope + 4 };

	for (int i = 0; i < LENGTH(bad); i++) {
		CHECK_EQ(kgmp_scope_go((struct kgmp_scope *)bad[i], give, 0), -EFAULT);
		CHECK_EQ(kgmp_scope_wait((struct kgmp_scope *)bad[i]), -EFAULT);
	}
}

static void a_bad_priority_is_refused(void)
{
	CHECK_EQ(kgmp_set_priority(KGMP_LOW - 1), -EINVAL);
	CHECK_EQ(kgmp_set_priority(KGMP_HIGH + 1), -EINVAL);
	CHECK_EQ(kgmp_set_priority(256), -EINVAL);
	for (int priority = KGMP_LOW; priority <= KGMP_HIGH; priority++)
		CHECK_EQ(kgmp_set_priority(priority), 0);
}

static void a_cancel_of_a_bad_scope_is_a_panic(void)
{
	kgmp_scope_cancel(NULL);
}

/* Random trees. Each inner node opens a scope, to which one of these happens. */
enum fate {
	NOTHING,
	A_CHILD_FAILS,
	CANCEL_FIRST,
	CANCEL_LATER,
	CANCEL_THE_OWNER,
	DEADLINE_FIRST,
	DEADLINE_LATER,
	FATES
};

#define WIDTH 4
#define DEPTH 4
#define RUNNING INT32_MIN

/* On the parent's stack. If it is @doomed, an interruption is sure to come. */
struct node {
	uint64_t seed;
	int depth, returned;
	bool doomed, fails;
};

static unsigned int roll(struct node *node, unsigned int sides)
{
	node->seed = node->seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return (node->seed >> 33) % sides;
}

static void dawdle(struct node *node)
{
	for (unsigned int turns = roll(node, 4); turns; turns--)
		kgmp_yield();
}

/* Unlike an interruption it is positive, and it is all but unique. */
static int own_error(struct node *node)
{
	return 1 + (int)roll(node, 1 << 30);
}

static void shorten_deadline(struct node *node)
{
	int64_t when = kgmp_now() + roll(node, 500) * KGMP_MICROSECOND;
	int64_t outer = kgmp_set_deadline(when);

	if (outer < when)
		kgmp_set_deadline(outer);
}

static void check_result(int result, const struct node *children, int count, enum fate fate)
{
	bool failed = false, returned = false;

	for (int i = 0; i < count; i++) {
		int error = children[i].returned;

		CHECK(error != RUNNING);
		failed |= error;
		returned |= error == result || (error == -ECANCELED && result == -ETIMEDOUT);
	}
	CHECK(failed ? result && returned : !result);
	/* A child that a sibling's error has cancelled is never the first to fail. */
	CHECK(result >= 0 || fate > A_CHILD_FAILS || kgmp_interrupted());
}

static int grow(struct node *node);

static int branch(struct node *node)
{
	enum fate fate = roll(node, 2) ? NOTHING : roll(node, FATES);
	int count = 1 + (int)roll(node, WIDTH), failing = (int)roll(node, count), result;
	struct kgmp_scope scope = {};
	struct node children[WIDTH];

	if (fate == CANCEL_FIRST)
		kgmp_scope_cancel(&scope);
	if (fate == DEADLINE_FIRST)
		shorten_deadline(node);
	for (int i = 0; i < count; i++) {
		children[i] = (struct node){ .seed = roll(node, ~0U),
					     .depth = node->depth + 1,
					     .returned = RUNNING,
					     .doomed = node->doomed || fate != NOTHING,
					     .fails = fate == A_CHILD_FAILS && i == failing };
		CHILD(&scope, grow, &children[i]);
		dawdle(node);
	}
	if (fate == CANCEL_LATER)
		kgmp_scope_cancel(&scope);
	if (fate == CANCEL_THE_OWNER)
		kgmp_cancel(kgmp_self());
	if (fate == DEADLINE_LATER)
		shorten_deadline(node);

	result = kgmp_scope_wait(&scope);
	check_result(result, children, count, fate);
	if (fate == NOTHING)
		return result;
	return roll(node, 2) ? own_error(node) : 0;
}

static int grow(struct node *node)
{
	int result = 0;

	if (node->fails)
		result = own_error(node);
	else if (node->depth < DEPTH && roll(node, 4))
		result = branch(node);
	else if (node->doomed && roll(node, 2))
		result = kgmp_sleep(KGMP_FOREVER);
	dawdle(node);
	node->returned = result;
	return result;
}

static void random_trees_keep_every_promise(void)
{
	for (long seed = 1; seed <= SCALED(600); seed++) {
		struct node root = { .seed = seed, .returned = RUNNING };
		struct kgmp_scope scope = {};

		CHILD(&scope, grow, &root);
		check_result(kgmp_scope_wait(&scope), &root, 1, NOTHING);
	}
}

const struct test_case cases[] = {
	CASE(a_wait_outlasts_every_child),
	CASE(the_first_error_cancels_nested_siblings),
	CASE(an_error_rises_through_nested_scopes),
	CASE(a_wait_leaves_the_scope_as_new),
	CASE(a_cancel_reaches_children_yet_to_come),
	CASE(a_cancel_reaches_children_yet_to_run, .maxprocs = 1),
	CASE(a_cancel_reaches_a_crowd),
	CASE(a_cancel_reaches_the_scopes_of_a_task_that_does_not_wait),
	CASE(a_cancelled_task_has_cancelled_children_and_waits_for_them),
	CASE(children_inherit_the_deadline),
	CASE(a_child_that_shares_the_deadline_is_not_cancelled_for_it),
	CASE(the_waiters_deadline_cancels_children_that_have_none),
	CASE(a_child_can_add_to_its_own_scope),
	CASE(a_scope_outlives_its_owner_and_any_waiter_can_cancel_it),
	CASE(a_bad_scope_is_refused),
	CASE(a_bad_priority_is_refused),
	CASE(random_trees_keep_every_promise),
	CASE(a_cancel_of_a_bad_scope_is_a_panic, .panic = "a scope is misaligned"),
	{},
};
