// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who runs first: ready tasks, busy ones, and those with a priority. Time is counted in the busy
 * tasks' turns, which a slow machine does not change.
 */
#include <unistd.h>

#include "../../lib/case.h"

#define BUSY 6
#define TRIES 15

static struct kgmp_waitgroup others;
static long turns, turns_of[BUSY], last_to_run = -1;
static int pipe_fds[2];
static bool stop, write_wanted;

#define START(...) (kgmp_wg_add(&others, 1), GO(__VA_ARGS__))

static void stop_others(void)
{
	poke(stop, true);
	CHECK_EQ(kgmp_wg_wait(&others), 0);
	stop = false;
	for (int i = 0; i < BUSY; i++)
		turns_of[i] = 0;
}

static void compute(long me, long priority)
{
	kgmp_set_priority((int)priority);
	while (!peek(stop)) {
		if (peek(last_to_run) != me) {
			poke(last_to_run, me);
			bump(turns, 1);
			bump(turns_of[me], 1);
		}
		if (peek(write_wanted) && __atomic_exchange_n(&write_wanted, 0, __ATOMIC_SEQ_CST))
			CHECK_EQ(write(pipe_fds[1], "", 1), 1);
	}
	kgmp_wg_done(&others);
}

static void compute_and_yield(long me)
{
	while (!peek(stop)) {
		int64_t end = kgmp_now() + 2 * KGMP_MILLISECOND;

		bump(turns, 1);
		bump(turns_of[me], 1);
		while (kgmp_now() < end)
			;
		kgmp_yield();
	}
	kgmp_wg_done(&others);
}

static void await_turns(int tasks, long each)
{
	for (int i = 0; i < tasks; i++) {
		for (long end = peek(turns_of[i]) + each; peek(turns_of[i]) < end;)
			kgmp_sleep(5 * KGMP_MILLISECOND);
	}
}

/* A task that waited behind the busy ones would see BUSY - 1 turns or more, every time. */
static void check_passes_busy_tasks(void (*wait)(void))
{
	int passed = 0;

	for (int i = 0; i < TRIES; i++) {
		long before = peek(turns);

		wait();
		passed += peek(turns) - before < BUSY / 2;
	}
	CHECK(passed > TRIES / 2);
}

static void check_beside_busy_tasks(void (*wait)(void))
{
	for (int i = 0; i < BUSY; i++)
		START(compute, i, KGMP_NORMAL);
	await_turns(BUSY, 3);
	check_passes_busy_tasks(wait);
	stop_others();
}

static void sleep_briefly(void)
{
	kgmp_sleep(200 * KGMP_MICROSECOND);
}

static void read_from_a_busy_task(void)
{
	char byte;

	poke(write_wanted, true);
	CHECK_EQ(read(pipe_fds[0], &byte, 1), 1);
}

static void call_the_host(void)
{
	CHECK(getpid() > 0);
}

static void a_timer_passes_busy_tasks(void)
{
	check_beside_busy_tasks(sleep_briefly);
}

static void a_read_passes_busy_tasks(void)
{
	CHECK_EQ(pipe(pipe_fds), 0);
	check_beside_busy_tasks(read_from_a_busy_task);
	close(pipe_fds[0]);
	close(pipe_fds[1]);
}

static void a_host_call_passes_busy_tasks(void)
{
	check_beside_busy_tasks(call_the_host);
}

static void a_timer_passes_busy_tasks_that_yield(void)
{
	for (int i = 0; i < BUSY; i++)
		START(compute_and_yield, i);
	await_turns(BUSY, 15);
	check_passes_busy_tasks(sleep_briefly);
	stop_others();
}

/* With its peers, it leaves the P no moment without a ready task. */
static void wake_without_end(void)
{
	while (!peek(stop))
		kgmp_sleep(1);
	kgmp_wg_done(&others);
}

static void wait_without_end(long me)
{
	kgmp_set_priority(KGMP_LOW);
	while (!peek(stop)) {
		bump(turns_of[me], 1);
		kgmp_sleep(1);
	}
	kgmp_wg_done(&others);
}

static void start_flood(int priority)
{
	kgmp_set_priority(priority);
	for (int i = 0; i < 50; i++)
		START(wake_without_end);
	kgmp_set_priority(KGMP_NORMAL);
}

static void busy_and_low_tasks_progress_under_a_flood(void)
{
	START(compute, 0, KGMP_NORMAL);
	START(compute, 1, KGMP_LOW);
	START(wait_without_end, 2);
	await_turns(3, 2);
	start_flood(KGMP_NORMAL);
	start_flood(KGMP_HIGH);
	await_turns(3, 2);
	stop_others();
}

static long order;

static void note_order(struct kgmp_waitgroup *gate, long priority)
{
	kgmp_set_priority((int)priority);
	bump(turns_of[0], 1);
	kgmp_wg_wait(gate);
	order = 10 * order + priority + 2;
	kgmp_wg_done(&others);
}

static void woken_tasks_run_by_priority(void)
{
	for (int first = 0; first < 3; first++) {
		struct kgmp_waitgroup gate = {};

		order = 0;
		kgmp_wg_add(&gate, 1);
		for (int i = 0; i < 3; i++) {
			START(note_order, &gate, (first + i) % 3 - 1);
			settle();
		}
		CHECK_EQ(turns_of[0], 3);
		kgmp_wg_done(&gate);
		stop_others();
		CHECK_EQ(order, 321);
	}
}

static long laps[3];

static void run_laps(long priority)
{
	kgmp_set_priority((int)priority);
	while (!peek(stop)) {
		if (peek(last_to_run) != priority + 1) {
			poke(last_to_run, priority + 1);
			bump(turns_of[priority + 1], 1);
		}
		bump(laps[priority + 1], 1);
	}
	kgmp_wg_done(&others);
}

static void busy_tasks_share_by_priority(void)
{
	for (int priority = KGMP_LOW; priority <= KGMP_HIGH; priority++)
		START(run_laps, priority);
	await_turns(3, 2);
	for (int i = 0; i < 3; i++)
		poke(laps[i], 0);
	await_turns(1, 6);
	stop_others();
	CHECK(laps[0] > 0);
	CHECK(laps[1] > laps[0]);
	CHECK(laps[2] > laps[1]);
}

const struct test_case cases[] = {
	CASE(a_timer_passes_busy_tasks, .maxprocs = 1),
	CASE(a_read_passes_busy_tasks, .maxprocs = 1),
	CASE(a_host_call_passes_busy_tasks, .maxprocs = 1),
	CASE(a_timer_passes_busy_tasks_that_yield, .maxprocs = 1),
	CASE(busy_and_low_tasks_progress_under_a_flood, .maxprocs = 1),
	CASE(woken_tasks_run_by_priority, .maxprocs = 1),
	CASE(busy_tasks_share_by_priority, .maxprocs = 1),
	{},
};
