// SPDX-License-Identifier: GPL-2.0-only
/*
 * Blocking calls. There is only one P, so another G can run only if the blocked M has given it up.
 */
#include <linux/sched/signal.h>

#include "tests/fixture.h"

static enum kgmp_next step_block_at_gate(struct kgmp_g *g)
{
	struct fixture *fixture = fixture_of(g);
	int err = kgmp_block_begin(g);

	if (err == -EAGAIN)
		return KGMP_PARK;
	if (!err) {
		atomic_inc(&fixture->count);
		if (wait_for_completion_interruptible(&fixture->gate))
			err = kgmp_interrupted(g) ?: -EINVAL;
		kgmp_block_end(g);
		probe_of(g)->stage = !!g->m->p;
		WARN_ON(signal_pending(current));
	}
	probe_of(g)->result = err;
	return KGMP_EXIT;
}

static void a_blocking_call_gives_up_its_p_and_gets_it_back(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_probe(test, 0, step_block_at_gate);
	AWAIT(test, atomic_read(&fixture->count) == 1);
	start_probe(test, 1, step_log);
	AWAIT_EXITS(test, fixture, 1);
	AWAIT(test, cpumask_empty(&kgmp_shared.awake));
	complete(&fixture->gate);
	AWAIT_EXITS(test, fixture, 2);
	KUNIT_EXPECT_EQ(test, events(fixture, handoff), 1);
	KUNIT_EXPECT_EQ(test, fixture->probes[0].stage, 1);
}

static enum kgmp_next step_block_then_go_on(struct kgmp_g *g)
{
	if (probe_of(g)->result)
		return step_log(g);
	step_block_at_gate(g);
	probe_of(g)->result = kgmp_should_yield(g) ? 1 : -1;
	return KGMP_AGAIN;
}

static void with_no_p_free_the_g_is_queued_globally(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_probe(test, 0, step_block_then_go_on);
	AWAIT(test, atomic_read(&fixture->count) == 1);
	start_probe(test, 1, step_spin);
	AWAIT(test, events(fixture, run) >= 2);
	complete(&fixture->gate);
	AWAIT_EXITS(test, fixture, 1);
	KUNIT_EXPECT_EQ(test, fixture->probes[0].stage, 0);
	KUNIT_EXPECT_EQ(test, fixture->probes[0].result, 1);
	KUNIT_EXPECT_EQ(test, events(fixture, global_pull), 3);
}

static enum kgmp_next step_block_with_deadline(struct kgmp_g *g)
{
	g->deadline = ktime_add_ms(ktime_get(), 100);
	return step_block_at_gate(g);
}

static void cancel_deadline_and_drain_end_a_blocking_call(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_probe(test, 0, step_block_at_gate);
	start_probe(test, 1, step_block_at_gate);
	AWAIT(test, atomic_read(&fixture->count) == 2);
	start_probe(test, 2, step_block_with_deadline);
	kgmp_cancel(fixture->group, fixture->probes[0].g.id);
	AWAIT_EXITS(test, fixture, 2);
	kgmp_group_drain(fixture->group);
	KUNIT_EXPECT_EQ(test, fixture->probes[0].result, -ECANCELED);
	KUNIT_EXPECT_EQ(test, fixture->probes[1].result, -ESHUTDOWN);
	KUNIT_EXPECT_EQ(test, fixture->probes[2].result, -ETIMEDOUT);
}

static void blockers_queue_at_the_cap_and_spare_ms_retire(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	AWAIT(test, READ_ONCE(kgmp_shared.nr_ms) == 1);
	fixture->group->max_blocking = 4;
	for (int number = 0; number < 100; number++)
		start_probe(test, number, step_block_at_gate);
	AWAIT(test, events(fixture, park) == 96 && atomic_read(&fixture->count) == 4);
	KUNIT_EXPECT_LE(test, READ_ONCE(kgmp_shared.nr_ms), 5);
	/* A G that is cancelled while it waits for a turn must not use one up. */
	kgmp_cancel(fixture->group, fixture->probes[50].g.id);
	AWAIT_EXITS(test, fixture, 1);
	complete_all(&fixture->gate);
	AWAIT_EXITS(test, fixture, 100);
	KUNIT_EXPECT_EQ(test, atomic_read(&fixture->count), 99);
	KUNIT_EXPECT_EQ(test, fixture->group->nr_blocking, 0);
	AWAIT(test, READ_ONCE(kgmp_shared.nr_ms) == 1);
}

static enum kgmp_next step_stick_in_a_call(struct kgmp_g *g)
{
	spawn_probe(g, 1, step_log);
	kgmp_call_begin(g);
	wait_for_completion(&fixture_of(g)->gate);
	kgmp_call_end(g);
	return KGMP_EXIT;
}

static void sysmon_takes_the_p_from_a_stuck_call(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_probe(test, 0, step_stick_in_a_call);
	AWAIT_EXITS(test, fixture, 1);
	KUNIT_EXPECT_EQ(test, events(fixture, retake), 1);
}

static enum kgmp_next step_sleep_unmarked(struct kgmp_g *g)
{
	spawn_probe(g, 1, step_log);
	msleep(100);
	return step_log(g);
}

static void sysmon_never_takes_it_from_a_step(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_probe(test, 0, step_sleep_unmarked);
	AWAIT_EXITS(test, fixture, 2);
	KUNIT_EXPECT_EQ(test, fixture->log[0], 0);
	KUNIT_EXPECT_EQ(test, events(fixture, retake), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_blocking_call_gives_up_its_p_and_gets_it_back),
	KUNIT_CASE(with_no_p_free_the_g_is_queued_globally),
	KUNIT_CASE(cancel_deadline_and_drain_end_a_blocking_call),
	KUNIT_CASE(blockers_queue_at_the_cap_and_spare_ms_retire),
	KUNIT_CASE(sysmon_takes_the_p_from_a_stuck_call),
	KUNIT_CASE(sysmon_never_takes_it_from_a_step),
	{},
};

SCHED_SUITE(handoff, fixture_init_one_p, cases);
