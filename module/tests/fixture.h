/* SPDX-License-Identifier: GPL-2.0-only */
/* What the scheduler's suites share: a group, Gs that log their runs, and patience. */
#ifndef _KGMP_TESTS_FIXTURE_H
#define _KGMP_TESTS_FIXTURE_H

#include <kunit/test.h>
#include <linux/delay.h>

#include "sched/shared.h"

#define NR_PROBES 1024
#define PATIENCE (120 * HZ)

struct fixture;

struct probe {
	struct kgmp_g g;
	struct fixture *fixture;
	int number;
	int stage;
	int result;
};

struct fixture {
	struct kgmp_group *group;
	u64 events_before[KGMP_NR_EVENTS];
	atomic_t exited;
	atomic_t count; /* for a test's own use, like @flag, @value and @gate */
	bool flag;
	long value;
	struct completion gate;
	atomic_t log_length;
	int log[NR_PROBES];
	struct probe probes[NR_PROBES];
};

int fixture_init(struct kunit *test);
int fixture_init_one_p(struct kunit *test);
void fixture_exit(struct kunit *test);
void fixture_release(struct kgmp_g *g);

void start_probe(struct kunit *test, int number, kgmp_step_fn step);
void spawn_probe(struct kgmp_g *self, int number, kgmp_step_fn step);
void log_run(struct kgmp_g *g);

/* How often the event has happened in this test. */
#define events(fixture, event)                                \
	(kgmp_event_total(&kgmp_shared, KGMP_EVENT_##event) - \
	 (fixture)->events_before[KGMP_EVENT_##event])

enum kgmp_next step_log(struct kgmp_g *g);
enum kgmp_next step_spin(struct kgmp_g *g);
enum kgmp_next step_park_once(struct kgmp_g *g);
enum kgmp_next step_ping_pong(struct kgmp_g *g);

static inline struct probe *probe_of(struct kgmp_g *g)
{
	return container_of(g, struct probe, g);
}

static inline struct fixture *fixture_of(struct kgmp_g *g)
{
	return probe_of(g)->fixture;
}

static inline bool is_parked(struct fixture *fixture, int number)
{
	return kgmp_g_state(&fixture->probes[number].g) == KGMP_TASK_WAITING;
}

/* Holds the P inside one step, where nothing can take it, until @condition. */
#define hold_p_until(g, condition)                           \
	do {                                                 \
		while (!(condition) && !kgmp_interrupted(g)) \
			cond_resched();                      \
	} while (0)

#define AWAIT(test, condition)                                                     \
	do {                                                                       \
		unsigned long give_up = jiffies + PATIENCE;                        \
		while (!(condition)) {                                             \
			KUNIT_ASSERT_TRUE_MSG(test, time_before(jiffies, give_up), \
					      "waiting for %s", #condition);       \
			fsleep(500);                                               \
		}                                                                  \
	} while (0)

#define AWAIT_EXITS(test, fixture, count) AWAIT(test, atomic_read(&(fixture)->exited) == (count))

#define SCHED_SUITE(suite, setup, cases)            \
	static struct kunit_suite suite##_suite = { \
		.name = "kgmp_" #suite,             \
		.init = setup,                      \
		.exit = fixture_exit,               \
		.test_cases = cases,                \
		.attr.speed = KUNIT_SPEED_SLOW,     \
	};                                          \
	kunit_test_suite(suite##_suite)

#endif
