// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest schedulers=shared,private
/* What kgmp_report() says of panics and deadlocks. */
#include "harness.h"
#include "fixture.h"

/* Whether the report has @text; or else shows it. */
static bool says(struct kgmp *rt, const char *text)
{
	const char *report = report_of(rt);

	if (!strstr(report, text))
		printf("expected '%s' in:\n%s", text, report);
	return strstr(report, text);
}

/* The same for a frame in @function, at the line that the program noted in @variable. */
static bool names(struct kgmp *rt, const char *function, const char *variable)
{
	char frame[256];

	snprintf(frame, sizeof(frame), " %s at selftests/host/tasks/stacks.c:%ld (pc ", function,
		 *(long *)kgmp_global(rt, variable));
	return says(rt, frame);
}

static int count_lines(const char *text)
{
	int lines = 0;

	while (*text)
		lines += *text++ == '\n';
	return lines;
}

TEST(a_panic_shows_its_stack_and_spawn_site)
{
	struct kgmp *rt = load("stacks");
	long parent = start(rt, "spawn_failure", share(rt, "caf\u00e9 \033[2J\r\n\x9b\xc2\x9b.\n"));
	char spawn[64];

	EXPECT_EQ(-ENOTRECOVERABLE, collect(rt).status);
	EXPECT_TRUE(says(rt, "panic: caf\u00e9 \\x1b[2J\\x0d\\x0a\\x9b\\xc2\\x9b.\n\ntask "));
	EXPECT_TRUE(names(rt, "   fail", "panic_line"));
	snprintf(spawn, sizeof(spawn), "spawned by task %ld in spawn_failure", parent);
	EXPECT_TRUE(names(rt, spawn, "spawn_line"));
	kgmp_unload(rt);
}

TEST(a_deep_stack_keeps_both_ends)
{
	struct kgmp *rt = load("stacks");

	start(rt, "dive", 5000);
	collect(rt);
	EXPECT_TRUE(names(rt, "fail", "panic_line"));
	EXPECT_TRUE(says(rt, "    ... 497"));
	EXPECT_TRUE(says(rt, "    dive at "));
	EXPECT_GT(40, count_lines(report_of(rt)));
	kgmp_unload(rt);
}

TEST(an_overflow_names_its_cause)
{
	struct kgmp *rt = load_with("stacks", (struct kgmp_options){ .max_stack = 64 << 10 });

	start(rt, "dive", -1);
	collect(rt);
	EXPECT_TRUE(says(rt, "panic: stack overflow"));
	EXPECT_TRUE(says(rt, "    descend at "));
	kgmp_unload(rt);
}

TEST(a_deadlock_lists_the_waits)
{
	struct kgmp *rt = load_with("stacks",
				    (struct kgmp_options){ .flags = KGMP_DETECT_DEADLOCK });
	struct kgmp_result result;

	start(rt, "deadlock", 1000, 200 * KGMP_MILLISECOND);
	ASSERT_EQ(-EDEADLK, kgmp_wait(rt, &result, 1, PATIENCE));
	/* It was none while a task still slept. */
	EXPECT_EQ(1, *(long *)kgmp_global(rt, "depth_reached"));
	EXPECT_TRUE(says(rt, "deadlock: every task waits"));
	EXPECT_TRUE(says(rt, " and 999 more [chan recv"));
	EXPECT_TRUE(says(rt, " [mutex"));
	EXPECT_TRUE(names(rt, "starve", "wait_line"));
	EXPECT_TRUE(names(rt, "in deadlock", "spawn_line"));
	EXPECT_GT(20, count_lines(report_of(rt)));
	kgmp_unload(rt);
}

TEST(deadlocks_are_found_only_on_request)
{
	struct kgmp *rt = load("stacks");
	struct kgmp_result result;

	start(rt, "deadlock", 1, 0);
	await_waiters(rt, KGMP_WAIT_MUTEX, 1);
	EXPECT_EQ(0, kgmp_wait(rt, &result, 1, 100 * KGMP_MILLISECOND));
	EXPECT_TRUE(says(rt, " [mutex"));
	EXPECT_EQ(NULL, strstr(report_of(rt), "deadlock:"));
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
