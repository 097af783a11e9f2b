// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sleeps keep to their clocks. To have the time set, it prints "jump SECONDS", and waits for a
 * line. It ends by printing "done".
 */
#include <errno.h>
#include <kgmp/task.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "common.h"

#define MOMENT (20 * KGMP_MILLISECOND)
#define LONG_SECONDS 1000
#define LONG (LONG_SECONDS * KGMP_SECOND)
#define CROWD 200

static int64_t nanoseconds(struct timespec time)
{
	return time.tv_sec * KGMP_SECOND + time.tv_nsec;
}

static struct timespec timespec_of(int64_t time)
{
	return (struct timespec){ time / KGMP_SECOND, time % KGMP_SECOND };
}

static int64_t now_on(clockid_t clock)
{
	struct timespec time;

	assert(!clock_gettime(clock, &time));
	return nanoseconds(time);
}

static void move_time(long seconds)
{
	printf("jump %ld\n", seconds);
	assert(getchar() == '\n');
}

static int sleep_until(clockid_t clock, int64_t when)
{
	struct timespec time = timespec_of(when), left = { 5, 5 };
	int error = clock_nanosleep(clock, TIMER_ABSTIME, &time, &left);

	assert(left.tv_sec == 5 && left.tv_nsec == 5);
	assert(error || now_on(clock) >= when);
	return error;
}

/* The time that is left is what was asked for, less what has passed. */
static int sleep_long(clockid_t clock)
{
	struct timespec time = timespec_of(LONG);
	int64_t start = kgmp_now();
	int error = clock_nanosleep(clock, 0, &time, &time);

	assert(nanoseconds(time) <= LONG + MOMENT);
	assert(nanoseconds(time) >= LONG - (kgmp_now() - start));
	return error;
}

static void each_sleep_lasts_and_can_be_interrupted(clockid_t clock)
{
	struct timespec moment = timespec_of(MOMENT), never = { INT64_MAX, 0 };
	int64_t start = now_on(clock);

	assert(!clock_nanosleep(clock, 0, &moment, NULL) && now_on(clock) >= start + MOMENT);
	assert(!sleep_until(clock, now_on(clock) + MOMENT));
	assert(!sleep_until(clock, 0));

	kgmp_set_deadline(kgmp_now() + MOMENT);
	assert(sleep_until(clock, now_on(clock) + LONG) == ETIMEDOUT);
	kgmp_set_deadline(kgmp_now() + MOMENT);
	assert(sleep_long(clock) == ETIMEDOUT);
	kgmp_set_deadline(kgmp_now() + MOMENT);
	assert(clock_nanosleep(clock, 0, &never, NULL) == ETIMEDOUT);
	kgmp_set_deadline(KGMP_FOREVER);
}

static void bad_requests_are_refused(void)
{
	struct timespec none = {}, negative = { -1, 0 }, too_fine = { 0, KGMP_SECOND };

	assert(clock_nanosleep(CLOCK_MONOTONIC, 0, &negative, NULL) == EINVAL);
	assert(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &too_fine, NULL) == EINVAL);
	assert(clock_nanosleep(CLOCK_REALTIME, 0, OPAQUE((struct timespec *)NULL), NULL) == EFAULT);
	assert(clock_nanosleep(99, 0, &none, NULL) == EINVAL);
	assert(clock_nanosleep(CLOCK_THREAD_CPUTIME_ID, 0, &none, NULL) == EINVAL);
	assert(clock_nanosleep(CLOCK_MONOTONIC_RAW, 0, &none, NULL) == ENOTSUP);
	assert(clock_nanosleep(CLOCK_REALTIME_COARSE, 0, &none, NULL) == ENOTSUP);
}

static void a_jump_forward_ends_only_sleeps_until_a_date(void)
{
	struct kgmp_scope dates = {}, others = {};

	for (long i = 0; i < CROWD; i++)
		kgmp_scope_go(&dates, sleep_until, CLOCK_REALTIME,
			      now_on(CLOCK_REALTIME) + LONG - i);
	kgmp_scope_go(&dates, sleep_until, CLOCK_TAI, now_on(CLOCK_TAI) + LONG);
	kgmp_scope_go(&others, sleep_long, CLOCK_REALTIME);
	kgmp_scope_go(&others, sleep_until, CLOCK_BOOTTIME, now_on(CLOCK_BOOTTIME) + LONG);
	kgmp_sleep(MOMENT);
	move_time(2 * LONG_SECONDS);
	kgmp_set_deadline(kgmp_now() + LONG / 10);
	assert(!kgmp_scope_wait(&dates));
	kgmp_set_deadline(KGMP_FOREVER);
	kgmp_scope_cancel(&others);
	assert(kgmp_scope_wait(&others) == ECANCELED);
	move_time(-2 * LONG_SECONDS);
}

/* If the jump comes too late, the sleep has ended by right. */
static int sleep_through_jump(int64_t when, int64_t *ended_at)
{
	struct timespec time = timespec_of(when);
	int error = clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &time, NULL);

	*ended_at = kgmp_now();
	return error;
}

static void a_jump_back_prolongs_a_sleep_until_a_date(void)
{
	int64_t due = kgmp_now() + KGMP_SECOND, ended_at, jumped_at, restoring_at;
	struct kgmp_scope scope = {};

	kgmp_scope_go(&scope, sleep_through_jump, now_on(CLOCK_REALTIME) + KGMP_SECOND, &ended_at);
	kgmp_sleep(MOMENT);
	move_time(-LONG_SECONDS);
	jumped_at = kgmp_now();
	sleep_until(CLOCK_MONOTONIC, due + 5 * MOMENT);
	restoring_at = kgmp_now();
	move_time(LONG_SECONDS);
	assert(!kgmp_scope_wait(&scope));
	assert(jumped_at >= due || ended_at >= restoring_at);
}

/* Connects until the backlog is full, and returns the error of the call that had to wait. */
static int connect_in_vain(const char *text)
{
	struct timeval limit = { .tv_usec = 5 * MOMENT / KGMP_MICROSECOND };
	struct sockaddr_storage address;
	socklen_t size = sizeof(address);
	int listener = kgmp_listen(text);

	assert(!listen(listener, 1) && !getsockname(listener, (struct sockaddr *)&address, &size));
	for (;;) {
		int fd = socket(address.ss_family, SOCK_STREAM, 0);
		int64_t start = kgmp_now();

		assert(!setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)));
		if (connect(fd, (struct sockaddr *)&address, size)) {
			/* The kernel counts this time in its own ticks. */
			assert(kgmp_now() - start >= 4 * MOMENT);
			return errno;
		}
	}
}

int main(void)
{
	static const clockid_t clocks[] = { CLOCK_MONOTONIC, CLOCK_REALTIME, CLOCK_BOOTTIME,
					    CLOCK_TAI };

	for (size_t i = 0; i < COUNT(clocks); i++)
		each_sleep_lasts_and_can_be_interrupted(clocks[i]);
	bad_requests_are_refused();
	assert(connect_in_vain("127.0.0.1:0") == EINPROGRESS);
	assert(connect_in_vain("unix:@kgmp-clocks") == EAGAIN);
	a_jump_forward_ends_only_sleeps_until_a_date();
	a_jump_back_prolongs_a_sleep_until_a_date();
	puts("done");
	return 0;
}
