// SPDX-License-Identifier: MIT
/* POSIX's clocks and sleeps, built on the scheduler's clock and timers. */
#include <errno.h>
#include <kgmp/task.h>
#include <kgmp/trap.h>
#include <sys/param.h>
#include <time.h>

/* Returns nanoseconds, or a negative errno. */
static int64_t read_clock(clockid_t clock)
{
	if (clock == CLOCK_REALTIME_COARSE)
		clock = CLOCK_REALTIME;
	else if (clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_MONOTONIC_RAW)
		clock = CLOCK_MONOTONIC;
	return __kgmp_trap(KGMP_TRAP_CLOCK, clock);
}

static struct timespec to_timespec(int64_t time)
{
	return (struct timespec){ time / KGMP_SECOND, time % KGMP_SECOND };
}

static int64_t from_timespec(const struct timespec *time)
{
	if (time->tv_sec >= KGMP_FOREVER / KGMP_SECOND)
		return KGMP_FOREVER;
	return time->tv_sec * KGMP_SECOND + time->tv_nsec;
}

static int fail(int error)
{
	errno = error;
	return -1;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
	int64_t now = read_clock(clock);

	if (now < 0)
		return fail(-now);
	*time = to_timespec(now);
	return 0;
}

/* The name that musl's own sources call. */
int __clock_gettime(clockid_t clock, struct timespec *time)
{
	return clock_gettime(clock, time);
}

int clock_getres(clockid_t clock, struct timespec *resolution)
{
	if (read_clock(clock) < 0)
		return fail(EINVAL);
	if (resolution)
		*resolution = to_timespec(1);
	return 0;
}

/* The scheduler keeps no CPU time for a task, but differences of this still time a computation. */
clock_t clock(void)
{
	return kgmp_now() / (KGMP_SECOND / CLOCKS_PER_SEC);
}

/* As on Linux, a clock that cannot time a sleep and an unknown clock give different errors. */
static int check_sleep_clock(clockid_t clock)
{
	switch (clock) {
	case CLOCK_MONOTONIC:
	case CLOCK_REALTIME:
	case CLOCK_BOOTTIME:
	case CLOCK_TAI:
		return 0;
	case CLOCK_PROCESS_CPUTIME_ID:
	case CLOCK_MONOTONIC_RAW:
	case CLOCK_REALTIME_COARSE:
	case CLOCK_MONOTONIC_COARSE:
	case CLOCK_REALTIME_ALARM:
	case CLOCK_BOOTTIME_ALARM:
		return ENOTSUP;
	}
	return EINVAL;
}

static int sleep_until(clockid_t clock, int64_t when)
{
	return (int)-__kgmp_trap(KGMP_TRAP_SLEEP_UNTIL, clock, when);
}

/* Setting the time does not change an interval, but one on CLOCK_BOOTTIME counts a suspend. */
static int sleep_for(clockid_t clock, int64_t duration, struct timespec *left)
{
	int64_t start;
	int error;

	if (clock != CLOCK_BOOTTIME)
		clock = CLOCK_MONOTONIC;
	start = read_clock(clock);
	error = sleep_until(clock, start + MIN(duration, KGMP_FOREVER - start));
	if (error && left) {
		duration -= read_clock(clock) - start;
		*left = to_timespec(MAX(duration, 0));
	}
	return error;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *request,
		    struct timespec *left)
{
	int error = check_sleep_clock(clock);

	if (error)
		return error;
	if (!request)
		return EFAULT;
	if (request->tv_sec < 0 || request->tv_nsec < 0 || request->tv_nsec >= KGMP_SECOND)
		return EINVAL;
	if (flags & TIMER_ABSTIME)
		return sleep_until(clock, from_timespec(request));
	return sleep_for(clock, from_timespec(request), left);
}

int nanosleep(const struct timespec *request, struct timespec *left)
{
	int error = clock_nanosleep(CLOCK_MONOTONIC, 0, request, left);

	return error ? fail(error) : 0;
}
