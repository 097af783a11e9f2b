// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=debug cpus=1 quick=no
/* Files on ext4, where a read can miss the page cache and a write can be past interrupting. */
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include "fixture.h"
#include "harness.h"
#include "lib/loopback.h"
#include "raw.h"
#include "scheduler.h"
#include "tasks/waits.h"

#define DISK "/dev/ram0"

FIXTURE(disk)
{
	int root;
};

FIXTURE_SETUP(disk)
{
	enter_scratch();
	ASSERT_EQ(0, system("/sbin/mkfs.ext4 -qF " DISK " && mkdir disk && mount " DISK " disk"));
	ASSERT_EQ(0, chdir("disk"));
	self->root = open(".", O_RDONLY | O_CLOEXEC);
}

FIXTURE_TEARDOWN(disk)
{
	ioctl(self->root, FITHAW);
	close(self->root);
	EXPECT_EQ(0, chdir("..") ?: system("umount --lazy disk"));
}

TEST_F(disk, calls_on_files)
{
	struct kgmp *rt = load("files");

	run(rt, "positions", 0);
	run(rt, "big_reads", 0);
	run(rt, "sending_files", 0);
	kgmp_unload(rt);
}

TEST_F(disk, a_read_that_is_cached_only_in_part_is_whole)
{
	struct kgmp *rt = load("files");
	int fd = open("half", O_RDWR | O_CREAT, 0600), inside = kgmp_dup_in(rt, fd);
	long size = 128 << 10, handoffs;

	ASSERT_EQ(size, run(rt, "write_pattern", inside, size));
	ASSERT_EQ(0, fsync(fd) ?: posix_fadvise(fd, size / 2, 0, POSIX_FADV_DONTNEED));
	run(rt, "read_pattern", inside, size);

	handoffs = scheduler_count("handoff");
	run(rt, "read_pattern", inside, size);
	EXPECT_EQ(handoffs, scheduler_count("handoff"));
	kgmp_unload(rt);
	close(fd);
}

TEST_F(disk, a_write_to_a_frozen_file_system_holds_the_module_but_not_the_owner)
{
	struct kgmp *rt = load("waits");
	int fd = hand_over(rt, creat("frozen", 0600));

	ASSERT_EQ(0, ioctl(self->root, FIFREEZE));
	start(rt, "wait_in", CALL_WRITE, fd);
	await_blocked(rt, 1);
	EXPECT_EQ(0, run(rt, "nap", 0));

	if (is_private()) {
		/* The M is a thread of this process, which the library waits for. */
		EXPECT_EQ(-ETIMEDOUT, raw_ioctl(kgmp_fd(rt), KGMP_IOC_SHUTDOWN, NULL));
	} else {
		EXPECT_EQ(-ETIMEDOUT, kgmp_shutdown(rt));
		kgmp_unload(rt);
		rt = NULL;
	}
	EXPECT_NE(0, system("grep -qx 0 /sys/module/kgmp/refcnt"));
	ASSERT_EQ(0, ioctl(self->root, FITHAW));
	kgmp_unload(rt);
	EXPECT_TRUE(eventually(!system("grep -qx 0 /sys/module/kgmp/refcnt")));
	EXPECT_EQ(scheduler_count("spawn"), scheduler_count("exit"));
}

TEST_HARNESS_MAIN
