// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest cpus=2
/* An idle connection costs no thread. */
#include <sys/socket.h>

#include "fixture.h"
#include "harness.h"
#include "lib/loopback.h"
#include "scheduler.h"

#define CONNECTIONS 10000

TEST(ten_thousand_connections_hold_no_thread)
{
	struct kgmp *rt = load("waits");
	int listener = loopback_bind(SOCK_STREAM), last = -1;
	long threads;
	char byte;

	/* First let every P get the M that it keeps. */
	run(rt, "converse", 8, 100);
	start(rt, "serve_echo", kgmp_dup_in(rt, listener));
	await_waiters(rt, KGMP_WAIT_ACCEPT, 1);
	threads = scheduler_threads();

	/* In batches: a connection that overflows the backlog is tried again a second later. */
	for (int count = 1; count <= CONNECTIONS; count++) {
		last = loopback_connect(listener);
		if (count % 2000 == 0)
			await_waiters(rt, KGMP_WAIT_READ, count);
	}
	EXPECT_TRUE(eventually(scheduler_threads() <= threads));
	EXPECT_EQ(1, write(last, "x", 1));
	EXPECT_EQ(1, read(last, &byte, 1));
}

TEST_HARNESS_MAIN
