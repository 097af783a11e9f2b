// SPDX-License-Identifier: GPL-2.0-only
// test: kernels=stock,debug,latest schedulers=shared,private
/* kgmp_call(), and what signals do to a thread that waits for a task. */
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "fixture.h"
#include "harness.h"

#define call(rt, function, ...) call_job(rt, function, (struct kgmp_job){ .args = { __VA_ARGS__ } })

static long call_job(struct kgmp *rt, const char *function, struct kgmp_job job)
{
	struct kgmp_result result;

	job.fn = kgmp_function(rt, function);
	return kgmp_call(rt, &job, &result) ?: result.status ?: result.value;
}

TEST(a_call_gives_its_own_result_and_no_other)
{
	struct kgmp *rt = load("jobs");
	struct kgmp_job job = { .fn = kgmp_function(rt, "own_id"), .tag = 42 };
	struct kgmp_result result;

	ASSERT_EQ(0, kgmp_call(rt, &job, &result));
	EXPECT_EQ(42, result.tag);
	EXPECT_EQ(0, result.status);
	EXPECT_EQ(job.id, result.value);
	EXPECT_EQ(run(rt, "weigh", 1, 2, 3, 4), call(rt, "weigh", 1, 2, 3, 4));
	EXPECT_EQ(0, call(rt, "doze", KGMP_MILLISECOND));
	EXPECT_EQ(0, kgmp_wait(rt, &result, 1, 0));
	EXPECT_EQ(-EINVAL, call(rt, "absent", 0));

	job.fn = kgmp_function(rt, "give_up");
	job.args[0] = share(rt, "on purpose");
	ASSERT_EQ(0, kgmp_call(rt, &job, &result));
	EXPECT_EQ(-ENOTRECOVERABLE, result.status);
	kgmp_unload(rt);
}

static void *call_often(void *rt)
{
	long wrong = 0, unit = call(rt, "weigh", 1);

	for (long i = 0; i < 300; i++)
		wrong += call(rt, "weigh", i) != i * unit ||
			 (i % 20 == 0 && call(rt, "doze", 1000));
	return (void *)wrong;
}

TEST(threads_call_at_once)
{
	struct kgmp *rt = load("jobs");
	pthread_t threads[4];
	void *wrong;

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, call_often, rt));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], &wrong);
		EXPECT_EQ(NULL, wrong);
	}
	kgmp_unload(rt);
}

/* The M is asleep, and no task but these would wake it. */
static bool calls_wake_no_m(struct kgmp *rt)
{
	const char *is_idle = "grep -q idleprocs=1 /sys/kernel/debug/kgmp/private/sched";
	const char *read_wakes = "grep 'total m_wake' /sys/kernel/debug/kgmp/private/stats";
	char command[256];

	snprintf(command, sizeof(command), "%s && %s >before", is_idle, read_wakes);
	if (system(command))
		return false;
	for (int i = 0; i < 5; i++) {
		if (call(rt, "bump", 0) <= 0)
			abort();
	}
	snprintf(command, sizeof(command), "%s | cmp -s - before", read_wakes);
	return !system(command);
}

TEST(on_a_private_scheduler_it_runs_on_the_callers_thread)
{
	struct kgmp *rt = load_with("jobs",
				    (struct kgmp_options){ .flags = KGMP_PRIVATE, .procs = 1 });

	enter_scratch();
	/* A machine that stalls for a slice has the task preempted, and then an M does wake. */
	EXPECT_TRUE(eventually(calls_wake_no_m(rt)));
	kgmp_unload(rt);
}

TEST(a_broken_pipe_is_no_signal_to_the_caller)
{
	struct kgmp *rt = load("jobs");
	int fds[2];

	ASSERT_EQ(0, pipe(fds) ?: close(fds[0]));
	EXPECT_GT(0, call(rt, "say", kgmp_dup_in(rt, fds[1]), share(rt, "lost")));
	kgmp_unload(rt);
}

static void do_nothing(int signal)
{
	(void)signal;
}

TEST(a_handler_does_not_end_a_call)
{
	const struct itimerval often = { { 0, 20000 }, { 0, 20000 } };
	struct kgmp *rt = load("jobs");

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	EXPECT_EQ(0, call(rt, "doze", 100 * KGMP_MILLISECOND));
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
	kgmp_unload(rt);
}

struct exchange {
	struct kgmp *rt;
	kgmp_chan c;
};

static void *stop_then_send(void *arg)
{
	struct exchange *exchange = arg;

	await_waiters(exchange->rt, KGMP_WAIT_SELECT, 1);
	kill(getpid(), SIGSTOP);
	kgmp_host_send(exchange->rt, exchange->c, 7, PATIENCE);
	return NULL;
}

static int receive_across_a_stop(void)
{
	struct exchange exchange = { .rt = load("jobs") };
	pthread_t thread;
	long value = 0;

	exchange.c = kgmp_host_chan_make(exchange.rt, 0);
	pthread_create(&thread, NULL, stop_then_send, &exchange);
	return kgmp_host_recv(exchange.rt, exchange.c, &value, PATIENCE) ? 1 : (int)value;
}

TEST(a_host_that_waits_for_a_value_can_be_stopped_and_loses_nothing)
{
	pid_t host = fork();
	int status;

	if (!host)
		_exit(receive_across_a_stop());
	ASSERT_EQ(host, waitpid(host, &status, WUNTRACED));
	ASSERT_TRUE(WIFSTOPPED(status));
	kill(host, SIGCONT);
	ASSERT_EQ(host, waitpid(host, &status, 0));
	EXPECT_EQ(7, WEXITSTATUS(status));
}

TEST_HARNESS_MAIN
