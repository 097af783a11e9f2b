// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest schedulers=shared,private
/* Each host call does what its POSIX namesake does. The tasks make the checks, and panic. */
#include <fcntl.h>
#include <kgmp/hostcall.h>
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

TEST(sockets)
{
	struct kgmp *rt;
	int fds;

	enter_scratch();
	use_hosts_file("/etc/names");
	write_file("/etc/names", "::1 both.test\n127.0.0.1 both.test\n");
	rt = load_with("sockets", (struct kgmp_options){ .flags = KGMP_NO_STDIO });
	fds = count_entries("/proc/self/fd");
	run(rt, "by_hand", 0);
	run(rt, "by_name", 0);
	run(rt, "racing", 0);
	run(rt, "bad_addresses", 0);
	run(rt, "lookups", 0);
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
	EXPECT_EQ(-EFAULT, run(rt, "open_file", (long)outside));
	EXPECT_EQ(-EFAULT, run(rt, "open_file", 0));
	/* A path that is not terminated inside the arena. */
	memset((char *)end - 8, 'x', 8);
	EXPECT_EQ(-EFAULT, run(rt, "open_file", end - 8));
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
