// SPDX-License-Identifier: GPL-2.0-only
// test: cpus=2
/* Each kind of wait in the netpoller, ended in each way: cancel, deadline, event and close. */
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "fixture.h"
#include "harness.h"
#include "lib/loopback.h"
#include "tasks/waits.h"

#define CROWD 200

/* The host's copies of the descriptor that is waited on, and of its other end. */
struct ends {
	int near, far;
};

struct wait {
	const char *name;
	struct ends (*make)(void);
	enum call call;
	enum kgmp_wait_reason reason;
};

static struct ends tcp(void)
{
	int listener = loopback_bind(SOCK_STREAM), far = loopback_connect(listener);
	struct ends ends = { accept(listener, NULL, NULL), far };

	close(listener);
	return ends;
}

static struct ends udp(void)
{
	int near = loopback_bind(SOCK_DGRAM);

	return (struct ends){ near, loopback_connect(near) };
}

static struct ends listener(void)
{
	return (struct ends){ loopback_bind(SOCK_STREAM), -1 };
}

static struct ends unix_stream(void)
{
	int fds[2] = { -1, -1 };

	socketpair(AF_UNIX, SOCK_STREAM, 0, fds);
	return (struct ends){ fds[0], fds[1] };
}

/* Unlike one of a pair, this sender waits for room in its receiver's queue. */
static struct ends unix_datagram(void)
{
	struct ends ends = { socket(AF_UNIX, SOCK_DGRAM, 0), socket(AF_UNIX, SOCK_DGRAM, 0) };
	struct sockaddr address = { AF_UNIX, "receiver" };

	if (bind(ends.far, &address, sizeof(address)) ||
	    connect(ends.near, &address, sizeof(address)))
		ends.near = -1;
	unlink(address.sa_data);
	return ends;
}

static struct ends pipe_in(void)
{
	int fds[2];

	return pipe(fds) ? (struct ends){ -1, -1 } : (struct ends){ fds[0], fds[1] };
}

static struct ends pipe_out(void)
{
	struct ends ends = pipe_in();

	return (struct ends){ ends.far, ends.near };
}

static struct ends fifo(void)
{
	struct ends ends;

	mkfifo("fifo", 0600);
	ends = (struct ends){ open("fifo", O_RDWR), open("fifo", O_RDWR) };
	unlink("fifo");
	return ends;
}

static struct ends terminal(void)
{
	struct ends ends = { -1, -1 };

	openpty(&ends.far, &ends.near, NULL, NULL, NULL);
	return ends;
}

static const struct wait waits[] = {
	{ "read of TCP", tcp, CALL_READ, KGMP_WAIT_READ },
	{ "readv of unix", unix_stream, CALL_READV, KGMP_WAIT_READ },
	{ "recvfrom of UDP", udp, CALL_RECVFROM, KGMP_WAIT_READ },
	{ "recvmmsg of unix, for the host", unix_stream, CALL_RECVMMSG, KGMP_WAIT_READ },
	{ "read of a pipe", pipe_in, CALL_READ, KGMP_WAIT_READ },
	{ "read of a FIFO", fifo, CALL_READ, KGMP_WAIT_READ },
	{ "read of a terminal", terminal, CALL_READ, KGMP_WAIT_HOST },
	{ "write to TCP", tcp, CALL_WRITE, KGMP_WAIT_WRITE },
	{ "send to unix", unix_datagram, CALL_SEND, KGMP_WAIT_WRITE },
	{ "sendmmsg to unix", unix_stream, CALL_SENDMMSG, KGMP_WAIT_WRITE },
	{ "writev to a pipe", pipe_out, CALL_WRITEV, KGMP_WAIT_WRITE },
	{ "write to a FIFO", fifo, CALL_WRITE, KGMP_WAIT_WRITE },
	{ "sendfile to unix", unix_stream, CALL_SENDFILE, KGMP_WAIT_WRITE },
	{ "accept", listener, CALL_ACCEPT, KGMP_WAIT_ACCEPT },
	{ "poll of TCP", tcp, CALL_POLL, KGMP_WAIT_POLL },
	{ "poll of a terminal", terminal, CALL_POLL, KGMP_WAIT_POLL },
	{ "select of a pipe", pipe_in, CALL_SELECT, KGMP_WAIT_POLL },
};

static char block[1 << 16];

/* TCP finds a little more room for a while, so go on until it has been full for some time. */
static void fill(int fd, bool is_tcp)
{
	int size = 4096;

	if (is_tcp)
		setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &size, sizeof(size));
	fcntl(fd, F_SETFL, O_NONBLOCK);
	do {
		while (write(fd, block, 4096) > 0 || write(fd, block, 1) > 0)
			;
	} while (is_tcp && !usleep(500000) && write(fd, block, 1) > 0);
	fcntl(fd, F_SETFL, 0);
}

static struct ends make_stuck(const struct wait *wait)
{
	struct ends ends = wait->make();

	if (wait->reason == KGMP_WAIT_WRITE)
		fill(ends.near, wait->make == tcp);
	return ends;
}

static bool make_ready(const struct wait *wait, struct ends ends)
{
	if (wait->call == CALL_ACCEPT)
		return !close(loopback_connect(ends.near));
	if (wait->reason != KGMP_WAIT_WRITE)
		return write(ends.far, "\n", 1) == 1;
	fcntl(ends.far, F_SETFL, O_NONBLOCK);
	while (read(ends.far, block, sizeof(block)) > 0)
		;
	return true;
}

static long park(struct kgmp *rt, const struct wait *wait, int fd)
{
	long task = start(rt, "wait_in", wait->call, fd);

	await_waiters(rt, wait->reason, 1);
	return task;
}

static void interrupt_then_wake(struct __test_metadata *_metadata, struct kgmp *rt,
				const struct wait *wait)
{
	struct ends ends = make_stuck(wait);
	int fd = kgmp_dup_in(rt, ends.near);

	EXPECT_EQ(0, kgmp_host_cancel(rt, park(rt, wait, fd)));
	EXPECT_EQ(-ECANCELED, collect(rt).value);
	EXPECT_EQ(-ETIMEDOUT, run(rt, "wait_in", wait->call, fd, 20 * KGMP_MILLISECOND));
	park(rt, wait, fd);
	EXPECT_TRUE(make_ready(wait, ends));
	EXPECT_EQ(1, collect_value(rt));
}

/* The number goes at once to a file that is always ready, which the waiter must not touch. */
static void close_under(struct __test_metadata *_metadata, struct kgmp *rt, const struct wait *wait)
{
	struct ends ends = make_stuck(wait);
	int fd = hand_over(rt, ends.near);
	char byte;

	park(rt, wait, fd);
	start(rt, "close_and_reuse", fd, *(int *)kgmp_global(rt, "source"));
	EXPECT_EQ(-EBADF, collect_value(rt));
	EXPECT_EQ(-EBADF, collect_value(rt));
	if (wait->make == tcp && wait->reason != KGMP_WAIT_WRITE)
		EXPECT_EQ(0, read(ends.far, &byte, 1));
}

TEST(each_wait_ends_in_each_way)
{
	struct kgmp *rt = load("waits");

	enter_scratch();
	write_file("source", "text");
	*(int *)kgmp_global(rt, "source") = hand_over(rt, open("source", O_RDWR));
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		interrupt_then_wake(_metadata, rt, &waits[i]);
		/* The host's read, like any thread's, outlasts a close. */
		if (waits[i].reason != KGMP_WAIT_HOST)
			close_under(_metadata, rt, &waits[i]);
		ASSERT_EQ(KSFT_PASS, _metadata->exit_code)
		TH_LOG("in the %s", waits[i].name);
	}
	start(rt, "interrupted_calls", 0);
	EXPECT_EQ(-ECANCELED, collect(rt).status);
}

/* One event wakes one waiter, which must wake the next. */
TEST(no_wake_up_is_lost)
{
	struct kgmp *rt = load("waits");
	atomic_long *finished = kgmp_global(rt, "finished");
	struct ends ends[] = { pipe_in(), tcp(), listener() };

	enter_scratch();
	for (int i = 0; i < 2; i++) {
		run(rt, "start_crowd", CALL_READ, hand_over(rt, ends[i].near), CROWD);
		await_waiters(rt, KGMP_WAIT_READ, CROWD);
		ASSERT_EQ(CROWD, write(ends[i].far, block, CROWD));
		EXPECT_TRUE(eventually(*finished == CROWD));
		*finished = 0;
	}

	run(rt, "start_crowd", CALL_ACCEPT, kgmp_dup_in(rt, ends[2].near), CROWD / 4);
	await_waiters(rt, KGMP_WAIT_ACCEPT, CROWD / 4);
	for (int i = 0; i < CROWD / 4; i++)
		close(loopback_connect(ends[2].near));
	EXPECT_TRUE(eventually(*finished == CROWD / 4));

	/* Each failed send wakes the socket's queue, and still they all come to rest. */
	ends[0] = unix_datagram();
	fill(ends[0].near, false);
	*finished = 0;
	run(rt, "start_crowd", CALL_SEND, hand_over(rt, ends[0].near), CROWD);
	await_waiters(rt, KGMP_WAIT_WRITE, CROWD);
	while (*finished < CROWD)
		recv(ends[0].far, block, 1, MSG_DONTWAIT);
}

TEST_HARNESS_MAIN
