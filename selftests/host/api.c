// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest quick=stock,latest schedulers=shared,private
/* The host API, apart from how jobs end. */
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/time.h>

#include "harness.h"
#include "fixture.h"

TEST(functions_and_globals)
{
	struct kgmp *rt = load("jobs");
	struct kgmp_job unknown = { .fn = kgmp_function(rt, "absent") };
	long *counter = kgmp_global(rt, "counter"), id;

	EXPECT_EQ(4321, run(rt, "weigh", 1, 2, 3, 4));
	id = start(rt, "own_id", 0);
	EXPECT_EQ(id, collect_value(rt));

	EXPECT_EQ(-ENOENT, unknown.fn);
	EXPECT_EQ(-EINVAL, kgmp_submit(rt, &unknown, 1));
	EXPECT_EQ(-ENOENT, kgmp_function(rt, "hidden"));
	EXPECT_EQ(NULL, kgmp_global(rt, "secret"));

	EXPECT_EQ(1, *(long *)kgmp_global(rt, "constructed"));
	EXPECT_EQ(counter, *(long **)kgmp_global(rt, "counter_address"));
	EXPECT_EQ(7, *counter);
	*counter = 41;
	EXPECT_EQ(42, run(rt, "bump", 0));
	EXPECT_EQ(42, *counter);
	kgmp_unload(rt);
}

TEST(waiting_and_polling)
{
	struct kgmp *rt = load("jobs");
	struct pollfd file = { .fd = kgmp_fd(rt), .events = POLLIN };
	struct kgmp_result result;

	EXPECT_EQ(0, kgmp_submit(rt, NULL, 0));
	EXPECT_EQ(-EINVAL, kgmp_submit(rt, NULL, -1));
	EXPECT_EQ(-EINVAL, kgmp_wait(rt, &result, 0, 0));
	EXPECT_EQ(0, kgmp_wait(rt, &result, 1, 0));
	EXPECT_EQ(0, kgmp_wait(rt, &result, 1, KGMP_MILLISECOND));
	EXPECT_EQ(0, poll(&file, 1, 0));

	start(rt, "doze", 10 * KGMP_MILLISECOND);
	EXPECT_EQ(1, poll(&file, 1, -1));
	EXPECT_EQ(POLLIN, file.revents & (POLLIN | POLLHUP));
	EXPECT_EQ(1, kgmp_wait(rt, &result, 1, KGMP_FOREVER - 1));
	EXPECT_EQ(0, poll(&file, 1, 0));

	EXPECT_EQ(0, kgmp_shutdown(rt));
	EXPECT_EQ(1, poll(&file, 1, 0));
	EXPECT_TRUE(file.revents & POLLHUP);
	kgmp_unload(rt);
}

/* In 8 MiB, these rounds fit only if each side really frees what the other allocated. */
TEST(either_side_frees)
{
	struct kgmp *rt = load_with("jobs", (struct kgmp_options){ .max_memory = 8 << 20 });
	const long size = 512 << 10;

	for (int round = 0; round < 24; round++) {
		char *hosts = kgmp_malloc(rt, size), *tasks = (char *)run(rt, "allocate", size);

		ASSERT_NE(NULL, hosts);
		ASSERT_NE(NULL, tasks);
		EXPECT_EQ('T', tasks[size - 1]);
		*(long *)(hosts + size - sizeof(long)) = round;
		EXPECT_EQ(round, run(rt, "peek", (long)(hosts + size - sizeof(long))));
		run(rt, "release", (long)hosts);
		kgmp_free(rt, tasks);
	}
	EXPECT_EQ(NULL, kgmp_malloc(rt, 9 << 20));
	EXPECT_EQ(ENOMEM, errno);
	EXPECT_EQ(NULL, kgmp_malloc(rt, SIZE_MAX));
	kgmp_free(rt, NULL);
	EXPECT_NE(NULL, kgmp_malloc(rt, size));
	kgmp_unload(rt);
}

TEST(channels)
{
	const long values[] = { 0, 1, -EPIPE, -ECANCELED, LONG_MIN, LONG_MAX };
	struct kgmp *rt = load("jobs");
	kgmp_chan in = kgmp_host_chan_make(rt, 0), out = kgmp_host_chan_make(rt, 1);
	long value = 0;

	EXPECT_EQ(-ETIMEDOUT, kgmp_host_send(rt, in, 1, 0));
	EXPECT_EQ(-ETIMEDOUT, kgmp_host_recv(rt, out, &value, KGMP_MILLISECOND));
	start(rt, "echo", in, out);
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		EXPECT_EQ(0, kgmp_host_send(rt, in, values[i], KGMP_FOREVER));
		EXPECT_EQ(0, kgmp_host_recv(rt, out, &value, PATIENCE));
		EXPECT_EQ(values[i], value);
	}
	EXPECT_EQ(0, kgmp_host_chan_close(rt, in));
	EXPECT_EQ(-EPIPE, kgmp_host_send(rt, in, 1, 0));
	EXPECT_EQ(-EPIPE, kgmp_host_recv(rt, out, NULL, PATIENCE));
	EXPECT_EQ(0, kgmp_host_chan_free(rt, in));
	EXPECT_EQ(-EBADF, kgmp_host_send(rt, in, 1, 0));
	EXPECT_EQ(-EBADF, kgmp_host_recv(rt, 0, NULL, 0));
	kgmp_unload(rt);
}

static void ignore(int signal)
{
	(void)signal;
}

TEST(a_signal_interrupts_a_wait)
{
	const struct itimerval often = { .it_value.tv_usec = 20000, .it_interval.tv_usec = 20000 };
	struct kgmp *rt = load("jobs");
	kgmp_chan c = kgmp_host_chan_make(rt, 0);
	struct kgmp_result result;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	EXPECT_EQ(-EINTR, kgmp_wait(rt, &result, 1, KGMP_FOREVER));
	EXPECT_EQ(-EINTR, kgmp_host_recv(rt, c, NULL, KGMP_FOREVER));
	EXPECT_NE(NULL, kgmp_malloc(rt, 16 << 20));
	kgmp_unload(rt);
}

TEST(descriptors)
{
	struct kgmp *rt = load("jobs");
	int ends[2], fd, epoll = epoll_create1(0);
	char text[8] = "";

	ASSERT_EQ(0, pipe(ends));
	fd = kgmp_dup_in(rt, ends[1]);
	EXPECT_EQ(3, fd);
	close(ends[1]);
	EXPECT_EQ(5, run(rt, "say", fd, share(rt, "hello")));
	EXPECT_EQ(0, run(rt, "shut", fd));
	EXPECT_EQ(5, read(ends[0], text, sizeof(text)));
	EXPECT_STREQ("hello", text);
	EXPECT_EQ(0, read(ends[0], text, sizeof(text)));

	EXPECT_EQ(-EBADF, kgmp_dup_in(rt, -1));
	EXPECT_GT(0, kgmp_dup_in(rt, kgmp_fd(rt)));
	EXPECT_GT(0, kgmp_dup_in(rt, epoll));
	kgmp_unload(rt);
}

TEST(stdio_can_be_withheld)
{
	struct kgmp *with, *without;
	char text[16] = "";
	int ends[2];

	ASSERT_EQ(0, pipe(ends));
	ASSERT_EQ(0, dup2(ends[1], STDIN_FILENO));
	with = load("jobs");
	without = load_with("jobs", (struct kgmp_options){ .flags = KGMP_NO_STDIO });
	EXPECT_EQ(4, run(without, "say", STDIN_FILENO, share(without, "lost")));
	EXPECT_EQ(5, run(with, "say", STDIN_FILENO, share(with, "heard")));
	EXPECT_EQ(5, read(ends[0], text, sizeof(text)));
	EXPECT_STREQ("heard", text);
	kgmp_unload(with);
	kgmp_unload(without);
}

TEST(counters)
{
	struct kgmp *rt = load("jobs");
	struct kgmp_stats before, after, one;
	uint64_t exited = 0;

	ASSERT_EQ(0, kgmp_stats(rt, &before, sizeof(before)));
	for (int i = 0; i < 10; i++)
		run(rt, "bump", 0);
	ASSERT_TRUE(eventually(!kgmp_stats(rt, &after, sizeof(after)) &&
			       after.exited == after.spawned));
	EXPECT_EQ(10, after.spawned - before.spawned);
	EXPECT_LE(after.stack_bytes, after.arena_bytes);
	for (unsigned int p = 0; p < after.nr_procs; p++) {
		ASSERT_EQ(0, kgmp_proc_stats(rt, p, &one, sizeof(one)));
		exited += one.exited;
	}
	EXPECT_EQ(after.exited, exited);
	EXPECT_EQ(-EINVAL, kgmp_proc_stats(rt, after.nr_procs, &one, sizeof(one)));

	/* A program built against an older, shorter struct. */
	one.exited = 12345;
	EXPECT_EQ(0, kgmp_stats(rt, &one, sizeof(one.spawned)));
	EXPECT_EQ(after.spawned, one.spawned);
	EXPECT_EQ(12345, one.exited);
	kgmp_unload(rt);
}

TEST(limits_reach_the_module)
{
	const struct kgmp_options limits = { .max_chans = 1, .max_chan_capacity = 4, .max_fds = 4 };
	struct kgmp *rt = load_with("jobs", limits);

	EXPECT_GT(0, kgmp_host_chan_make(rt, 5));
	EXPECT_LT(0, kgmp_host_chan_make(rt, 4));
	EXPECT_GT(0, kgmp_host_chan_make(rt, 4));
	EXPECT_EQ(3, kgmp_dup_in(rt, STDERR_FILENO));
	EXPECT_EQ(-EMFILE, kgmp_dup_in(rt, STDERR_FILENO));
	kgmp_unload(rt);
}

TEST(unload_leaves_nothing)
{
	int fds = count_entries("/proc/self/fd");
	struct kgmp *rt = load("jobs");
	void *arena = (void *)((uintptr_t)kgmp_global(rt, "counter") & -(uintptr_t)getpagesize());

	start(rt, "spin", (long)kgmp_global(rt, "counter"));
	kgmp_unload(rt);
	kgmp_unload(NULL);
	EXPECT_EQ(fds, count_entries("/proc/self/fd"));
	EXPECT_TRUE(eventually(count_entries("/proc/self/task") == 1));
	EXPECT_EQ(-1, msync(arena, 1, MS_ASYNC));
}

TEST_HARNESS_MAIN
