// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest schedulers=shared,private
/* Each host call does what its POSIX namesake does. The tasks make the checks, and panic. */
#include <fcntl.h>
#include <kgmp/hostcall.h>
#include <sched.h>
#include <sys/stat.h>

#include "harness.h"
#include "fixture.h"

#define FILES 700

TEST(files)
{
	const char *home = enter_scratch();
	struct kgmp *rt = load_with("files", (struct kgmp_options){ .flags = KGMP_NO_STDIO });
	int fds = count_entries("/proc/self/fd");
	char name[32];

	ASSERT_EQ(0, mkdir("many", 0700));
	for (int i = 0; i < FILES; i++) {
		snprintf(name, sizeof(name), "many/%d", i);
		ASSERT_EQ(0, mknod(name, S_IFREG | 0600, 0));
	}
	run(rt, "open_and_stat", 0);
	run(rt, "names", share(rt, home));
	run(rt, "directories", FILES);
	run(rt, "descriptors", 0);
	run(rt, "files_for_the_host", getpid());
	run(rt, "process", getpid(), getuid(), getgid());
	EXPECT_EQ(fds, count_entries("/proc/self/fd"));
	kgmp_unload(rt);
}

TEST(at_the_limit_on_descriptors)
{
	struct kgmp *rt = load_with("files", (struct kgmp_options){ .max_fds = 4 });
	int fds = count_entries("/proc/self/fd");

	run(rt, "too_many_descriptors", 0);
	EXPECT_EQ(fds, count_entries("/proc/self/fd"));
	kgmp_unload(rt);
}

/* A network of the test's own, in which loopback has the further addresses of "many.test". */
static int make_network(void)
{
	FILE *names = fopen("/etc/names", "w"), *commands;

	if (!names || unshare(CLONE_NEWNET))
		return -1;
	commands = popen("ip -batch -", "w"); /* NOLINT(cert-env33-c) */
	fputs("link set lo up\naddress add fe80::1/64 dev lo nodad\n", commands);
	fputs("::1 both.test\n127.0.0.1 both.test many.test\n", names);
	for (int i = 1; i <= 20; i++) {
		fprintf(commands, "address add fd00::%d/128 dev lo nodad\n", i);
		fprintf(names, "fd00::%d many.test\n", i);
	}
	return fclose(names) ?: pclose(commands);
}

TEST(sockets)
{
	struct kgmp *rt;
	int fds;

	enter_scratch();
	use_hosts_file("/etc/names");
	ASSERT_EQ(0, make_network());
	rt = load_with("sockets", (struct kgmp_options){ .flags = KGMP_NO_STDIO });
	fds = count_entries("/proc/self/fd");
	run(rt, "by_hand", 0);
	run(rt, "by_name", 0);
	run(rt, "racing", 0);
	run(rt, "bad_addresses", 0);
	run(rt, "lookups", 0);
	run(rt, "odd_networks", 0);
	write_file("/proc/sys/net/ipv4/ip_local_port_range", "40000 40000");
	run(rt, "one_port_left", 0);
	EXPECT_EQ(fds, count_entries("/proc/self/fd"));
	kgmp_unload(rt);
}

TEST(bad_requests)
{
	const size_t size = 1 << 20;
	struct kgmp *rt = load_with("waits", (struct kgmp_options){ .max_memory = size });
	long inside = share(rt, "."), end = (inside & ~0xffffffffL) + KGMP_ARENA_GUARD + size;
	int hosts_own = open("/dev/zero", O_RDONLY);
	char outside[64] = ".";

	EXPECT_EQ(-ENOSYS, run(rt, "raw_call", 0));
	EXPECT_EQ(-ENOSYS, run(rt, "raw_call", KGMP_HOST_OPENAT - 1));
	EXPECT_EQ(-ENOSYS, run(rt, "raw_call", UINT32_MAX));
	EXPECT_EQ(-EBADF, run(rt, "raw_call", KGMP_HOST_READ, hosts_own, inside, 1));
	EXPECT_EQ(-EBADF, run(rt, "raw_call", KGMP_HOST_FSYNC, -1));

	EXPECT_EQ(-EFAULT, run(rt, "raw_call", KGMP_HOST_GETRANDOM, (long)outside, 8));
	EXPECT_STREQ(".", outside);
	EXPECT_EQ(-EFAULT, run(rt, "raw_call", KGMP_HOST_GETRANDOM, inside, -1));
	EXPECT_EQ(-EFAULT, run(rt, "raw_call", KGMP_HOST_GETRANDOM, end - 7, 8));
	EXPECT_EQ(8, run(rt, "raw_call", KGMP_HOST_GETRANDOM, end - 8, 8));
	EXPECT_EQ(-EFAULT, run(rt, "raw_call", KGMP_HOST_PIPE2, end - 4));
	EXPECT_EQ(-EFAULT, run(rt, "raw_call", KGMP_HOST_RESOLVE, end - 64, (long)outside, 1));
	EXPECT_EQ(-EFAULT, run(rt, "raw_call", KGMP_HOST_DIAL, (long)outside, 16));
	EXPECT_EQ(-EINVAL, run(rt, "raw_call", KGMP_HOST_DIAL, (long)outside, 0));
	EXPECT_EQ(-EINVAL, run(rt, "raw_call", KGMP_HOST_DIAL, inside, 200));
	EXPECT_EQ(-EAFNOSUPPORT, run(rt, "raw_call", KGMP_HOST_DIAL, inside, 16));
	EXPECT_EQ(-EFAULT, run(rt, "raw_call", KGMP_HOST_NAME_ADDRESS, inside, 1, end - 8));
	EXPECT_EQ(-EFAULT, run(rt, "raw_call", KGMP_HOST_READV, STDIN_FILENO, end - 8, 1));
	EXPECT_EQ(-EFAULT, run(rt, "raw_call", KGMP_HOST_SENDMSG, STDIN_FILENO, end - 56));
	EXPECT_EQ(-EFAULT, run(rt, "open_file", (long)outside));
	EXPECT_EQ(-EFAULT, run(rt, "open_file", 0));
	/* A path that is not terminated inside the arena. */
	memset((char *)end - 8, 'x', 8);
	EXPECT_EQ(-EFAULT, run(rt, "open_file", end - 8));
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
