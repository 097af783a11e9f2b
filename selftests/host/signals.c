// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest schedulers=shared,private
/* kgmp_notify() in a host program. */
#include <signal.h>

#include "harness.h"
#include "fixture.h"

static volatile sig_atomic_t host_heard;

static void hear(int signo)
{
	host_heard = signo;
}

static long next_value(struct kgmp *rt, kgmp_chan c)
{
	long value = 0;

	return kgmp_host_recv(rt, c, &value, PATIENCE) ?: value;
}

static kgmp_chan subscribe(struct kgmp *rt, int signo)
{
	kgmp_chan c = kgmp_host_chan_make(rt, 0);

	return run(rt, "notify", c, signo) ?: c;
}

TEST(every_arrival_reaches_every_channel)
{
	struct kgmp *first = load("waits"), *second = load("waits");
	kgmp_chan a = subscribe(first, SIGUSR1), b = subscribe(second, SIGUSR1);

	signal(SIGUSR2, hear);
	ASSERT_EQ(0, run(first, "notify", a, SIGUSR2));
	for (int i = 0; i < 3; i++)
		raise(SIGUSR1);
	for (int i = 0; i < 3; i++) {
		EXPECT_EQ(SIGUSR1, next_value(first, a));
		EXPECT_EQ(SIGUSR1, next_value(second, b));
	}
	raise(SIGUSR2);
	EXPECT_EQ(SIGUSR2, next_value(first, a));
	EXPECT_EQ(0, host_heard);

	/* The host gets back only the signal that no runtime claims any more. */
	kgmp_unload(first);
	raise(SIGUSR2);
	EXPECT_EQ(SIGUSR2, host_heard);
	raise(SIGUSR1);
	EXPECT_EQ(SIGUSR1, next_value(second, b));
	kgmp_unload(second);
	EXPECT_TRUE(signal(SIGUSR1, SIG_DFL) == SIG_DFL);
}

TEST(closing_the_channel_ends_the_claim)
{
	struct kgmp *rt = load("waits");

	signal(SIGUSR1, hear);
	ASSERT_EQ(0, kgmp_host_chan_close(rt, subscribe(rt, SIGUSR1)));
	raise(SIGUSR1);
	EXPECT_TRUE(eventually(host_heard == SIGUSR1));

	EXPECT_EQ(-EINVAL, subscribe(rt, 0));
	EXPECT_EQ(-EINVAL, subscribe(rt, SIGKILL));
	EXPECT_EQ(-EINVAL, subscribe(rt, SIGSEGV));
	EXPECT_EQ(-EINVAL, subscribe(rt, NSIG));
	EXPECT_EQ(-EBADF, run(rt, "notify", 0, SIGUSR1));
	kgmp_unload(rt);
}

/* As a host that uses signalfd or sigwait() needs, even if it blocks the signal after the load. */
TEST(the_library_takes_no_signal_of_the_host)
{
	struct kgmp *rt = load("waits");
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigprocmask(SIG_BLOCK, &set, NULL);
	kill(getpid(), SIGTERM);
	EXPECT_LE(0, run(rt, "open_file", share(rt, "/")));
	EXPECT_EQ(SIGTERM, sigwaitinfo(&set, NULL));
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
