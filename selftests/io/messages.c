// SPDX-License-Identifier: GPL-2.0-only
// test: cpus=2
/* Control messages: which need the host, and that passed descriptors leak nothing. */
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "fixture.h"
#include "harness.h"
#include "lib/rights.h"

#define MAX_FDS 8

/* The kernel collects sockets that are only in flight when another unix socket is closed. */
static bool has_ended(int pipe)
{
	char byte;

	close(socket(AF_UNIX, SOCK_STREAM, 0));
	return !read(pipe, &byte, 1);
}

TEST(messages)
{
	struct kgmp *rt = load_with("messages", (struct kgmp_options){ .flags = KGMP_NO_STDIO,
								       .max_fds = MAX_FDS });
	int sockets[2], ends[2], poller = epoll_create1(0), fds, fd, nine[9];

	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) ?: pipe2(ends, O_NONBLOCK));
	fds = count_entries("/proc/self/fd");
	EXPECT_LT(0, run(rt, "garbled_control_messages", 1, is_kernel("debug") ? 100 : 400));
	run(rt, "packet_info_needs_no_host", AF_INET);
	run(rt, "packet_info_needs_no_host", AF_INET6);
	run(rt, "an_error_within_a_batch", 0);
	run(rt, "a_long_message", AF_UNIX);
	run(rt, "a_long_message", AF_INET);
	run(rt, "make_a_cycle", kgmp_dup_in(rt, ends[1]));

	/* A file that a runtime cannot hold ends the list, as does the limit on descriptors. */
	fd = kgmp_dup_in(rt, sockets[1]);
	send_descriptors(sockets[0], (int[]){ ends[1], ends[1] }, 2);
	EXPECT_EQ(2, run(rt, "receive_descriptors", fd));
	send_descriptors(sockets[0], (int[]){ ends[1], kgmp_fd(rt), ends[1] }, 3);
	EXPECT_EQ(-1 - 1, run(rt, "receive_descriptors", fd));
	send_descriptors(sockets[0], (int[]){ poller, ends[1] }, 2);
	EXPECT_EQ(-1 - 0, run(rt, "receive_descriptors", fd));
	for (int i = 0; i < 9; i++)
		nine[i] = ends[1];
	send_descriptors(sockets[0], nine, 9);
	EXPECT_EQ(-1 - (MAX_FDS - 1 - fd), run(rt, "receive_descriptors", fd));
	/* A private scheduler opens its cgroup's files now and then. */
	EXPECT_TRUE(eventually(count_entries("/proc/self/fd") <= fds));

	/* The runtime's own file is left in flight, on a socket that only the runtime holds. */
	send_descriptors(sockets[0], (int[]){ kgmp_fd(rt), ends[1] }, 2);
	ASSERT_EQ(0, close(sockets[0]) ?: close(sockets[1]) ?: close(ends[1]));
	kgmp_unload(rt);
	EXPECT_TRUE(eventually(has_ended(ends[0])));
}

TEST_HARNESS_MAIN
