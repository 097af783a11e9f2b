// SPDX-License-Identifier: GPL-2.0-only
/* An owner at its cgroup's memory limits harms neither other runtimes nor other processes. */
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "harness.h"
#include "lib/work.h"

#define CGROUP "/sys/fs/cgroup/offender"
#define MIB (1L << 20)
#define PIPES 32

FIXTURE(memory)
{
	struct kgmp *neighbour;
};

FIXTURE_SETUP(memory)
{
	write_file("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	ASSERT_EQ(0, mkdir(CGROUP, 0755) ?: chdir(CGROUP));
}

FIXTURE_TEARDOWN(memory)
{
	write_file("memory.high", "max");
	write_file("cgroup.kill", "1");
	EXPECT_TRUE(eventually(!rmdir(CGROUP)));
	kgmp_unload(self->neighbour);
	reset_parameters();
}

static long read_bytes(const char *name)
{
	FILE *file = fopen(name, "r");
	long bytes;

	if (!file)
		abort();
	if (fscanf(file, "%ld", &bytes) != 1)
		bytes = LONG_MAX;
	fclose(file);
	return bytes;
}

static void leave_room(const char *limit, long bytes)
{
	char text[32];

	snprintf(text, sizeof(text), "%ld", read_bytes("memory.current") + bytes);
	write_file(limit, text);
}

static pid_t fork_into_cgroup(void)
{
	pid_t child = fork();

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		write_file("cgroup.procs", "0");
	}
	return child;
}

/* If the offender kept the one P while it slept, it would get memory between any two naps. */
static bool naps_while_offender_is_throttled(struct kgmp *neighbour)
{
	long before = read_bytes("memory.current");

	if (before <= read_bytes("memory.high"))
		return false;
	take_naps(neighbour, 10);
	return read_bytes("memory.current") == before;
}

TEST_F(memory, a_neighbour_runs_while_an_owner_is_past_memory_high)
{
	if (!fork_into_cgroup()) {
		struct kgmp *rt = load_on(1, "work", (struct kgmp_options){});

		leave_room("memory.high", MIB);
		_exit(!run(rt, "hoard_channels", 0));
	}
	use_procs(1);
	self->neighbour = load_neighbour();
	EXPECT_TRUE(eventually(naps_while_offender_is_throttled(self->neighbour)));
}

static long fill_a_file(struct kgmp *rt)
{
	int fd = kgmp_dup_in(rt, memfd_create("big", 0));

	leave_room("memory.max", 8 * MIB);
	return run(rt, "fill", fd, 1, PIPES * MIB);
}

static long fill_pipes(struct kgmp *rt)
{
	int ends[2], last = 0;

	for (int i = 0; i < PIPES; i++) {
		if (pipe(ends) || fcntl(ends[1], F_SETPIPE_SZ, MIB) < 0)
			abort();
		last = kgmp_dup_in(rt, ends[1]);
	}
	leave_room("memory.max", 8 * MIB);
	return run(rt, "fill", last + 1 - PIPES, PIPES, MIB);
}

/* The owner may be killed, or its write may fail. */
static void overfill(struct __test_metadata *_metadata, long (*fill)(struct kgmp *rt))
{
	pid_t bystander, owner;
	int status, arrived[2];

	ASSERT_EQ(0, pipe(arrived));
	bystander = fork_into_cgroup();
	if (!bystander)
		_exit(close(arrived[1]) ?: pause());
	close(arrived[1]);
	ASSERT_EQ(0, read(arrived[0], &status, 1));

	owner = fork_into_cgroup();
	if (!owner) {
		write_file("/proc/self/oom_score_adj", "1000");
		_exit(fill(load("work")) != -ENOMEM);
	}
	ASSERT_EQ(owner, waitpid(owner, &status, 0));
	EXPECT_TRUE(!status || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));

	/* Had the kernel sent its SIGKILL, that would be the cause of death. */
	kill(bystander, SIGTERM);
	ASSERT_EQ(bystander, waitpid(bystander, &status, 0));
	EXPECT_EQ(SIGTERM, WTERMSIG(status));
}

TEST_F(memory, writes_to_tmpfs_at_memory_max_kill_no_other_process)
{
	overfill(_metadata, fill_a_file);
}

TEST_F(memory, writes_to_pipes_at_memory_max_kill_no_other_process)
{
	overfill(_metadata, fill_pipes);
}

TEST_HARNESS_MAIN
