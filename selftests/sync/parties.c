// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock cpus=2
/* What a host sees of scopes, sized channels, priorities and the holders of locks. */
#include <errno.h>

#include "fixture.h"
#include "harness.h"

#define EXPECT_REPORT(rt, ...)                                     \
	do {                                                       \
		char part[200], *report = report_of(rt);           \
		snprintf(part, sizeof(part), __VA_ARGS__);         \
		EXPECT_NE(NULL, strstr(report, part))              \
		{                                                  \
			TH_LOG("no \"%s\" in:\n%s", part, report); \
		}                                                  \
	} while (0)

TEST(a_hosts_cancel_reaches_the_scope_of_a_job_that_computes)
{
	struct kgmp *rt = load("parties");
	long job = start(rt, "compute_beside_child");

	await_waiters(rt, KGMP_WAIT_RECV, 1);
	ASSERT_EQ(0, kgmp_host_cancel(rt, job));
	EXPECT_EQ(-ECANCELED, collect(rt).value);
	kgmp_unload(rt);
}

TEST(a_host_cannot_pass_a_long_on_a_sized_channel)
{
	struct kgmp *rt = load("parties");
	long c = run(rt, "make_sized", 4), value = share(rt, "text");

	EXPECT_EQ(-EINVAL, kgmp_host_send(rt, c, value, 0));
	EXPECT_EQ(-EINVAL, kgmp_host_recv(rt, c, &value, 0));
	kgmp_unload(rt);
}

TEST(a_deadlock_report_shows_scopes)
{
	struct kgmp *rt = load_with("parties",
				    (struct kgmp_options){ .flags = KGMP_DETECT_DEADLOCK });
	long job = start(rt, "wait_for_child");
	void *scope = kgmp_global(rt, "scope");
	struct kgmp_result result;

	ASSERT_EQ(-EDEADLK, kgmp_wait(rt, &result, 1, PATIENCE));
	EXPECT_REPORT(rt, "task %ld [scope %p", job, scope);
	EXPECT_REPORT(rt, "  in scope %p of task %ld\n", scope, job);
	EXPECT_REPORT(rt, "spawned by task %ld in wait_for_child", job);
	kgmp_unload(rt);
}

static int count_parts(const char *text, const char *part)
{
	int count = 0;

	while ((text = strstr(text, part))) {
		text++;
		count++;
	}
	return count;
}

TEST(children_inherit_a_priority_and_a_report_shows_it)
{
	struct kgmp *rt = load("parties");

	start(rt, "stall_with_children", 1);
	start(rt, "stall_with_children", -1);
	await_waiters(rt, KGMP_WAIT_RECV, 4);
	await_waiters(rt, KGMP_WAIT_SLEEP, 2);
	EXPECT_EQ(2, count_parts(report_of(rt), "[chan recv, high priority"));
	EXPECT_EQ(2, count_parts(report_of(rt), "[chan recv, low priority"));
	EXPECT_EQ(4, count_parts(report_of(rt), " priority"));
	kgmp_unload(rt);
}

TEST(a_report_names_the_holder_of_each_kind_of_lock)
{
	struct kgmp *rt = load("parties");
	long bystander = start(rt, "lock_in_turn", -1, 0);
	long left = start(rt, "lock_in_turn", 0, 1), right = start(rt, "lock_in_turn", 1, 0);
	long writer = start(rt, "write_and_stall"), runner = start(rt, "run_once");

	await_waiters(rt, KGMP_WAIT_RECV, 5);
	start(rt, "write_and_stall");
	start(rt, "run_once");
	kgmp_host_cancel(rt, left);
	await_waiters(rt, KGMP_WAIT_MUTEX, 1);
	await_waiters(rt, KGMP_WAIT_RWLOCK, 1);
	await_waiters(rt, KGMP_WAIT_ONCE, 1);
	EXPECT_REPORT(rt, "[rwlock held by task %ld", writer);
	EXPECT_REPORT(rt, "[once held by task %ld", runner);
	/* A holder is not lost among the tasks that have its stack. */
	EXPECT_REPORT(rt, "task %ld [chan recv", right);
	EXPECT_REPORT(rt, "task %ld [chan recv", bystander);

	kgmp_host_cancel(rt, right);
	await_waiters(rt, KGMP_WAIT_MUTEX, 2);
	EXPECT_REPORT(rt, "task %ld [mutex held by task %ld", left, right);
	EXPECT_REPORT(rt, "task %ld [mutex held by task %ld", right, left);
	kgmp_unload(rt);
}

TEST(a_report_says_that_a_holder_has_ended)
{
	struct kgmp *rt = load("parties");
	long waiter;

	run(rt, "lock_and_end", 2);
	/* It has the holder's place among the ids. */
	waiter = start(rt, "lock_and_end", 2);
	await_waiters(rt, KGMP_WAIT_MUTEX, 1);
	EXPECT_REPORT(rt, "task %ld [mutex held by a task that has ended", waiter);
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
