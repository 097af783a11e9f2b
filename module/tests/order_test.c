// SPDX-License-Identifier: GPL-2.0-only
/* The order in which one P runs its Gs. */
#include "tests/fixture.h"

#define EXPECT_LOG(test, fixture, ...)                                                \
	do {                                                                          \
		const int expected[] = { __VA_ARGS__ };                               \
		KUNIT_EXPECT_MEMEQ(test, (fixture)->log, expected, sizeof(expected)); \
	} while (0)

/*
 * Two things can change the order at any moment: the end of the time slice, and the P's periodic
 * visit to the global queue. Tests of exact order call this to restart the count towards both.
 */
static void put_off_fairness(struct kgmp_g *g)
{
	struct kgmp_p *p = g->m->p;

	p->slice_start = READ_ONCE(p->ticks);
	p->until_global = KGMP_GLOBAL_INTERVAL;
}

static void start_globally(struct kgmp_g *g, int number)
{
	WARN_ON(kgmp_start(g->group, &fixture_of(g)->probes[number].g, step_log) <= 0);
}

static enum kgmp_next step_queue_everywhere(struct kgmp_g *g)
{
	start_globally(g, 4);
	for (int number = 1; number <= 3; number++)
		spawn_probe(g, number, step_log);
	WARN_ON(g->m->p->runnext != &fixture_of(g)->probes[3].g);
	put_off_fairness(g);
	return KGMP_EXIT;
}

/* Runs @step, and starts over if the P's ticks show that a time slice ended meanwhile. */
static void run_within_a_slice(struct kunit *test, kgmp_step_fn step, int nr_gs)
{
	struct kgmp_p *p = kgmp_p_at(&kgmp_shared, cpumask_first(&kgmp_shared.active));
	struct fixture *fixture = test->priv;

	for (int attempt = 0; attempt < 100; attempt++) {
		unsigned long ticks = READ_ONCE(p->ticks);

		atomic_set(&fixture->exited, 0);
		atomic_set(&fixture->log_length, 0);
		fixture->probes[1].stage = 0;
		start_probe(test, 0, step);
		AWAIT_EXITS(test, fixture, nr_gs);
		if (READ_ONCE(p->ticks) - ticks < KGMP_SLICE_TICKS)
			return;
	}
	KUNIT_FAIL(test, "a slice was never long enough");
}

static void runnext_then_local_then_global(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	run_within_a_slice(test, step_queue_everywhere, 5);
	EXPECT_LOG(test, fixture, 3, 1, 2, 4);
}

static enum kgmp_next step_wake_behind_others(struct kgmp_g *g)
{
	put_off_fairness(g);
	if (!probe_of(g)->stage++) {
		spawn_probe(g, 1, step_park_once);
		return KGMP_YIELD;
	}
	spawn_probe(g, 2, step_log);
	spawn_probe(g, 3, step_log);
	kgmp_wake_from(g, &fixture_of(g)->probes[1].g);
	return KGMP_EXIT;
}

static void a_woken_g_runs_next(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	run_within_a_slice(test, step_wake_behind_others, 4);
	EXPECT_LOG(test, fixture, 1, 2, 3);
}

static enum kgmp_next step_yield_once(struct kgmp_g *g)
{
	if (probe_of(g)->stage++)
		return step_log(g);
	spawn_probe(g, 1, step_log);
	spawn_probe(g, 2, step_log);
	start_globally(g, 3);
	put_off_fairness(g);
	g->m->p->from_global = false;
	return KGMP_YIELD;
}

static void yield_goes_to_the_tail_and_looks_at_global_first(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	run_within_a_slice(test, step_yield_once, 4);
	EXPECT_LOG(test, fixture, 3, 2, 1, 0);
}

static enum kgmp_next step_overflow(struct kgmp_g *g)
{
	struct fixture *fixture = fixture_of(g);
	struct kgmp_queue global;

	/* The Gs fill runnext and the ring, and the last one overflows. */
	for (int number = 1; number <= KGMP_RING_SIZE + 2; number++)
		spawn_probe(g, number, step_log);
	fixture->value = kgmp_ring_length(&g->m->p->ring);
	global = g->group->runnable;
	atomic_set(&fixture->count, global.length);
	fixture->flag = global.first == &fixture->probes[1].g.link &&
			global.last == &fixture->probes[KGMP_RING_SIZE + 1].g.link;
	return KGMP_EXIT;
}

static void overflow_moves_the_older_half_and_the_new_g(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_probe(test, 0, step_overflow);
	AWAIT_EXITS(test, fixture, KGMP_RING_SIZE + 3);
	KUNIT_EXPECT_EQ(test, fixture->value, 128);
	KUNIT_EXPECT_EQ(test, atomic_read(&fixture->count), 129);
	KUNIT_EXPECT_TRUE(test, fixture->flag);
	KUNIT_EXPECT_EQ(test, events(fixture, overflow), 1);
}

static enum kgmp_next step_log_in_no_time(struct kgmp_g *g)
{
	/* Restart the slice: if it ended, the P would visit the global queue early. */
	local_irq_disable();
	g->m->p->slice_start = g->m->p->ticks;
	g->m->attention = false;
	local_irq_enable();
	return step_log(g);
}

static enum kgmp_next step_bury_a_global_g(struct kgmp_g *g)
{
	for (int number = 2; number < 200; number++)
		spawn_probe(g, number, step_log_in_no_time);
	start_globally(g, 1);
	put_off_fairness(g);
	return KGMP_EXIT;
}

static void global_gets_every_61st_slice(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	int position = 0;

	/* A slice that ends makes the global G run early, so try until none has ended. */
	for (int attempt = 0; attempt < 20 && position < 62; attempt++) {
		atomic_set(&fixture->exited, 0);
		atomic_set(&fixture->log_length, 0);
		start_probe(test, 0, step_bury_a_global_g);
		AWAIT_EXITS(test, fixture, 200);
		for (position = 0; fixture->log[position] != 1; position++)
			;
	}
	/* Before it came the G in runnext, which starts no slice, and 61 Gs from the ring. */
	KUNIT_EXPECT_EQ(test, position, 62);
}

static enum kgmp_next step_start_pair(struct kgmp_g *g)
{
	spawn_probe(g, 0, step_ping_pong);
	spawn_probe(g, 1, step_ping_pong);
	return KGMP_EXIT;
}

static void a_pair_shares_one_slice(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_probe(test, 2, step_park_once);
	AWAIT(test, is_parked(fixture, 2));
	start_probe(test, 3, step_start_pair);
	AWAIT(test, atomic_read(&fixture->count) > 100);
	/*
	 * The pair must starve neither a G that is woken into the ring nor one in the global queue.
	 */
	kgmp_wake(&fixture->probes[2].g);
	start_probe(test, 4, step_log);
	AWAIT_EXITS(test, fixture, 3);
	KUNIT_EXPECT_EQ(test, atomic_read(&fixture->log_length), 2);
}

static enum kgmp_next step_time_slices(struct kgmp_g *g)
{
	struct fixture *fixture = fixture_of(g);

	if (!probe_of(g)->stage++) {
		fixture->value = g->m->p->slice_start;
		spawn_probe(g, 1, step_log);
	}
	if (!atomic_read(&fixture->log_length))
		return step_spin(g);
	fixture->value = g->m->p->ticks - fixture->value;
	return KGMP_EXIT;
}

static void a_spinner_is_preempted_after_its_slice(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_probe(test, 0, step_time_slices);
	AWAIT_EXITS(test, fixture, 2);
	/* The G may have been charged for two ticks that came before its slice began. */
	KUNIT_EXPECT_GE(test, fixture->value, KGMP_SLICE_TICKS - 2);
	KUNIT_EXPECT_GE(test, events(fixture, preempt), 1);
}

static enum kgmp_next step_sleep_by_number(struct kgmp_g *g)
{
	struct probe *probe = probe_of(g);
	ktime_t until = probe->fixture->value - probe->number * NSEC_PER_MSEC;

	if (!probe->stage++) {
		kgmp_park_prepare(g, until);
		return KGMP_PARK;
	}
	probe->result = ktime_get() >= until ? kgmp_park_result(g) : -EINVAL;
	return step_log(g);
}

static void timers_end_in_order_and_never_early(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	fixture->value = ktime_add_ms(ktime_get(), 2000);
	for (int number = 0; number < 4; number++)
		start_probe(test, number, step_sleep_by_number);
	AWAIT_EXITS(test, fixture, 4);
	EXPECT_LOG(test, fixture, 3, 2, 1, 0);
	for (int number = 0; number < 4; number++)
		KUNIT_EXPECT_EQ(test, fixture->probes[number].result, -ETIME);
}

static void groups_share_a_p_whatever_their_size(struct kunit *test)
{
	struct kgmp_group *crowd = kgmp_group_create("crowd", NULL);
	struct fixture *fixture = test->priv;
	struct kgmp_group_counts small, large;
	unsigned long give_up = jiffies + PATIENCE;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, crowd);
	start_probe(test, 0, step_spin);
	for (int number = 1; number < NR_PROBES; number++)
		kgmp_start(crowd, &fixture->probes[number].g, step_spin);
	do {
		msleep(20);
		kgmp_group_read_counts(crowd, KGMP_ALL_PROCS, &large);
	} while (large.cpu_ns < NSEC_PER_SEC && time_before(jiffies, give_up));
	kgmp_group_read_counts(fixture->group, KGMP_ALL_PROCS, &small);
	kgmp_group_destroy(crowd);
	KUNIT_EXPECT_GE(test, large.cpu_ns, NSEC_PER_SEC);
	KUNIT_EXPECT_GE(test, small.cpu_ns, large.cpu_ns / 2);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(runnext_then_local_then_global),
	KUNIT_CASE(a_woken_g_runs_next),
	KUNIT_CASE(yield_goes_to_the_tail_and_looks_at_global_first),
	KUNIT_CASE(overflow_moves_the_older_half_and_the_new_g),
	KUNIT_CASE(global_gets_every_61st_slice),
	KUNIT_CASE(a_pair_shares_one_slice),
	KUNIT_CASE(a_spinner_is_preempted_after_its_slice),
	KUNIT_CASE(timers_end_in_order_and_never_early),
	KUNIT_CASE(groups_share_a_p_whatever_their_size),
	{},
};

SCHED_SUITE(order, fixture_init_one_p, cases);
