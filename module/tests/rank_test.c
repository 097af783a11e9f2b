// SPDX-License-Identifier: GPL-2.0-only
/* On a single P, Gs that have just become ready run before busy ones, which keep computing. */
#include "sched/step.h"
#include "tests/fixture.h"

#define NR_BUSY 8
#define FIRST_BUSY 10

static enum kgmp_next step_compute(struct kgmp_g *g)
{
	WRITE_ONCE(probe_of(g)->stage, probe_of(g)->stage + 1);
	return step_spin(g);
}

static void start_busy(struct kunit *test, int count)
{
	struct fixture *fixture = test->priv;

	for (int i = 0; i < count; i++)
		start_probe(test, FIRST_BUSY + i, step_compute);
	for (int i = 0; i < count; i++)
		AWAIT(test, kgmp_g_is_busy(&fixture->probes[FIRST_BUSY + i].g));
}

/*
 * Spins until it runs as a busy G. Then it wakes probe 0 as an interrupt would, and notes whether
 * that asked its own step to end.
 */
static enum kgmp_next step_wake_when_busy(struct kgmp_g *g)
{
	struct fixture *fixture = fixture_of(g);

	if (!READ_ONCE(g->m->p->preemptible) || probe_of(g)->stage)
		return probe_of(g)->stage ? step_log(g) : step_spin(g);
	probe_of(g)->stage = 1;
	/* Keep out the tick, which would also ask the step to end. */
	local_irq_disable();
	g->m->attention = false;
	kgmp_wake(&fixture->probes[0].g);
	probe_of(g)->result = g->m->attention;
	local_irq_enable();
	return KGMP_AGAIN;
}

static void a_woken_g_preempts_a_busy_one(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_probe(test, 0, step_park_once);
	AWAIT(test, is_parked(fixture, 0));
	start_probe(test, 1, step_wake_when_busy);
	AWAIT_EXITS(test, fixture, 2);
	KUNIT_EXPECT_TRUE(test, fixture->probes[1].result);
	KUNIT_EXPECT_EQ(test, fixture->log[0], 0);
}

static void busy_gs_keep_a_floor_and_take_turns_on_it(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_busy(test, 2);
	start_probe(test, 0, step_ping_pong);
	start_probe(test, 1, step_ping_pong);
	AWAIT(test, atomic_read(&fixture->count) > 100);
	for (int i = 0; i < 2; i++) {
		int *steps = &fixture->probes[FIRST_BUSY + i].stage, before = READ_ONCE(*steps);

		AWAIT(test, READ_ONCE(*steps) > before + 3);
	}
}

/* Calls kgmp_hasten() on the last G in the busy queue, and notes if that made it ready. */
static enum kgmp_next step_hasten(struct kgmp_g *g)
{
	struct fixture *fixture = fixture_of(g);
	struct kgmp_queue *busy = &g->m->p->ranks.busy.queues[1];
	struct kgmp_g *last = container_of(busy->last, struct kgmp_g, link);

	kgmp_hasten(g->group, last->id);
	probe_of(g)->result = !kgmp_g_is_busy(last) && busy->length == NR_BUSY - 1 &&
			      kgmp_p_has_woken(g->m->p);
	atomic_set(&fixture->count, probe_of(last)->number);
	probe_of(g)->stage = probe_of(last)->stage;
	return KGMP_EXIT;
}

static void a_hastened_g_leaves_the_busy_ones(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct probe *hastened;

	start_busy(test, NR_BUSY);
	start_probe(test, 0, step_hasten);
	AWAIT_EXITS(test, fixture, 1);
	KUNIT_EXPECT_TRUE(test, fixture->probes[0].result);
	hastened = &fixture->probes[atomic_read(&fixture->count)];
	AWAIT(test, READ_ONCE(hastened->stage) > fixture->probes[0].stage);
	AWAIT(test, kgmp_g_is_busy(&hastened->g));
}

static enum kgmp_next step_spin_high(struct kgmp_g *g)
{
	kgmp_step_set_priority(g, 1);
	return step_spin(g);
}

static enum kgmp_next step_spin_low(struct kgmp_g *g)
{
	kgmp_step_set_priority(g, -1);
	return step_spin(g);
}

static void a_priority_takes_nothing_from_another_group(struct kunit *test)
{
	struct kgmp_group *proud = kgmp_group_create("proud", NULL);
	struct fixture *fixture = test->priv;
	struct kgmp_group_counts low, high;
	unsigned long give_up = jiffies + PATIENCE;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, proud);
	start_probe(test, 0, step_spin_low);
	for (int number = 1; number <= NR_BUSY; number++)
		kgmp_start(proud, &fixture->probes[number].g, step_spin_high);
	do {
		msleep(20);
		kgmp_group_read_counts(proud, KGMP_ALL_PROCS, &high);
	} while (high.cpu_ns < NSEC_PER_SEC / 2 && time_before(jiffies, give_up));
	kgmp_group_read_counts(fixture->group, KGMP_ALL_PROCS, &low);
	kgmp_group_destroy(proud);
	KUNIT_EXPECT_GE(test, high.cpu_ns, NSEC_PER_SEC / 2);
	KUNIT_EXPECT_GE(test, low.cpu_ns, high.cpu_ns / 2);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_woken_g_preempts_a_busy_one),
	KUNIT_CASE(busy_gs_keep_a_floor_and_take_turns_on_it),
	KUNIT_CASE(a_hastened_g_leaves_the_busy_ones),
	KUNIT_CASE(a_priority_takes_nothing_from_another_group),
	{},
};

SCHED_SUITE(rank, fixture_init_one_p, cases);
