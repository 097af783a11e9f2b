// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock cpus=1 schedulers=shared
/* When an M is SCHED_BATCH, and when it is not. With a second CPU, it might never have company. */
#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "harness.h"
#include "lib/loopback.h"
#include "scheduler.h"

#define CONNECTIONS 32
#define MOST_ROUNDS 2000

static int clients[CONNECTIONS];
static pid_t ms[64];
static size_t nr_ms;

/* One request on each of @count connections. Returns whether an M was batching at some point. */
static bool ask(int count)
{
	bool batching = false;
	char byte;

	for (int i = 0; i < count; i++) {
		if (write(clients[i], "x", 1) != 1)
			abort();
	}
	for (int i = 0; i < count; i++) {
		while (read(clients[i], &byte, 1) != 1) {
			if (errno != EAGAIN)
				abort();
		}
	}
	for (size_t i = 0; i < nr_ms; i++)
		batching |= sched_getscheduler(ms[i]) == SCHED_BATCH;
	return batching;
}

/* At the lowest priority, this thread loses the CPU to each M that it wakes. */
static struct kgmp *serve(void)
{
	struct kgmp *rt = load("waits");
	int listener = loopback_bind(SOCK_STREAM);
	char line[32];
	FILE *pids;

	start(rt, "serve_echo", kgmp_dup_in(rt, listener));
	for (int i = 0; i < CONNECTIONS; i++)
		clients[i] = loopback_connect(listener);
	await_waiters(rt, KGMP_WAIT_READ, CONNECTIONS);
	pids = popen("pgrep ^kgmp/", "r"); /* NOLINT(cert-env33-c) */
	while (nr_ms < ARRAY_SIZE(ms) && fgets(line, sizeof(line), pids))
		ms[nr_ms++] = (pid_t)strtol(line, NULL, 10);
	pclose(pids);
	setpriority(PRIO_PROCESS, 0, 19);
	return rt;
}

static bool comes_to_batch(int rounds)
{
	while (rounds--) {
		if (ask(CONNECTIONS))
			return true;
	}
	return false;
}

TEST(only_while_requests_keep_coming)
{
	serve();
	for (size_t i = 0; i < nr_ms; i++)
		setpriority(PRIO_PROCESS, ms[i], -3);
	ASSERT_TRUE(comes_to_batch(MOST_ROUNDS));
	EXPECT_TRUE(eventually(!ask(0)));
	for (size_t i = 0; i < nr_ms; i++) {
		errno = 0;
		EXPECT_TRUE(getpriority(PRIO_PROCESS, ms[i]) == -3 || errno == ESRCH);
		setpriority(PRIO_PROCESS, ms[i], 0);
	}
}

TEST(not_before_a_timer)
{
	struct kgmp *rt = serve();

	start(rt, "keep_napping", 5 * KGMP_MILLISECOND);
	await_waiters(rt, KGMP_WAIT_SLEEP, 1);
	ASSERT_TRUE(eventually(!ask(0)));
	EXPECT_FALSE(comes_to_batch(50));
}

/* This client never pauses, so a batching M waits for the end of its slice and finds one request. */
TEST(seldom_beside_a_thread_that_computes)
{
	int batched = 0;

	serve();
	ASSERT_EQ(0, fcntl(clients[0], F_SETFL, O_NONBLOCK));
	for (int i = 0; i < 300; i++)
		batched += ask(1);
	EXPECT_LT(batched, 150);
}

TEST_HARNESS_MAIN
