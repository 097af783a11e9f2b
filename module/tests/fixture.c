// SPDX-License-Identifier: GPL-2.0-only
/* Setting up for each case, and step functions that several suites use. */
#include <linux/module.h>

#include "tests/fixture.h"

void fixture_release(struct kgmp_g *g)
{
	/* Fully ordered, so that the test sees what the G wrote. */
	atomic_inc_return(&fixture_of(g)->exited);
}

static int set_up(struct kunit *test, unsigned int maxprocs)
{
	struct fixture *fixture = kvzalloc(sizeof(*fixture), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, fixture);
	fixture->group = kgmp_group_create(test->name, fixture_release);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, fixture->group);
	test->priv = fixture;
	init_completion(&fixture->gate);
	for (int i = 0; i < NR_PROBES; i++)
		fixture->probes[i] = (struct probe){ .fixture = fixture, .number = i };
	KUNIT_ASSERT_EQ(test, kgmp_set_maxprocs(maxprocs), 0);
	AWAIT(test, cpumask_empty(&kgmp_shared.awake));
	for (int event = 0; event < KGMP_NR_EVENTS; event++)
		fixture->events_before[event] = kgmp_event_total(&kgmp_shared, event);
	return 0;
}

int fixture_init(struct kunit *test)
{
	return set_up(test, 0);
}

int fixture_init_one_p(struct kunit *test)
{
	return set_up(test, 1);
}

void fixture_exit(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	if (!fixture)
		return;
	complete_all(&fixture->gate);
	kgmp_group_destroy(fixture->group);
	KUNIT_EXPECT_EQ(test, events(fixture, spawn), events(fixture, exit));
	kgmp_set_maxprocs(0);
	kvfree(fixture);
}

void start_probe(struct kunit *test, int number, kgmp_step_fn step)
{
	struct fixture *fixture = test->priv;

	fixture->probes[number].stage = 0;
	KUNIT_ASSERT_GT(test, kgmp_start(fixture->group, &fixture->probes[number].g, step), 0);
}

void spawn_probe(struct kgmp_g *self, int number, kgmp_step_fn step)
{
	WARN_ON(kgmp_spawn(self, &fixture_of(self)->probes[number].g, step) <= 0);
}

void log_run(struct kgmp_g *g)
{
	struct fixture *fixture = fixture_of(g);
	int position = atomic_fetch_inc(&fixture->log_length);

	if (position < NR_PROBES)
		fixture->log[position] = probe_of(g)->number;
}

enum kgmp_next step_log(struct kgmp_g *g)
{
	log_run(g);
	return KGMP_EXIT;
}

/* Never gives way by itself, until the flag is set. */
enum kgmp_next step_spin(struct kgmp_g *g)
{
	while (!kgmp_should_yield(g)) {
		if (READ_ONCE(fixture_of(g)->flag) || kgmp_interrupted(g))
			return KGMP_EXIT;
	}
	return KGMP_AGAIN;
}

enum kgmp_next step_park_once(struct kgmp_g *g)
{
	if (!probe_of(g)->stage++) {
		kgmp_park_prepare(g, KTIME_MAX);
		return KGMP_PARK;
	}
	probe_of(g)->result = kgmp_park_result(g);
	return step_log(g);
}

/* Probes 0 and 1 wake each other, counting, until the group drains. */
enum kgmp_next step_ping_pong(struct kgmp_g *g)
{
	struct fixture *fixture = fixture_of(g);

	if (kgmp_interrupted(g))
		return KGMP_EXIT;
	atomic_inc(&fixture->count);
	kgmp_park_prepare(g, KTIME_MAX);
	kgmp_wake_from(g, &fixture->probes[!probe_of(g)->number].g);
	return KGMP_PARK;
}

MODULE_DESCRIPTION("KUnit suites for kgmp");
MODULE_LICENSE("GPL");
MODULE_IMPORT_NS(EXPORTED_FOR_KUNIT_TESTING);
