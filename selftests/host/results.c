// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,debug,latest cpus=1,2,8 schedulers=shared,private
/* Every accepted job yields exactly one result, however it ends and whoever asks. */
#include <pthread.h>
#include <stdatomic.h>

#include "harness.h"
#include "fixture.h"

#define JOBS 200
#define THREADS 4

FIXTURE(sleepers)
{
	struct kgmp *rt;
	struct kgmp_job jobs[JOBS];
};

FIXTURE_SETUP(sleepers)
{
	self->rt = load("jobs");
	for (int i = 0; i < JOBS; i++)
		self->jobs[i] = (struct kgmp_job){ .fn = kgmp_function(self->rt, "doze"),
						   .args = { KGMP_FOREVER },
						   .tag = i + 1 };
	ASSERT_EQ(JOBS, kgmp_submit(self->rt, self->jobs, JOBS));
}

FIXTURE_TEARDOWN(sleepers)
{
	kgmp_unload(self->rt);
}

/* Whether the tags from @first to JOBS come once each, with @status, and then no more. */
static bool each_ends_once(struct kgmp *rt, int first, int status)
{
	bool seen[JOBS + 1] = {};
	struct kgmp_result result;

	for (int i = first; i <= JOBS; i++) {
		result = collect(rt);
		if (result.status != status || result.tag > JOBS || seen[result.tag])
			return false;
		seen[result.tag] = true;
	}
	if (status == -ECANCELED)
		return !kgmp_wait(rt, &result, 1, 0);
	return kgmp_wait(rt, &result, 1, PATIENCE) == -ESHUTDOWN;
}

static struct kgmp_status status_of(struct kgmp *rt)
{
	struct kgmp_status status = { .ending = -1 };

	kgmp_status(rt, &status, sizeof(status));
	return status;
}

TEST_F(sleepers, cancel)
{
	for (int i = 0; i < JOBS; i++)
		EXPECT_EQ(0, kgmp_host_cancel(self->rt, self->jobs[i].id));
	EXPECT_TRUE(each_ends_once(self->rt, 1, -ECANCELED));
	EXPECT_EQ(-ESRCH, kgmp_host_cancel(self->rt, self->jobs[0].id));
	EXPECT_EQ(KGMP_ENDING_NONE, status_of(self->rt).ending);
}

TEST_F(sleepers, panic)
{
	long culprit = start(self->rt, "give_up", share(self->rt, "enough"));
	struct kgmp_status status;

	EXPECT_TRUE(each_ends_once(self->rt, 0, -ENOTRECOVERABLE));
	status = status_of(self->rt);
	EXPECT_EQ(KGMP_ENDING_PANIC, status.ending);
	EXPECT_EQ(KGMP_CAUSE_PANIC, status.code);
	EXPECT_EQ(culprit, status.task);
	EXPECT_STREQ("enough", status.text);
	EXPECT_EQ(-ESHUTDOWN, kgmp_submit(self->rt, self->jobs, 1));
	EXPECT_EQ(NULL, kgmp_malloc(self->rt, 1));
}

TEST_F(sleepers, exit)
{
	start(self->rt, "leave", 42);
	EXPECT_TRUE(each_ends_once(self->rt, 0, -ESHUTDOWN));
	EXPECT_EQ(KGMP_ENDING_EXIT, status_of(self->rt).ending);
	EXPECT_EQ(42, status_of(self->rt).code);
}

static void *wait_for_channel(void *rt)
{
	return (void *)(long)kgmp_host_recv(rt, kgmp_host_chan_make(rt, 0), NULL, KGMP_FOREVER);
}

TEST_F(sleepers, shutdown)
{
	pthread_t thread;
	void *received;

	ASSERT_EQ(0, pthread_create(&thread, NULL, wait_for_channel, self->rt));
	await_waiters(self->rt, KGMP_WAIT_SELECT, 1);
	EXPECT_EQ(0, kgmp_shutdown(self->rt));
	EXPECT_EQ(0, kgmp_shutdown(self->rt));
	pthread_join(thread, &received);
	EXPECT_EQ(-ESHUTDOWN, (long)received);
	EXPECT_TRUE(each_ends_once(self->rt, 1, -ESHUTDOWN));
	EXPECT_EQ(KGMP_ENDING_SHUTDOWN, status_of(self->rt).ending);
}

TEST(a_batch_is_cut_at_max_tasks)
{
	struct kgmp *rt = load_with("jobs", (struct kgmp_options){ .max_tasks = 3 });
	struct kgmp_job jobs[5];

	for (int i = 0; i < 5; i++)
		jobs[i] = (struct kgmp_job){ .fn = kgmp_function(rt, "bump") };
	EXPECT_EQ(3, kgmp_submit(rt, jobs, 5));
	EXPECT_EQ(-EAGAIN, kgmp_submit(rt, jobs, 5));
	EXPECT_NE(NULL, kgmp_malloc(rt, 1));
	collect(rt);
	EXPECT_EQ(1, kgmp_submit(rt, jobs, 5));
	kgmp_unload(rt);
}

struct handover {
	struct kgmp *rt;
	kgmp_chan c;
};

static void *load_and_submit(void *arg)
{
	struct handover *handover = arg;

	handover->rt = load("jobs");
	handover->c = kgmp_host_chan_make(handover->rt, 0);
	start(handover->rt, "receive", handover->c);
	return NULL;
}

TEST(a_job_outlives_its_thread)
{
	struct handover handover;
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, load_and_submit, &handover));
	pthread_join(thread, NULL);
	EXPECT_EQ(0, kgmp_host_send(handover.rt, handover.c, 99, PATIENCE));
	EXPECT_EQ(99, collect_value(handover.rt));
	kgmp_unload(handover.rt);
}

static atomic_long total;

/* Threads take each other's results, and use the heap meanwhile. */
static void *submit_and_collect(void *rt)
{
	for (long i = 1; i <= JOBS / 2; i++) {
		long *cell = kgmp_malloc(rt, sizeof(*cell));

		*cell = i;
		total += run(rt, "weigh", *cell);
		kgmp_free(rt, cell);
	}
	return NULL;
}

TEST(threads_share_a_runtime)
{
	struct kgmp *rt = load("jobs");
	pthread_t threads[THREADS];
	struct kgmp_result extra;

	for (int i = 0; i < THREADS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, submit_and_collect, rt));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(THREADS * (JOBS / 2) * (JOBS / 2 + 1) / 2, (long)total);
	EXPECT_EQ(0, kgmp_wait(rt, &extra, 1, 0));
	kgmp_unload(rt);
}

TEST_HARNESS_MAIN
