// SPDX-License-Identifier: GPL-2.0-only
/* Calls that sleep when nobody expected it: reads of a pipe whose lock another process keeps. */
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "harness.h"
#include "lib/work.h"

/* The stalled calls at which a runtime's tasks are held back. */
#define MAX_STALLS 64
#define CROWD (2 * MAX_STALLS)

FIXTURE(stall)
{
	struct kgmp *rt;
	pid_t lock_holder;
	int reader, writer;
};

static bool sleeps_in(pid_t process, long call)
{
	char path[64];
	long found = -1;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/syscall", process);
	file = fopen(path, "r");
	if (!file)
		abort();
	if (fscanf(file, "%ld", &found) != 1)
		found = -1;
	fclose(file);
	return found == call;
}

/* A splice holds its pipe's lock while it waits for a socket. */
FIXTURE_SETUP(stall)
{
	int ends[2], silent[2];

	ASSERT_EQ(0, pipe(ends) ?: socketpair(AF_UNIX, SOCK_STREAM, 0, silent));
	self->lock_holder = fork();
	if (!self->lock_holder) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(!splice(silent[0], NULL, ends[1], NULL, 1, 0));
	}
	ASSERT_TRUE(eventually(sleeps_in(self->lock_holder, SYS_splice)));
	self->rt = load_on(1, "work", (struct kgmp_options){});
	self->reader = kgmp_dup_in(self->rt, ends[0]);
	self->writer = ends[1];
}

FIXTURE_TEARDOWN(stall)
{
	kill(self->lock_holder, SIGKILL);
	kgmp_unload(self->rt);
	reset_parameters();
}

static void feed_readers(struct __test_metadata *_metadata, FIXTURE_DATA(stall) * self, int count)
{
	static const char bytes[CROWD];

	kill(self->lock_holder, SIGKILL);
	ASSERT_EQ(count, write(self->writer, bytes, count));
	while (count--)
		ASSERT_EQ(1, collect_value(self->rt));
}

TEST_F(stall, one_leaves_its_own_runtime_running)
{
	start(self->rt, "read_byte", self->reader);
	ASSERT_TRUE(eventually(counter(self->rt, "calls_begun")));
	take_naps(self->rt, 10);
	feed_readers(_metadata, self, 1);
}

TEST_F(stall, many_hold_back_their_runtime_and_no_other)
{
	struct kgmp *neighbour = load_neighbour();

	use_procs(1);
	/* Without stalls, this would allow only a few Ms. */
	use_turns(1);
	for (int i = 0; i < CROWD; i++)
		start(self->rt, "read_byte", self->reader);
	ASSERT_TRUE(eventually((take_naps(neighbour, 1),
				counter(self->rt, "calls_begun") >= MAX_STALLS)));
	take_naps(neighbour, 100);
	/* A few may have been preempted on their way to the call. */
	EXPECT_GT(MAX_STALLS + 16, counter(self->rt, "calls_begun"));
	feed_readers(_metadata, self, CROWD);
	kgmp_unload(neighbour);
}

TEST_F(stall, a_runtime_that_is_held_back_can_end)
{
	struct kgmp_stats stats;

	for (int i = 0; i < CROWD; i++)
		start(self->rt, "read_byte", self->reader);
	ASSERT_TRUE(eventually(counter(self->rt, "calls_begun") >= MAX_STALLS));
	if (!fork()) {
		/* The tasks that were held back end first, and the stalled ones only after this. */
		struct pollfd results = { .fd = kgmp_fd(self->rt), .events = POLLIN };

		poll(&results, 1, PATIENCE / KGMP_MILLISECOND);
		_exit(kill(self->lock_holder, SIGKILL));
	}
	EXPECT_EQ(0, kgmp_shutdown(self->rt));
	kgmp_stats(self->rt, &stats, sizeof(stats));
	EXPECT_EQ(stats.spawned, stats.exited);
}

TEST_HARNESS_MAIN
