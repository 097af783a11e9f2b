// SPDX-License-Identifier: GPL-2.0-only
/* How work spreads over several Ps: stealing, wake-ups and maxprocs. */
#include <linux/prandom.h>

#include "tests/fixture.h"

static int init_several_ps(struct kunit *test)
{
	KUNIT_ASSERT_GE_MSG(test, num_online_cpus(), 2, "these need two CPUs");
	return fixture_init(test);
}

static enum kgmp_next step_hold_until_flag(struct kgmp_g *g)
{
	atomic_inc(&fixture_of(g)->count);
	hold_p_until(g, READ_ONCE(fixture_of(g)->flag));
	return KGMP_EXIT;
}

static enum kgmp_next step_note_loot(struct kgmp_g *g)
{
	fixture_of(g)->value = kgmp_ring_length(&g->m->p->ring) + 1;
	return step_log(g);
}

static enum kgmp_next step_fill_ring_and_hold(struct kgmp_g *g)
{
	struct fixture *fixture = fixture_of(g);

	for (int number = 2; number <= 102; number++)
		spawn_probe(g, number, number == 2 ? step_note_loot : step_log);
	/* End the G that holds the other P, so that this P's Gs get stolen. */
	WRITE_ONCE(fixture->flag, true);
	hold_p_until(g, atomic_read(&fixture->log_length) == 101);
	return KGMP_EXIT;
}

static void a_thief_takes_half_and_runnext_last(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	kgmp_set_maxprocs(2);
	start_probe(test, 0, step_hold_until_flag);
	AWAIT(test, atomic_read(&fixture->count) == 1);
	start_probe(test, 1, step_fill_ring_and_hold);
	AWAIT_EXITS(test, fixture, 103);
	KUNIT_EXPECT_EQ(test, fixture->value, 50);
	KUNIT_EXPECT_EQ(test, fixture->log[0], 2);
	KUNIT_EXPECT_EQ(test, fixture->log[100], 102);
	KUNIT_EXPECT_GE(test, events(fixture, steal), 101);
}

static enum kgmp_next step_set_timer_and_be_overtaken(struct kgmp_g *g)
{
	if (probe_of(g)->stage++)
		return step_log(g);
	kgmp_park_prepare(g, ktime_add_ms(ktime_get(), 200));
	spawn_probe(g, 1, step_hold_until_flag);
	return KGMP_PARK;
}

static void timers_of_a_held_p_are_run_by_another(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_probe(test, 0, step_set_timer_and_be_overtaken);
	AWAIT_EXITS(test, fixture, 1);
	KUNIT_EXPECT_EQ(test, events(fixture, timer), 1);
}

/* Ends only once every P is running this step at the same time. */
static enum kgmp_next step_meet(struct kgmp_g *g)
{
	struct fixture *fixture = fixture_of(g);
	int all = READ_ONCE(kgmp_shared.nr_active);

	probe_of(g)->result = cpumask_equal(&current->cpus_mask, &kgmp_shared.active);
	atomic_inc(&fixture->count);
	while (atomic_read(&fixture->count) < all && !kgmp_interrupted(g))
		fsleep(50);
	return KGMP_EXIT;
}

static enum kgmp_next step_spawn_and_meet(struct kgmp_g *g)
{
	for (int number = 1; number < kgmp_shared.nr_active; number++)
		spawn_probe(g, number, step_meet);
	return step_meet(g);
}

static bool ms_follow_the_ps(void)
{
	struct kgmp_m *m;
	unsigned long id;

	guard(rcu)();
	xa_for_each(&kgmp_shared.ms, id, m) {
		if (!m->task || !cpumask_equal(&m->task->cpus_mask, &kgmp_shared.active))
			return false;
	}
	return true;
}

static void no_g_waits_beside_an_idle_p(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	int all = kgmp_shared.nr_active;

	AWAIT(test, ms_follow_the_ps());
	/* Each round begins while the Ms of the round before are going to sleep. */
	for (int round = 0; round < 400 / all; round++) {
		unsigned long give_up = jiffies + PATIENCE;

		atomic_set(&fixture->count, 0);
		atomic_set(&fixture->exited, 0);
		for (int number = 0; number < (round % 2 ? 1 : all); number++)
			start_probe(test, number, round % 2 ? step_spawn_and_meet : step_meet);
		while (atomic_read(&fixture->exited) < all && time_before(jiffies, give_up))
			fsleep(20);
		KUNIT_ASSERT_EQ(test, atomic_read(&fixture->exited), all);
		for (int number = 0; number < all; number++)
			KUNIT_ASSERT_TRUE_MSG(
				test, fixture->probes[number].result,
				"an M may not run on the CPUs of all Ps, or not only there");
	}
}

static void spinners_are_at_most_half_the_busy_ps(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct kgmp_m *ms = kunit_kcalloc(test, 2, sizeof(*ms), GFP_KERNEL);
	int busy = min(kgmp_shared.nr_active, 3);

	KUNIT_ASSERT_NOT_NULL(test, ms);
	for (int number = 0; number < busy; number++)
		start_probe(test, number, step_hold_until_flag);
	AWAIT(test, atomic_read(&fixture->count) == busy &&
			    cpumask_weight(&kgmp_shared.awake) == busy &&
			    !atomic_read(&kgmp_shared.nr_spinning));
	ms[0].sched = &kgmp_shared;
	ms[1].sched = &kgmp_shared;
	KUNIT_EXPECT_TRUE(test, kgmp_m_start_spinning(&ms[0]));
	KUNIT_EXPECT_FALSE(test, kgmp_m_start_spinning(&ms[1]));
	for (int i = 0; i < 2; i++) {
		if (ms[i].spinning)
			kgmp_m_stop_spinning(&ms[i]);
	}
}

static void a_pair_does_not_wake_an_m_per_message(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	start_probe(test, 0, step_ping_pong);
	AWAIT(test, is_parked(fixture, 0));
	start_probe(test, 1, step_ping_pong);
	AWAIT(test, atomic_read(&fixture->count) > 20000);
	KUNIT_EXPECT_LT(test, events(fixture, m_wake), atomic_read(&fixture->count) / 10);
	KUNIT_EXPECT_LT(test, events(fixture, steal), atomic_read(&fixture->count) / 10);
}

static bool any_tick_runs(void)
{
	int id;

	for_each_possible_cpu(id) {
		if (hrtimer_active(&kgmp_p_at(&kgmp_shared, id)->tick))
			return true;
	}
	return false;
}

static void ticks_stop_when_idle_and_ms_are_reused(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	for (int round = 1; round <= 3; round++) {
		WRITE_ONCE(fixture->flag, false);
		start_probe(test, 0, step_spin);
		AWAIT(test, any_tick_runs());
		WRITE_ONCE(fixture->flag, true);
		AWAIT_EXITS(test, fixture, round);
		AWAIT(test, !any_tick_runs());
	}
	KUNIT_EXPECT_EQ(test, events(fixture, m_create), 0);
}

#define STAGES 30

static enum kgmp_next step_do_everything(struct kgmp_g *g)
{
	struct probe *probe = probe_of(g);

	/* If two Ms ran this G at once, the second would find @result already set. */
	if (xchg(&probe->result, 1))
		WRITE_ONCE(probe->fixture->flag, true);
	atomic_inc(&probe->fixture->count);
	WRITE_ONCE(probe->result, 0);
	if (++probe->stage == STAGES)
		return KGMP_EXIT;
	if (probe->stage % 3)
		return KGMP_YIELD;
	kgmp_park_prepare(g, ktime_add_us(ktime_get(), probe->number));
	return KGMP_PARK;
}

static void maxprocs_changes_under_load(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	unsigned long give_up = jiffies + PATIENCE;
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	for (int number = 0; number < NR_PROBES; number++)
		start_probe(test, number, step_do_everything);
	while (atomic_read(&fixture->exited) < NR_PROBES && time_before(jiffies, give_up)) {
		unsigned int count = 1 + prandom_u32_state(&random) % num_online_cpus();

		KUNIT_ASSERT_EQ(test, kgmp_set_maxprocs(count), 0);
		KUNIT_ASSERT_EQ(test, kgmp_shared.nr_active, count);
		fsleep(200);
	}
	KUNIT_EXPECT_EQ(test, atomic_read(&fixture->count), NR_PROBES * STAGES);
	KUNIT_EXPECT_FALSE(test, fixture->flag);
	KUNIT_EXPECT_EQ(test, kgmp_set_maxprocs(num_possible_cpus() + 1), -ERANGE);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_thief_takes_half_and_runnext_last),
	KUNIT_CASE(timers_of_a_held_p_are_run_by_another),
	KUNIT_CASE(no_g_waits_beside_an_idle_p),
	KUNIT_CASE(spinners_are_at_most_half_the_busy_ps),
	KUNIT_CASE(a_pair_does_not_wake_an_m_per_message),
	KUNIT_CASE(ticks_stop_when_idle_and_ms_are_reused),
	KUNIT_CASE(maxprocs_changes_under_load),
	{},
};

SCHED_SUITE(spread, init_several_ps, cases);
