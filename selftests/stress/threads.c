// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,debug cpus=2
/* A private scheduler whose process gives it too few threads, or keeps one for itself. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>

#include "harness.h"
#include "fixture.h"
#include "lib/puppet.h"
#include "raw.h"

FIXTURE(threads)
{
	int device;
	volatile struct script *script;
	pthread_t m;
};

FIXTURE_SETUP(threads)
{
	self->device = open(KGMP_DEVICE, O_RDWR);
}

FIXTURE_TEARDOWN(threads)
{
	EXPECT_EQ(0, raw_ioctl(self->device, KGMP_IOC_SHUTDOWN, NULL));
	if (self->m)
		pthread_join(self->m, NULL);
}

/* Starts @tasks tasks. The first step makes @first_trap, and every other sleeps for a moment. */
static int start_tasks(FIXTURE_DATA(threads) * self, __u32 procs, __u32 tasks, __u32 first_trap)
{
	struct kgmp_job jobs[2] = { { .fn = 1 }, { .fn = 1 } };
	struct kgmp_ioc_submit submit = { (uintptr_t)jobs, tasks, sizeof(*jobs) };
	struct kgmp_ioc_grow grow = { .size = sizeof(struct script) };
	__u64 arena;
	struct kgmp_ioc_attach attach = {
		.version = KGMP_STEP_VERSION,
		.flags = KGMP_ATTACH_PRIVATE,
		.procs = procs,
		.prog_fd = puppet_load(raw_arena(&arena)),
		.first_stack = KGMP_SEGMENT_MIN,
	};

	if (ioctl(self->device, KGMP_IOC_ATTACH, &attach) ||
	    ioctl(self->device, KGMP_IOC_GROW, &grow))
		return -errno;
	self->script = (struct script *)arena;
	for (int i = 0; i < PUPPET_MOVES; i++) {
		self->script->moves[i].trap = i ? KGMP_TRAP_SLEEP : first_trap;
		self->script->moves[i].context.args[0] = KGMP_MILLISECOND;
		self->script->moves[i].target = offsetof(struct script, results);
	}
	return raw_ioctl(self->device, KGMP_IOC_SUBMIT, &submit);
}

static void *be_an_m(void *device)
{
	struct kgmp_ioc_work work = {};

	while (raw_ioctl(*(int *)device, KGMP_IOC_WORK, &work) >= 0)
		;
	return NULL;
}

/* The task's timer is on the first P, and the M goes to sleep beside the second. */
TEST_F(threads, one_m_serves_two_ps)
{
	ASSERT_EQ(1, start_tasks(self, 2, 1, KGMP_TRAP_SLEEP));
	ASSERT_EQ(0, pthread_create(&self->m, NULL, be_an_m, &self->device));
	EXPECT_TRUE(eventually(self->script->steps > 10));
}

static int move_to(pid_t thread, int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	return sched_setaffinity(thread, sizeof(cpus), &cpus);
}

static atomic_bool first_m_is_away;

/* A thread that moved itself would sleep meanwhile, and lose its P for that. */
static void *move_first_m_and_be_another(void *device)
{
	while (!first_m_is_away)
		usleep(100);
	if (move_to(getpid(), 1))
		abort();
	return be_an_m(device);
}

/* The P's tick stays on the first CPU, where it never finds that M. */
TEST_F(threads, an_m_that_computes_on_another_cpu_loses_its_p)
{
	time_t give_up = time(NULL) + PATIENCE / KGMP_SECOND;
	struct kgmp_ioc_work work = {};
	int next;

	ASSERT_EQ(2, start_tasks(self, 1, 2, KGMP_TRAP_HOST));
	ASSERT_EQ(0, move_to(0, 0));
	ASSERT_EQ(0, pthread_create(&self->m, NULL, move_first_m_and_be_another, &self->device));
	do {
		next = raw_ioctl(self->device, KGMP_IOC_WORK, &work);
	} while (next == KGMP_WORK_AGAIN);
	first_m_is_away = true;
	ASSERT_EQ(KGMP_WORK_CALL, next);
	while (self->script->steps <= 10 && time(NULL) < give_up)
		;
	EXPECT_LT(10, self->script->steps);
}

TEST_HARNESS_MAIN
