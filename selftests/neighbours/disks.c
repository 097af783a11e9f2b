// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=debug quick=no
/* Writes to a frozen file system hold up no other runtime, and no other file system. */
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "harness.h"
#include "lib/work.h"

#define TURNS 4
#define WRITERS (4 * TURNS)

FIXTURE(frozen)
{
	struct kgmp *rt, *neighbour;
	int root;
};

FIXTURE_SETUP(frozen)
{
	enter_scratch();
	ASSERT_EQ(0, system("/sbin/mkfs.ext4 -qF /dev/ram0 && cp /dev/ram0 /dev/ram1"));
	ASSERT_EQ(0, mkdir("frozen", 0700) ?: mount("/dev/ram0", "frozen", "ext4", 0, NULL));
	ASSERT_EQ(0, mkdir("sound", 0700) ?: mount("/dev/ram1", "sound", "ext4", 0, NULL));
	self->root = open("frozen", O_RDONLY | O_CLOEXEC);
	use_turns(TURNS);
	self->rt = load_with("work", (struct kgmp_options){ .max_blocking = TURNS });
	self->neighbour = load_neighbour();
}

FIXTURE_TEARDOWN(frozen)
{
	ioctl(self->root, FITHAW);
	close(self->root);
	kgmp_unload(self->rt);
	kgmp_unload(self->neighbour);
	reset_parameters();
	EXPECT_EQ(0, umount("frozen") ?: umount("sound"));
}

static int create_in(struct kgmp *rt, const char *path, int flags)
{
	int fd = open(path, O_WRONLY | O_CREAT | flags, 0600), inside = kgmp_dup_in(rt, fd);

	close(fd);
	return inside;
}

/* Every other call must end while the frozen file system has all the turns, or many Ms. */
static void write_beside_frozen(struct __test_metadata *_metadata, FIXTURE_DATA(frozen) * self,
				int flags)
{
	int stuck = create_in(self->rt, "frozen/file", flags);
	int own = create_in(self->rt, "sound/own", O_DSYNC);
	int neighbours = create_in(self->neighbour, "sound/neighbours", O_DSYNC);
	long begun = counter(self->rt, "calls_begun");
	struct kgmp_result result;

	ASSERT_EQ(0, ioctl(self->root, FIFREEZE));
	for (int i = 0; i < WRITERS; i++)
		start(self->rt, "write_byte", stuck);
	ASSERT_TRUE(eventually(counter(self->rt, "calls_begun") == begun + WRITERS));
	if (flags & O_DSYNC)
		await_waiters(self->rt, KGMP_WAIT_THREAD, WRITERS - TURNS);

	take_naps(self->neighbour, 10);
	EXPECT_EQ(1, run(self->neighbour, "write_byte", neighbours));
	EXPECT_EQ(1, run(self->rt, "write_byte", own));
	EXPECT_EQ(0, kgmp_wait(self->rt, &result, 1, 0));

	ASSERT_EQ(0, ioctl(self->root, FITHAW));
	for (int i = 0; i < WRITERS; i++)
		ASSERT_EQ(1, collect_value(self->rt));
}

TEST_F(frozen, writes_hold_up_nothing_else)
{
	write_beside_frozen(_metadata, self, O_DSYNC);
	write_beside_frozen(_metadata, self, 0);
}

TEST_HARNESS_MAIN
