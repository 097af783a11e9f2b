/* SPDX-License-Identifier: MIT */
/* How the task library makes a host call. */
#ifndef KGMP_TASK_HOST_CALL_H
#define KGMP_TASK_HOST_CALL_H

#include <errno.h>
#include <kgmp/hostcall.h>
#include <kgmp/step.h>
#include <kgmp/trap.h>
#include <unistd.h>

/* Both give a negative errno. Cancellation and deadlines end only the second. */
#define host_call(call, ...) __kgmp_trap(KGMP_TRAP_HOST, call, ##__VA_ARGS__)
#define host_wait(call, ...) \
	name_interruption(host_call((call) | KGMP_HOST_INTERRUPTIBLE, ##__VA_ARGS__))
/* The same for a call on a descriptor, which a close of that ends too. */
#define host_wait_on(call, ...) host_wait((call) | KGMP_HOST_ON_FD, __VA_ARGS__)

/* The host knows that a call was interrupted, but not by what. */
static inline long name_interruption(long result)
{
	if (result != -EINTR)
		return result;
	return __kgmp_trap(KGMP_TRAP_INTERRUPTED) ?: result;
}

/* From a negative errno to POSIX's manners. */
static inline long posix_result(long result)
{
	if (result >= 0)
		return result;
	errno = (int)-result;
	return -1;
}

#define posix_call(...) ((int)posix_result(host_call(__VA_ARGS__)))

/* Ends a call that makes two descriptors, in @made. If it fails, it may have made one. */
static inline int finish_pair(long result, const int made[2], int fds[2])
{
	for (int i = 0; i < 2; i++) {
		if (!result)
			fds[i] = made[i];
		else if (made[i] >= 0)
			close(made[i]);
	}
	return (int)posix_result(result);
}

#endif
