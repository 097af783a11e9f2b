// SPDX-License-Identifier: GPL-2.0-only
/* Tasks hold up no part of the system, and a CPU that the system claims holds up no task. */
#include <bpf/bpf.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "harness.h"
#include "lib/work.h"
#include "raw.h"

#define ISOLATED "/sys/fs/cgroup/isolated"
#define GRACE_MODULE "\"${KGMP_MODULE%/*}\"/selftests/grace/kgmp_grace.ko"
#define WATCHERS 400

FIXTURE(system)
{
	struct kgmp *rt;
};

FIXTURE_SETUP(system)
{
	self->rt = load("work");
}

FIXTURE_TEARDOWN(system)
{
	kgmp_unload(self->rt);
	rmdir(ISOLATED);
}

static void start_laps(struct kgmp *rt)
{
	start(rt, "run_laps", 0);
	if (!eventually(counter(rt, "laps")))
		abort();
}

/* There are so many that no M ever goes to sleep. */
TEST_F(system, busy_tasks_let_tasks_rcu_end_a_grace_period)
{
	int status = -1;
	pid_t loader;

	for (int i = 0; i < 32; i++)
		start_laps(self->rt);
	loader = fork();
	if (!loader)
		_exit(!!system("/sbin/insmod " GRACE_MODULE " && /sbin/rmmod kgmp_grace"));
	EXPECT_TRUE(eventually(waitpid(loader, &status, WNOHANG) == loader));
	EXPECT_EQ(0, status);
}

/* Runs @function in a real-time thread, which has @cpu to itself until the kernel throttles it. */
static bool hog(int cpu, void *(*function)(void *arg), void *arg)
{
	pthread_attr_t attr;
	pthread_t thread;
	cpu_set_t cpus;
	void *result;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	pthread_attr_init(&attr);
	pthread_attr_setaffinity_np(&attr, sizeof(cpus), &cpus);
	pthread_attr_setinheritsched(&attr, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attr, SCHED_FIFO);
	pthread_attr_setschedparam(&attr, &(struct sched_param){ .sched_priority = 1 });
	if (pthread_create(&thread, &attr, function, arg) || pthread_join(thread, &result))
		abort();
	pthread_attr_destroy(&attr);
	return result;
}

static long preemptions(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nivcsw;
}

/* NULL unless the task runs a lap before this thread has lost its CPU. */
static void *watch_for_a_lap(void *rt)
{
	long before = preemptions(), laps = counter(rt, "laps");

	while (counter(rt, "laps") == laps && preemptions() == before)
		;
	return preemptions() == before ? rt : NULL;
}

static bool task_dodges_hogs(struct kgmp *rt)
{
	for (int round = 0; round < 6; round++) {
		if (!hog(round % 2, watch_for_a_lap, rt))
			return false;
	}
	return true;
}

/* A hog can be preempted at any time, which spoils that attempt. */
TEST_F(system, a_task_leaves_the_cpu_that_a_real_time_thread_takes)
{
	bool dodged = false;

	start_laps(self->rt);
	for (int attempt = 0; attempt < 20 && !dodged; attempt++)
		dodged = task_dodges_hogs(self->rt);
	EXPECT_TRUE(dodged);
}

static unsigned int procs_of(struct kgmp *rt)
{
	struct kgmp_stats stats;

	kgmp_stats(rt, &stats, sizeof(stats));
	return stats.maxprocs;
}

static int count_ms_allowed_on(int cpu)
{
	FILE *file = fopen(is_private() ? "/sys/kernel/debug/kgmp/private/threads" :
					  "/sys/kernel/debug/kgmp/threads",
			   "r");
	int count = 0, thread;
	char line[256];
	cpu_set_t cpus;

	if (!file)
		abort();
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, is_private() ? "%*d %*d %d" : "%*d %d", &thread) == 1 &&
		    !sched_getaffinity(thread, sizeof(cpus), &cpus))
			count += CPU_ISSET(cpu, &cpus);
	}
	fclose(file);
	return count;
}

TEST_F(system, a_cpu_that_is_isolated_after_the_load_is_left_alone)
{
	long laps;

	start_laps(self->rt);
	ASSERT_EQ(2, procs_of(self->rt));
	write_file("/sys/fs/cgroup/cgroup.subtree_control", "+cpuset");
	ASSERT_EQ(0, mkdir(ISOLATED, 0755));
	write_file(ISOLATED "/cpuset.cpus", "1");
	write_file(ISOLATED "/cpuset.cpus.partition", "isolated");
	ASSERT_TRUE(eventually(procs_of(self->rt) == 1));
	EXPECT_TRUE(eventually(!count_ms_allowed_on(1)));
	laps = counter(self->rt, "laps");
	EXPECT_TRUE(eventually(counter(self->rt, "laps") > laps));

	write_file(ISOLATED "/cpuset.cpus.partition", "member");
	EXPECT_TRUE(eventually(procs_of(self->rt) == 2));
	EXPECT_TRUE(eventually(count_ms_allowed_on(1)));
}

struct watched {
	struct kgmp *rt;
	int pipe[2];
};

/* NULL if the write itself woke most watchers. The worker that it queues cannot run on this CPU. */
static void *write_and_count_watchers(void *arg)
{
	static struct kgmp_task_info tasks[WATCHERS];
	struct kgmp_ioc_tasks list = { (uintptr_t)tasks, WATCHERS, sizeof(*tasks), 0 };
	struct watched *watched = arg;
	int count, waiting = 0;

	if (write(watched->pipe[1], "x", 1) != 1)
		abort();
	while ((count = ioctl(kgmp_fd(watched->rt), KGMP_IOC_TASKS, &list)) > 0) {
		for (int i = 0; i < count; i++)
			waiting += tasks[i].state == KGMP_TASK_WAITING;
	}
	return waiting > WATCHERS * 3 / 4 ? arg : NULL;
}

TEST_F(system, one_wake_up_readies_a_few_tasks_and_passes_the_rest_on)
{
	struct watched watched = { .rt = self->rt };
	bool bounded = false;
	char byte;
	int fd;

	ASSERT_EQ(0, pipe(watched.pipe));
	fd = kgmp_dup_in(self->rt, watched.pipe[0]);
	for (int attempt = 0; attempt < 20 && !bounded; attempt++) {
		for (int i = 0; i < WATCHERS; i++)
			start(self->rt, "await_input", fd);
		await_waiters(self->rt, KGMP_WAIT_POLL, WATCHERS);
		bounded = hog(0, write_and_count_watchers, &watched);
		for (int i = 0; i < WATCHERS; i++)
			ASSERT_EQ(1, collect_value(self->rt));
		ASSERT_EQ(1, read(watched.pipe[0], &byte, 1));
	}
	EXPECT_TRUE(bounded);
}

static int attach_under(const char *licence, char *why, __u32 why_size)
{
	struct bpf_prog_load_opts options = { sizeof(options), .prog_flags = BPF_F_SLEEPABLE };
	__u64 arena_start;
	const struct bpf_insn code[] = {
		{ BPF_LD | BPF_IMM | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, 0,
		  raw_arena(&arena_start) },
		{},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, KGMP_TRAP_RETURN },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	struct kgmp_ioc_attach attach = {
		.version = KGMP_STEP_VERSION,
		.flags = is_private() ? KGMP_ATTACH_PRIVATE : 0,
		.procs = is_private() ? 1 : 0,
		.prog_fd = bpf_prog_load(BPF_PROG_TYPE_SYSCALL, "licensed", licence, code,
					 ARRAY_SIZE(code), &options),
		.first_stack = KGMP_SEGMENT_MIN,
		.why = (uintptr_t)why,
		.why_size = why_size,
	};

	return raw_ioctl(open(KGMP_DEVICE, O_RDWR), KGMP_IOC_ATTACH, &attach);
}

TEST_F(system, a_program_whose_licence_admits_kfuncs_is_refused)
{
	char why[256] = "";

	EXPECT_EQ(0, attach_under("MIT", why, sizeof(why)));
	EXPECT_EQ(-EACCES, attach_under("Dual MIT/GPL", why, sizeof(why)));
	EXPECT_EQ(-EACCES, attach_under("GPL", why, sizeof(why)));
	EXPECT_NE(NULL, strstr(why, "licence"));
}

TEST_HARNESS_MAIN
