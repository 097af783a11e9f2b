// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,latest schedulers=shared,private
/* A host call that waits stalls no other, ends on a cancel or a deadline, and lets unload finish. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "harness.h"
#include "fixture.h"

/* More than the pool lets wait at once, which is 256. */
#define CROWD 300

/* Each of these sets up something that never answers, and writes its name. */
static void make_fifo(char *name)
{
	mkfifo(strcpy(name, "fifo"), 0600);
}

static void hold_lock(char *name)
{
	flock(creat(strcpy(name, "lock"), 0600), LOCK_EX);
}

static void open_terminal(char *name)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY);

	unlockpt(master);
	ptsname_r(master, name, PATH_MAX);
}

static void stall_resolver(char *name)
{
	use_hosts_file("/etc/fifo");
	mkfifo("/etc/fifo", 0600);
	strcpy(name, "stalled.test:0");
}

/* A backlog of 0 holds one connection, and this takes it. */
static void fill_backlog(struct sockaddr *address, socklen_t size)
{
	int server = socket(address->sa_family, SOCK_STREAM, 0);

	if (bind(server, address, size) || listen(server, 0) ||
	    getsockname(server, address, &size) ||
	    connect(socket(address->sa_family, SOCK_STREAM, 0), address, size))
		abort();
}

static void fill_tcp_backlog(char *name)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, {} };

	fill_backlog((struct sockaddr *)&address, sizeof(address));
	sprintf(name, "127.0.0.1:%d", ntohs(address.sin_port));
}

static void fill_unix_backlog(char *name)
{
	struct sockaddr_un address = { AF_UNIX, "socket" };

	fill_backlog((struct sockaddr *)&address, sizeof(address));
	strcpy(name, "unix:socket");
}

FIXTURE(stuck)
{
	char name[PATH_MAX];
};

FIXTURE_VARIANT(stuck)
{
	void (*prepare)(char *name);
	const char *job;
	enum kgmp_wait_reason reason;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(stuck, fifo) { make_fifo, "open_file", KGMP_WAIT_HOST };
FIXTURE_VARIANT_ADD(stuck, flock) { hold_lock, "lock_file", KGMP_WAIT_HOST };
FIXTURE_VARIANT_ADD(stuck, terminal) { open_terminal, "read_byte", KGMP_WAIT_HOST };
FIXTURE_VARIANT_ADD(stuck, lookup) { stall_resolver, "listen_at", KGMP_WAIT_HOST };
FIXTURE_VARIANT_ADD(stuck, tcp) { fill_tcp_backlog, "dial", KGMP_WAIT_POLL };
FIXTURE_VARIANT_ADD(stuck, unix_socket) { fill_unix_backlog, "dial", KGMP_WAIT_SLEEP };
/* clang-format on */

FIXTURE_SETUP(stuck)
{
	enter_scratch();
	variant->prepare(self->name);
}

FIXTURE_TEARDOWN(stuck)
{
}

TEST_F(stuck, can_be_left)
{
	struct kgmp *rt = load_with("waits",
				    (struct kgmp_options){ .flags = KGMP_DETECT_DEADLOCK });
	long name = share(rt, self->name), task = start(rt, variant->job, name);
	struct kgmp_result result;

	await_waiters(rt, variant->reason, 1);
	EXPECT_EQ(-ENOENT, run(rt, "open_file", share(rt, "absent")));
	EXPECT_EQ(-ETIMEDOUT, run(rt, variant->job, name, 100 * KGMP_MILLISECOND));
	/* What waits for the outside world is no deadlock. */
	EXPECT_EQ(0, kgmp_wait(rt, &result, 1, 10 * KGMP_MILLISECOND));
	EXPECT_EQ(0, kgmp_host_cancel(rt, task));
	EXPECT_EQ(-ECANCELED, collect(rt).value);

	start(rt, variant->job, name);
	EXPECT_EQ(0, kgmp_wait(rt, &result, 1, 100 * KGMP_MILLISECOND));
	kgmp_unload(rt);
}

/* The interrupt races with the start of the system call, at every distance. */
TEST(an_early_interrupt_is_not_lost)
{
	struct kgmp *rt = load("waits");
	long fifo = share(rt, "fifo");

	enter_scratch();
	ASSERT_EQ(0, mkfifo("fifo", 0600));
	for (long i = 1; i <= 100; i++)
		ASSERT_EQ(-ETIMEDOUT, run(rt, "open_file", fifo, i * 10 * KGMP_MICROSECOND));
	kgmp_unload(rt);
}

TEST(a_connect_holds_no_thread)
{
	struct kgmp *rt = load("waits");
	char name[PATH_MAX];
	long address;

	fill_tcp_backlog(name);
	address = share(rt, name);
	for (int i = 0; i < 30; i++)
		start(rt, "dial", address);
	await_waiters(rt, KGMP_WAIT_POLL, 30);
	EXPECT_TRUE(eventually(count_entries("/proc/self/task") <= 10));
	kgmp_unload(rt);
}

TEST(a_crowd_waits_its_turn)
{
	struct kgmp *rt = load("waits");
	long last = 0;
	int holder;

	enter_scratch();
	write_file("free", "");
	holder = creat("lock", 0600);
	ASSERT_EQ(0, flock(holder, LOCK_EX));
	for (int i = 0; i < CROWD; i++) {
		int fd = open("lock", O_RDONLY);

		last = start(rt, "pass_lock", kgmp_dup_in(rt, fd));
		close(fd);
	}
	await_waiters(rt, KGMP_WAIT_HOST, CROWD);
	EXPECT_LT(0, run(rt, "lock_file", share(rt, "free")));
	EXPECT_TRUE(eventually(count_entries("/proc/self/task") < 270));
	EXPECT_EQ(0, kgmp_host_cancel(rt, last));
	EXPECT_EQ(-ECANCELED, collect(rt).value);

	close(holder);
	for (int i = 1; i < CROWD; i++)
		ASSERT_EQ(0, collect_value(rt));
	EXPECT_TRUE(eventually(count_entries("/proc/self/task") <= 10));
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
