// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,debug,latest cpus=1,2,8 schedulers=shared,private
/* However its owner ends, a runtime's tasks, ports and locks are gone when waitpid() returns. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "harness.h"
#include "scheduler.h"

#define PORT 7301
#define SPINNERS 20

enum ending {
	BY_EXIT,
	BY_SIGKILL,
	BY_EXEC
};

FIXTURE(owner)
{
	int lifeline[2];
};

FIXTURE_VARIANT(owner)
{
	enum ending ending;
	bool has_heir;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(owner, exit) { BY_EXIT, false };
FIXTURE_VARIANT_ADD(owner, sigkill) { BY_SIGKILL, false };
FIXTURE_VARIANT_ADD(owner, exec) { BY_EXEC, false };
FIXTURE_VARIANT_ADD(owner, exit_with_heir) { BY_EXIT, true };
FIXTURE_VARIANT_ADD(owner, sigkill_with_heir) { BY_SIGKILL, true };
FIXTURE_VARIANT_ADD(owner, exec_with_heir) { BY_EXEC, true };
/* clang-format on */

FIXTURE_SETUP(owner)
{
	enter_scratch();
	write_file("lock", "");
	ASSERT_EQ(0, mkfifo("fifo", 0600) ?: pipe(self->lifeline));
}

FIXTURE_TEARDOWN(owner)
{
	close(self->lifeline[1]);
}

static bool port_is_free(void)
{
	struct sockaddr_in address = { AF_INET, htons(PORT), { htonl(INADDR_LOOPBACK) }, {} };
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	bool bound = !bind(fd, (struct sockaddr *)&address, sizeof(address));

	close(fd);
	return bound;
}

static bool lock_is_free(void)
{
	int fd = open("lock", O_RDONLY);
	bool locked = !flock(fd, LOCK_EX | LOCK_NB);

	close(fd);
	return locked;
}

/* From the scheduler's counters, which sum over every runtime. */
static bool tasks_are_gone(void)
{
	long exited = scheduler_count("exit");

	return scheduler_count("spawn") == exited;
}

/* Holds a port and a lock, with tasks that run, sleep and wait for the host. */
static void make_busy_runtime(void)
{
	struct kgmp *rt = load("waits");
	char address[32];

	snprintf(address, sizeof(address), "127.0.0.1:%d", PORT);
	run(rt, "listen_at", share(rt, address));
	run(rt, "lock_file", share(rt, "lock"));
	start(rt, "open_file", share(rt, "fifo"));
	start(rt, "sleep_on", 0);
	await_waiters(rt, KGMP_WAIT_HOST, 1);
	for (int i = 0; i < SPINNERS; i++)
		start(rt, "spin", 0);
}

static void be_owner(FIXTURE_DATA(owner) * self, const FIXTURE_VARIANT(owner) * variant)
{
	char byte;

	close(self->lifeline[1]);
	make_busy_runtime();
	/* The heir keeps the runtime's descriptor open until the test is over. */
	if (variant->has_heir && !fork())
		_exit((int)read(self->lifeline[0], &byte, 1));
	if (port_is_free() || lock_is_free() || tasks_are_gone())
		_exit(1);
	if (variant->ending == BY_SIGKILL)
		raise(SIGKILL);
	if (variant->ending == BY_EXEC)
		execl("/bin/true", "true", NULL);
	_exit(variant->ending != BY_EXIT);
}

TEST_F(owner, leaves_nothing)
{
	pid_t owner = fork();
	int status;

	if (!owner)
		be_owner(self, variant);
	ASSERT_EQ(owner, waitpid(owner, &status, 0));
	EXPECT_TRUE(port_is_free());
	EXPECT_TRUE(lock_is_free());
	EXPECT_TRUE(tasks_are_gone());
	EXPECT_EQ(variant->ending == BY_SIGKILL ? SIGKILL : 0, status);
}

TEST_HARNESS_MAIN
