// SPDX-License-Identifier: GPL-2.0-only
/* Slow host calls of one kind hold up no other kind, and a close ends those on its descriptor. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "fixture.h"
#include "harness.h"
#include "lib/gate.h"

/* More than the pool has threads. */
#define CROWD 520

/* Two tasks open the ends of a FIFO: a call that holds a thread until the other has one too. */
static bool calls_go_on(struct kgmp *rt)
{
	long fifo = share(rt, "fifo");

	mkfifo("fifo", 0600);
	start(rt, "open_file", fifo, O_RDONLY);
	start(rt, "open_file", fifo, O_WRONLY);
	return collect_value(rt) + collect_value(rt) == 0 && !run(rt, "stat_file", fifo);
}

static void start_crowd(struct kgmp *rt, const char *job, const char *name)
{
	long argument = share(rt, name);

	for (int i = 0; i < CROWD; i++)
		start(rt, job, argument);
	await_waiters(rt, KGMP_WAIT_HOST, CROWD);
}

TEST(lookups_that_hang_leave_file_calls_going)
{
	struct kgmp *rt;

	enter_scratch();
	use_hosts_file("/etc/fifo");
	ASSERT_EQ(0, mkfifo("/etc/fifo", 0600));
	rt = load("slow_calls");
	start_crowd(rt, "look_up", "stalled.test");
	EXPECT_TRUE(calls_go_on(rt));
	EXPECT_EQ(0, run(rt, "look_up", share(rt, "127.0.0.1")));
	kgmp_unload(rt);
}

TEST(a_stalled_file_system_leaves_others_going)
{
	struct kgmp *rt;

	enter_scratch();
	gate_mount();
	rt = load("slow_calls");
	gate_shut();
	start_crowd(rt, "stat_file", "gate/7");
	EXPECT_TRUE(calls_go_on(rt));

	gate_open();
	for (int i = 0; i < CROWD; i++)
		ASSERT_EQ(0, collect_value(rt));
	kgmp_unload(rt);
}

/* The second call shows that the close ends only those on its own descriptor. */
static bool a_close_ends(struct kgmp *rt, const char *job, int fd)
{
	int closed = kgmp_dup_in(rt, fd);
	long other = start(rt, job, kgmp_dup_in(rt, fd));

	start(rt, job, closed);
	await_waiters(rt, KGMP_WAIT_HOST, 2);
	start(rt, "close_descriptor", closed);
	if (collect_value(rt) + collect_value(rt) != -EBADF)
		return false;
	await_waiters(rt, KGMP_WAIT_HOST, 1);
	kgmp_host_cancel(rt, other);
	return collect(rt).value == -ECANCELED;
}

TEST(a_close_ends_a_host_call_that_waits)
{
	struct kgmp *rt = load("slow_calls");
	int terminal = posix_openpt(O_RDWR | O_NOCTTY);

	enter_scratch();
	ASSERT_EQ(0, flock(creat("lock", 0600), LOCK_EX) ?: unlockpt(terminal));
	EXPECT_TRUE(a_close_ends(rt, "lock", open("lock", O_RDONLY)));
	EXPECT_TRUE(a_close_ends(rt, "read_byte", open(ptsname(terminal), O_RDONLY | O_NOCTTY)));
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
