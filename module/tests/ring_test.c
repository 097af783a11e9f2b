// SPDX-License-Identifier: GPL-2.0-only
/* A P's ring of runnable Gs, by itself, and so small that it is always full, empty or wrapping. */
#include <kunit/test.h>
#include <linux/kthread.h>
#include <linux/prandom.h>

#define KGMP_RING_SIZE 4
#include "sched/ring.h"

#define NR_THIEVES 3
#define NR_ITEMS 100000

/* The ring never looks into a G, so each item is just a count of how often it was taken. */
struct contest {
	struct kgmp_ring ring;
	atomic_t stolen;
	atomic_t takers[NR_ITEMS];
};

static struct kgmp_g *item(unsigned long number)
{
	return (struct kgmp_g *)number;
}

static void is_fifo_and_bounded_across_the_wrap(struct kunit *test)
{
	struct kgmp_ring ring = { .head = U32_MAX - 1, .tail = U32_MAX - 1 };

	for (int i = 1; i <= KGMP_RING_SIZE; i++)
		KUNIT_EXPECT_TRUE(test, kgmp_ring_push(&ring, item(i)));
	KUNIT_EXPECT_FALSE(test, kgmp_ring_push(&ring, item(5)));
	KUNIT_EXPECT_EQ(test, kgmp_ring_length(&ring), KGMP_RING_SIZE);
	for (int i = 1; i <= KGMP_RING_SIZE; i++)
		KUNIT_EXPECT_PTR_EQ(test, kgmp_ring_pop(&ring), item(i));
	KUNIT_EXPECT_NULL(test, kgmp_ring_pop(&ring));
}

static void thief_takes_the_older_half_rounded_up(struct kunit *test)
{
	struct kgmp_g *batch[KGMP_RING_SIZE / 2];
	struct kgmp_ring ring = {};

	for (int i = 1; i <= 3; i++)
		kgmp_ring_push(&ring, item(i));
	KUNIT_ASSERT_EQ(test, kgmp_ring_take_half(&ring, batch), 2);
	KUNIT_EXPECT_PTR_EQ(test, batch[0], item(1));
	KUNIT_EXPECT_PTR_EQ(test, batch[1], item(2));
	KUNIT_ASSERT_EQ(test, kgmp_ring_take_half(&ring, batch), 1);
	KUNIT_EXPECT_PTR_EQ(test, batch[0], item(3));
	KUNIT_EXPECT_EQ(test, kgmp_ring_take_half(&ring, batch), 0);
}

static u32 consume_half(struct kgmp_ring *ring)
{
	struct kgmp_g *batch[KGMP_RING_SIZE / 2];
	u32 count = kgmp_ring_take_half(ring, batch);

	for (u32 i = 0; i < count; i++)
		atomic_inc((atomic_t *)batch[i]);
	return count;
}

static bool consume_one(struct kgmp_ring *ring)
{
	struct kgmp_g *g = kgmp_ring_pop(ring);

	if (g)
		atomic_inc((atomic_t *)g);
	return g;
}

static int thief(void *data)
{
	struct contest *contest = data;

	while (!kthread_should_stop()) {
		atomic_add(consume_half(&contest->ring), &contest->stolen);
		cond_resched();
	}
	return 0;
}

static void own(struct contest *contest, struct rnd_state *random)
{
	for (int i = 0; i < NR_ITEMS; i++) {
		while (!kgmp_ring_push(&contest->ring, (struct kgmp_g *)&contest->takers[i]))
			consume_half(&contest->ring);
		if (prandom_u32_state(random) % 4 == 0)
			consume_one(&contest->ring);
		/* Wait for the thieves to empty the ring, so that some items are stolen. */
		if (i % (NR_ITEMS / 10) == 0) {
			while (kgmp_ring_length(&contest->ring))
				schedule_timeout_uninterruptible(1);
		}
	}
	while (consume_one(&contest->ring))
		;
}

static void thieves_lose_none_and_take_none_twice(struct kunit *test)
{
	struct contest *contest = kunit_kzalloc(test, sizeof(*contest), GFP_KERNEL);
	struct task_struct *thieves[NR_THIEVES];
	struct rnd_state random;
	int wrong = 0;

	KUNIT_ASSERT_NOT_NULL(test, contest);
	prandom_seed_state(&random, 1);
	for (int i = 0; i < NR_THIEVES; i++) {
		thieves[i] = kthread_run(thief, contest, "kgmp-thief");
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, thieves[i]);
	}
	own(contest, &random);
	for (int i = 0; i < NR_THIEVES; i++)
		kthread_stop(thieves[i]);
	for (int i = 0; i < NR_ITEMS; i++)
		wrong += atomic_read(&contest->takers[i]) != 1;
	KUNIT_EXPECT_EQ(test, wrong, 0);
	KUNIT_EXPECT_GT(test, atomic_read(&contest->stolen), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(is_fifo_and_bounded_across_the_wrap),
	KUNIT_CASE(thief_takes_the_older_half_rounded_up),
	KUNIT_CASE_SLOW(thieves_lose_none_and_take_none_twice),
	{},
};

static struct kunit_suite ring_suite = { .name = "kgmp_ring", .test_cases = cases };
kunit_test_suite(ring_suite);
