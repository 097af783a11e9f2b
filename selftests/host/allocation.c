// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=debug cpus=1 quick=no timeout=3600
/* Each allocation fails in turn. The leak scan after the run looks for what was left behind. */
#include <fcntl.h>
#include <glob.h>
#include <netinet/in.h>

#include "harness.h"
#include "fixture.h"
#include "raw.h"

#define FAILSLAB "/sys/kernel/debug/failslab/"
#define USERCOPY "/sys/kernel/debug/fail_usercopy/"
#define PAGE_ALLOC "/sys/kernel/debug/fail_page_alloc/"
#define OWN_THREAD "/proc/thread-self/fail-nth"
#define MANY_LOADS_SECONDS 1800
#define PEAK (3L << 20)

/* What the kernel's own code makes of a failed allocation. */
#define IS_SHORTAGE(error) ((error) == -ENOMEM || (error) == -ENFILE || (error) == -ENOBUFS)

FIXTURE(failure)
{
	int own; /* the fail-nth file of this thread */
	int m; /* and of the only M */
};

static int open_fail_nth_of_m(void)
{
	FILE *pgrep = popen("pgrep ^kgmp/", "r");
	char path[64];
	int pid = 0;

	if (fscanf(pgrep, "%d", &pid) != 1 || pclose(pgrep))
		return -1;
	snprintf(path, sizeof(path), "/proc/%d/fail-nth", pid);
	return open(path, O_RDWR);
}

static void count_only_under(unsigned long start, unsigned long end)
{
	char text[32];

	snprintf(text, sizeof(text), "%#lx", start);
	write_file(FAILSLAB "require-start", text);
	snprintf(text, sizeof(text), "%#lx", end);
	write_file(FAILSLAB "require-end", text);
}

static void count_only_the_modules_allocations(void)
{
	FILE *code = popen("grep -i ' t .*\\[kgmp]' /proc/kallsyms | sort | sed -n '1p;$p'", "r");
	unsigned long first, last;

	if (fscanf(code, "%lx %*[^\n] %lx", &first, &last) != 2 || pclose(code))
		abort();
	count_only_under(first, last + getpagesize());
}

/* The checkers allocate too, hundreds at a time, and do without when they must. */
static int spare_the_checkers(void)
{
	glob_t caches;

	write_file(FAILSLAB "cache-filter", "Y");
	if (glob("/sys/kernel/slab/*/failslab", 0, NULL, &caches))
		return -1;
	for (char **path = caches.gl_pathv; *path; path++) {
		if (!strstr(*path, "/debug_objects") && !strstr(*path, "/kmemleak"))
			write_file(*path, "1");
	}
	globfree(&caches);
	return 0;
}

FIXTURE_SETUP(failure)
{
	ASSERT_EQ(0, spare_the_checkers());
	/* No caller is in this range, so copies to and from user space are left alone. */
	write_file(USERCOPY "require-end", "1");
	write_file(FAILSLAB "stacktrace-depth", "32");
	write_file(FAILSLAB "ignore-gfp-wait", "N");
	write_file(FAILSLAB "verbose", "0");
	self->own = open(OWN_THREAD, O_RDWR);
	self->m = open_fail_nth_of_m();
	ASSERT_GE(self->own, 0);
	ASSERT_GE(self->m, 0);
}

FIXTURE_TEARDOWN(failure)
{
	count_only_under(0, -1UL);
	write_file(FAILSLAB "cache-filter", "N");
	close(self->own);
	close(self->m);
}

static void arm(int fail_nth, int nth)
{
	char text[16];

	if (pwrite(fail_nth, text, snprintf(text, sizeof(text), "%d", nth), 0) < 0)
		abort();
}

/* Returns whether an allocation has failed since arm(). */
static bool disarm(int fail_nth)
{
	char text[16] = "";

	if (pread(fail_nth, text, sizeof(text) - 1, 0) < 0)
		abort();
	arm(fail_nth, 0);
	return !atoi(text);
}

static int arm_after_attach(void *numbers)
{
	arm(((int *)numbers)[0], ((int *)numbers)[1]);
	return 0;
}

/* Fails @each allocation after the attach, or else a sample of all. Returns the loads refused. */
static int fail_in_load(struct __test_metadata *_metadata, int own, bool each)
{
	int descriptors = count_entries("/proc/self/fd"), refused = 0;
	const char *path = image_path("needs");
	bool failed = true;

	for (int nth = 1; failed; nth += each ? 1 : 1 + nth / 3) {
		struct kgmp_options options = { sizeof(options), .confine = arm_after_attach,
						.confine_arg = (int[]){ own, nth } };
		struct kgmp *rt;
		int err;

		if (!each)
			arm(own, nth);
		err = kgmp_load_file(&rt, path, each ? &options : NULL);
		failed = disarm(own);
		EXPECT_TRUE(!err || (failed && IS_SHORTAGE(err)))
		TH_LOG("allocation %d: %s", nth, strerror(-err));
		if (!err) {
			EXPECT_NE(0, *(long *)kgmp_global(rt, "constructed"));
			kgmp_unload(rt);
		}
		refused += !!err;
		EXPECT_EQ(descriptors, count_entries("/proc/self/fd"));
	}
	return refused;
}

TEST_F_TIMEOUT(failure, load_after_the_attach, MANY_LOADS_SECONDS)
{
	count_only_the_modules_allocations();
	EXPECT_GT(fail_in_load(_metadata, self->own, true), 5);
}

/* The verifier makes tens of thousands. */
TEST_F_TIMEOUT(failure, load_anywhere_by_samples, MANY_LOADS_SECONDS)
{
	EXPECT_GT(fail_in_load(_metadata, self->own, false), 2);
}

TEST_F(failure, attach_and_submit)
{
	bool failed = true;
	int refused = 0;

	for (int nth = 1; failed; nth++) {
		struct kgmp_ioc_attach attach = { KGMP_STEP_VERSION, .first_stack = 256 };
		struct kgmp_job job = { .fn = 1, .args = { 21 } };
		struct kgmp_ioc_submit submit = { (__u64)&job, 1, sizeof(job) };
		struct kgmp_result result;
		struct kgmp_ioc_wait wait = { (__u64)&result, 1, sizeof(result), INT64_MAX };
		int device = open(KGMP_DEVICE, O_RDWR), arena, err;
		__u64 start;

		arena = raw_arena(&start);
		attach.prog_fd = raw_program(arena, BPF_F_SLEEPABLE, NULL, 0);
		arm(self->own, nth);
		err = raw_ioctl(device, KGMP_IOC_ATTACH, &attach);
		if (!err)
			err = raw_ioctl(device, KGMP_IOC_SUBMIT, &submit);
		failed = disarm(self->own);
		if (err < 0) {
			ASSERT_TRUE(failed);
			ASSERT_EQ(-ENOMEM, err);
			refused++;
			/* Nothing is left in the way of another try. */
			raw_ioctl(device, KGMP_IOC_ATTACH, &attach);
			ASSERT_EQ(1, raw_ioctl(device, KGMP_IOC_SUBMIT, &submit));
		}
		ASSERT_EQ(1, raw_ioctl(device, KGMP_IOC_WAIT, &wait));
		ASSERT_EQ(42, result.value);
		close(device);
		close(attach.prog_fd);
		close(arena);
	}
	EXPECT_GT(refused, 5);
}

/* The one other thread of a process whose runtime has made no host call. */
static int open_fail_nth_of_server(void)
{
	glob_t threads;
	int fd = -1;

	if (!glob("/proc/self/task/*/fail-nth", 0, NULL, &threads) && threads.gl_pathc == 2)
		fd = open(threads.gl_pathv[atoi(threads.gl_pathv[0] + strlen("/proc/self/task/")) ==
					   getpid()],
			  O_RDWR);
	globfree(&threads);
	return fd;
}

/* Pages too. One failure costs only a second try, and all the memory goes back afterwards. */
TEST_F_TIMEOUT(failure, pages_coming_and_going, MANY_LOADS_SECONDS)
{
	struct kgmp *rt = load("needs");
	int server = open_fail_nth_of_server(), failures = 0;
	struct kgmp_stats first, last;
	bool failed = true;

	ASSERT_GE(server, 0);
	write_file(PAGE_ALLOC "min-order", "0");
	write_file(PAGE_ALLOC "ignore-gfp-wait", "N");
	write_file(PAGE_ALLOC "ignore-gfp-highmem", "N");
	write_file(PAGE_ALLOC "verbose", "0");
	run(rt, "trim_pages");
	kgmp_stats(rt, &first, sizeof(first));
	for (int nth = 1; failed; nth += 1 + nth / 16) {
		long pages;

		arm(server, nth);
		pages = run(rt, "get_pages", PEAK);
		ASSERT_EQ(0, run(rt, "put_pages", pages, PEAK));
		failed = disarm(server);
		failures += failed;

		arm(server, 1 + nth % 4);
		run(rt, "trim_pages");
		disarm(server);
		run(rt, "trim_pages");
		kgmp_stats(rt, &last, sizeof(last));
		EXPECT_EQ(first.arena_bytes, last.arena_bytes);
	}
	write_file(PAGE_ALLOC "ignore-gfp-wait", "Y");
	EXPECT_GT(failures, 16);
	kgmp_unload(rt);
}

static long listener_with_a_caller(struct kgmp *rt)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);
	int inside;

	if (bind(listener, (void *)&address, size) || listen(listener, 1) ||
	    getsockname(listener, (void *)&address, &size) ||
	    connect(client, (void *)&address, size))
		abort();
	inside = kgmp_dup_in(rt, listener);
	close(listener);
	close(client);
	return inside;
}

/* Returns how many tries were refused. Each has a new runtime, whose caches are still empty. */
static int fail_each_on_m(struct __test_metadata *_metadata, int m, const char *function, long arg)
{
	bool failed = true;
	int refused = 0;

	for (int nth = 1; failed; nth++) {
		struct kgmp *rt = load("needs");
		long first = arg < 0 ? listener_with_a_caller(rt) : arg;
		struct kgmp_status status;
		struct kgmp_result result;

		arm(m, nth);
		start(rt, function, first);
		result = collect(rt);
		failed = disarm(m);
		kgmp_status(rt, &status, sizeof(status));
		if (result.status) {
			EXPECT_EQ(KGMP_CAUSE_STACK_MEMORY, status.code);
		} else if (result.value) {
			EXPECT_TRUE(IS_SHORTAGE(result.value));
			EXPECT_EQ(0, run(rt, "spawn_sleepers", 1));
		}
		refused += result.status || result.value;
		EXPECT_TRUE(failed || !(result.status || result.value));
		kgmp_unload(rt);
	}
	return refused;
}

TEST_F(failure, spawn)
{
	EXPECT_GT(fail_each_on_m(_metadata, self->m, "spawn_sleepers", 1), 0);
}

TEST_F(failure, channel_and_select)
{
	EXPECT_GT(fail_each_on_m(_metadata, self->m, "select_on_many", 0), 1);
}

TEST_F(failure, scope_buffers_poll_and_dup)
{
	EXPECT_GT(fail_each_on_m(_metadata, self->m, "use_the_rest", 0), 7);
}

TEST_F(failure, accept)
{
	EXPECT_GT(fail_each_on_m(_metadata, self->m, "accept_one", -1), 1);
}

TEST_F(failure, stack_growth)
{
	EXPECT_GT(fail_each_on_m(_metadata, self->m, "descend", 1000), 0);
}

TEST_HARNESS_MAIN
