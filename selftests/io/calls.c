// SPDX-License-Identifier: GPL-2.0-only
// test: cpus=2 quick=stock,latest
/* Each call on each kind of descriptor. The assertions are mostly in tasks/. */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "fixture.h"
#include "harness.h"
#include "lib/rights.h"

#define MAX_FDS 40

TEST(sockets_and_pipes)
{
	struct kgmp *rt = load("streams");

	enter_scratch();
	run(rt, "stream_sockets", AF_INET);
	run(rt, "stream_sockets", AF_INET6);
	run(rt, "stream_sockets", AF_UNIX);
	run(rt, "pipes", 0);
	run(rt, "receive_options", 0);
	run(rt, "accepting", AF_INET);
	run(rt, "accepting", AF_INET6);
	run(rt, "accepting_after_shutdown", share(rt, "127.0.0.1:0"));
	run(rt, "accepting_after_shutdown", share(rt, "unix:listener"));
	run(rt, "datagrams", AF_INET);
	run(rt, "datagrams", AF_INET6);
	run(rt, "datagrams_by_path", 0);
	run(rt, "netlink", 0);
	run(rt, "polling", 0);
	run(rt, "selecting", 0);
}

TEST(files_and_descriptors)
{
	struct kgmp *rt = load_with("files", (struct kgmp_options){ .max_fds = MAX_FDS });
	char foreign = 0;

	enter_scratch();
	run(rt, "numbers", MAX_FDS);
	run(rt, "accept_at_the_limit", 0);
	run(rt, "positions", 0);
	run(rt, "big_reads", 0);
	run(rt, "sending_files", 0);
	run(rt, "remote_files", 0);
	run(rt, "bad_descriptors", 0);
	run(rt, "bad_buffers", (long)&foreign);

	ASSERT_EQ(0, chdir("/sys/fs/cgroup") ?: mkdir("io", 0700) ?: chdir("io"));
	run(rt, "join_cgroup", 0);
	write_file("../cgroup.procs", "0");
	EXPECT_EQ(0, rmdir("../io"));
}

TEST(descriptors_from_the_host)
{
	struct kgmp *rt = load("files");
	struct io_uring_params params = {};
	int sockets[2], passed[2], fd;
	struct rlimit limit = { 1000, 1000 };
	char byte;

	EXPECT_EQ(-EBADF, kgmp_dup_in(rt, 999));
	EXPECT_EQ(-EPERM, kgmp_dup_in(rt, kgmp_fd(rt)));
	EXPECT_EQ(-EPERM, kgmp_dup_in(rt, epoll_create1(0)));
	EXPECT_EQ(-EPERM, kgmp_dup_in(rt, syscall(SYS_io_uring_setup, 1, &params)));

	fd = eventfd(0, 0);
	start(rt, "read_byte", kgmp_dup_in(rt, fd));
	await_waiters(rt, KGMP_WAIT_POLL, 1);
	eventfd_write(fd, 5);
	EXPECT_EQ(5, collect_value(rt));

	/* A read drops a passed descriptor: if some table kept it, the pipe would never end. */
	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) ?: pipe2(passed, O_NONBLOCK));
	send_descriptors(sockets[0], &passed[1], 1);
	close(passed[1]);
	EXPECT_EQ('x', run(rt, "read_byte", kgmp_dup_in(rt, sockets[1])));
	EXPECT_TRUE(eventually(read(passed[0], &byte, 1) == 0));
	EXPECT_EQ(0, fcntl(sockets[1], F_GETFL) & O_NONBLOCK);

	enter_scratch();
	ASSERT_EQ(0, setrlimit(RLIMIT_FSIZE, &limit));
	fd = kgmp_dup_in(rt, creat("limited", 0600));
	EXPECT_EQ(1000, run(rt, "write_pattern", fd, 4096));
	EXPECT_EQ(-EFBIG, run(rt, "write_pattern", fd, 1));

	kgmp_shutdown(rt);
	EXPECT_EQ(-ESHUTDOWN, kgmp_dup_in(rt, 0));
}

TEST_HARNESS_MAIN
