// SPDX-License-Identifier: GPL-2.0-only
/* Situations around I/O in which schedulers have failed their users. */
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/socket.h>

#include "fixture.h"
#include "harness.h"
#include "lib/gate.h"
#include "lib/loopback.h"
#include "scheduler.h"
#include "tasks/waits.h"

#define WRITERS 8
#define MAX_BLOCKING 16

static long cpus(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

/* What Ps can keep for themselves: an M each, and one more that is on its way to sleep. */
static long resting_threads(void)
{
	return 2 * cpus() + 2;
}

static long crowd_size(void)
{
	return is_kernel("debug") ? 200 : 10000;
}

static bool echoes(int fd)
{
	char byte = 0;

	return write(fd, "x", 1) == 1 && read(fd, &byte, 1) == 1 && byte == 'x';
}

static int start_echo(struct kgmp *rt)
{
	int listener = loopback_bind(SOCK_STREAM);

	start(rt, "serve_echo", kgmp_dup_in(rt, listener));
	return listener;
}

static struct kgmp *load_with_gate(unsigned int procs, uint32_t max_blocking)
{
	enter_scratch();
	gate_mount();
	return load_on(procs, "waits", (struct kgmp_options){ .max_blocking = max_blocking });
}

/* The number goes at once to a file that is always ready, which the waiter must not touch. */
static void close_under_waiter(struct kgmp *rt, enum call what, int fd)
{
	start(rt, "wait_in", what, fd);
	await_waiters(rt, what == CALL_ACCEPT ? KGMP_WAIT_ACCEPT : KGMP_WAIT_READ, 1);
	start(rt, "close_and_reuse", fd, hand_over(rt, open("/dev/null", O_RDONLY)));
}

TEST(a_close_wakes_the_waiter_and_no_wake_up_is_lost)
{
	struct kgmp *rt = load("waits");
	int listener = loopback_bind(SOCK_STREAM), peer = loopback_connect(listener);
	char byte;

	close_under_waiter(rt, CALL_READ, hand_over(rt, accept(listener, NULL, NULL)));
	EXPECT_EQ(-EBADF, collect_value(rt));
	EXPECT_EQ(-EBADF, collect_value(rt));
	EXPECT_EQ(0, read(peer, &byte, 1));

	close_under_waiter(rt, CALL_ACCEPT, hand_over(rt, listener));
	EXPECT_EQ(-EBADF, collect_value(rt));
	EXPECT_EQ(-EBADF, collect_value(rt));

	run(rt, "converse", 8, is_kernel("debug") ? 25 : 250);
}

TEST(reads_complete_while_every_p_is_busy_and_a_silent_client_stops_nothing)
{
	struct kgmp *rt = load("waits");
	atomic_int *spinning = kgmp_global(rt, "spinning");
	int client = loopback_connect(start_echo(rt));
	char byte;

	run(rt, "start_spinners", cpus());
	ASSERT_TRUE(eventually(*spinning == cpus()));
	for (int i = 0; i < 5; i++) {
		await_waiters(rt, KGMP_WAIT_READ, 1);
		EXPECT_TRUE(echoes(client));
		EXPECT_EQ(0, run(rt, "nap", 0));
	}

	await_waiters(rt, KGMP_WAIT_READ, 1);
	EXPECT_EQ(0, kgmp_shutdown(rt));
	EXPECT_EQ(0, read(client, &byte, 1));
	kgmp_unload(rt);
}

TEST(a_blocked_call_gives_up_the_only_p_and_can_be_interrupted)
{
	static const enum call calls[] = { CALL_READ, CALL_PWRITE, CALL_FSYNC };
	struct kgmp *rt = load_with_gate(1, 1);
	int fd = hand_over(rt, gate_file(0));

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		long handoffs = scheduler_count("handoff"), blocked, queued;

		gate_shut();
		if (!is_private()) {
			EXPECT_EQ(-ETIMEDOUT,
				  run(rt, "wait_in", calls[i], fd, 20 * KGMP_MILLISECOND));
		}
		blocked = start(rt, "wait_in", calls[i], fd);
		await_blocked(rt, 1);
		EXPECT_EQ(0, run(rt, "nap", 0));
		EXPECT_LT(handoffs, scheduler_count("handoff"));

		/* These wait their turn behind it. */
		EXPECT_EQ(-ETIMEDOUT, run(rt, "wait_in", calls[i], fd, 20 * KGMP_MILLISECOND));
		queued = start(rt, "wait_in", calls[i], fd);
		await_waiters(rt, KGMP_WAIT_THREAD, 1);
		kgmp_host_cancel(rt, queued);
		EXPECT_EQ(-ECANCELED, collect(rt).value);

		kgmp_host_cancel(rt, blocked);
		/* Only a fatal signal ends this sleep, and that would end a private M's process. */
		if (is_private())
			gate_open();
		EXPECT_EQ(is_private() ? 1 : -ECANCELED, collect(rt).value);
		gate_open();
		EXPECT_EQ(1, run(rt, "wait_in", calls[i], fd));
	}
	use_procs(0);
}

TEST(blocked_calls_take_a_thread_each_up_to_the_cap)
{
	struct kgmp *rt = load_with_gate(0, MAX_BLOCKING);
	atomic_long *finished = kgmp_global(rt, "finished");
	int fds[WRITERS];

	for (int i = 0; i < WRITERS; i++)
		fds[i] = hand_over(rt, gate_file(i));
	gate_shut();
	for (int i = 0; i < WRITERS; i++)
		run(rt, "start_crowd", CALL_WRITE, fds[i], 1);
	await_blocked(rt, WRITERS);
	EXPECT_GE(WRITERS + resting_threads(), scheduler_threads());

	run(rt, "start_crowd", CALL_PREAD, fds[0], crowd_size());
	await_waiters(rt, KGMP_WAIT_THREAD, WRITERS + crowd_size() - MAX_BLOCKING);
	await_blocked(rt, MAX_BLOCKING);
	EXPECT_GE(MAX_BLOCKING + resting_threads(), scheduler_threads());
	run(rt, "converse", 2, 10);
	ASSERT_TRUE(eventually(*finished == 2));

	gate_open();
	EXPECT_TRUE(eventually(*finished == 2 + WRITERS + crowd_size()));
	EXPECT_TRUE(eventually(scheduler_threads() < MAX_BLOCKING));
}

/* Parked, blocked, queued for a thread, lingering and runnable, all at once. */
static void crash_when_busy(int connection, int lingering)
{
	struct kgmp *rt = load_with("waits", (struct kgmp_options){ .max_blocking = 4 });
	int file = hand_over(rt, gate_file(0)), closed = hand_over(rt, lingering);

	run(rt, "start_crowd", CALL_READ, hand_over(rt, connection), 10);
	start(rt, "close_descriptor", closed);
	await_blocked(rt, 1);
	raise(SIGSTOP);
	run(rt, "start_crowd", CALL_PREAD, file, 10);
	await_blocked(rt, 4);
	run(rt, "start_spinners", 300);
	raise(SIGKILL);
}

static int make_lingering(int listener)
{
	struct linger forever = { .l_onoff = 1, .l_linger = 3600 };
	int fd = loopback_connect(listener);
	static char block[1 << 16];

	setsockopt(fd, SOL_SOCKET, SO_LINGER, &forever, sizeof(forever));
	while (send(fd, block, sizeof(block), MSG_DONTWAIT) > 0)
		;
	return fd;
}

TEST(an_owner_crashes_with_calls_in_flight)
{
	int listener = loopback_bind(SOCK_STREAM), status, peer;
	pid_t owner;
	char byte;

	enter_scratch();
	gate_mount();
	owner = fork();
	if (!owner) {
		int connection = loopback_connect(listener);

		crash_when_busy(connection, make_lingering(listener));
	}
	ASSERT_EQ(owner, waitpid(owner, &status, WUNTRACED));
	ASSERT_TRUE(WIFSTOPPED(status));
	peer = accept(listener, NULL, NULL);
	gate_shut();
	kill(owner, SIGCONT);

	ASSERT_EQ(owner, waitpid(owner, &status, 0));
	EXPECT_EQ(SIGKILL, status);
	EXPECT_EQ(scheduler_count("spawn"), scheduler_count("exit"));
	EXPECT_EQ(0, read(peer, &byte, 1));
}

TEST_HARNESS_MAIN
