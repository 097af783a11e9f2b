// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest schedulers=shared,private
/* Tasks open files and sockets as their owner would: its user, directory, root and network. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>

#include "harness.h"
#include "fixture.h"

#define NOBODY 65534

static long try_open(struct kgmp *rt, const char *path, int flags)
{
	return run(rt, "open_file", share(rt, path), 0, flags);
}

TEST(user)
{
	struct kgmp *rt = load("waits");
	struct stat st;

	enter_scratch();
	write_file("private", "");
	ASSERT_EQ(0, chmod("private", 0600) ?: mkdir("public", 0) ?: chmod("public", 0777));
	EXPECT_LE(0, try_open(rt, "private", O_RDONLY));

	ASSERT_EQ(0, setgid(NOBODY) ?: setuid(NOBODY));
	EXPECT_EQ(-EACCES, try_open(rt, "private", O_RDONLY));
	EXPECT_EQ(-EACCES, run(rt, "listen_at", share(rt, "127.0.0.1:80")));
	EXPECT_LE(0, try_open(rt, "public/new", O_WRONLY | O_CREAT));
	ASSERT_EQ(0, stat("public/new", &st));
	EXPECT_EQ(NOBODY, st.st_uid);
	kgmp_unload(rt);
}

TEST(directory_and_root)
{
	struct kgmp *rt = load("waits");
	char outside[64];

	snprintf(outside, sizeof(outside), "%s/outside", enter_scratch());
	ASSERT_EQ(0, mkdir("jail", 0700));
	write_file("outside", "");
	write_file("jail/inside", "");
	EXPECT_LE(0, try_open(rt, "outside", O_RDONLY));

	ASSERT_EQ(0, chdir("jail"));
	EXPECT_EQ(-ENOENT, try_open(rt, "outside", O_RDONLY));
	EXPECT_LE(0, try_open(rt, "../outside", O_RDONLY));

	ASSERT_EQ(0, chroot("."));
	EXPECT_EQ(-ENOENT, try_open(rt, "../outside", O_RDONLY));
	EXPECT_EQ(-ENOENT, try_open(rt, outside, O_RDONLY));
	EXPECT_LE(0, try_open(rt, "/inside", O_RDONLY));
	kgmp_unload(rt);
}

TEST(network_namespace)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, {} };
	int server = socket(AF_INET, SOCK_STREAM, 0);
	struct kgmp *outer = load("waits"), *inner;
	socklen_t size = sizeof(address);
	char name[32];

	ASSERT_EQ(0, listen(server, 8) ?: getsockname(server, (struct sockaddr *)&address, &size));
	snprintf(name, sizeof(name), "127.0.0.1:%d", ntohs(address.sin_port));
	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	inner = load("waits");
	EXPECT_EQ(-ENETUNREACH, run(inner, "dial", share(inner, name)));
	EXPECT_LE(0, run(outer, "dial", share(outer, name)));
	kgmp_unload(inner);
	kgmp_unload(outer);
}

TEST_HARNESS_MAIN
