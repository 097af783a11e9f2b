/* SPDX-License-Identifier: MIT */
/*
 * How the task library makes a host call: a request that a thread of the runtime's owner serves in
 * user space, while the task waits.
 */
#ifndef KGMP_TASK_HOST_CALL_H
#define KGMP_TASK_HOST_CALL_H

#include <errno.h>
#include <kgmp/hostcall.h>
#include <kgmp/step.h>
#include <kgmp/trap.h>
#include <unistd.h>

/* Both give errors as a negative errno. A cancel or a deadline interrupts only host_wait(). */
#define host_call(call, ...) __kgmp_trap(KGMP_TRAP_HOST, call, ##__VA_ARGS__)
#define host_wait(call, ...) \
	name_interruption(host_call((call) | KGMP_HOST_INTERRUPTIBLE, ##__VA_ARGS__))
/* Like host_wait(), for a call on a descriptor. Closing the descriptor also ends the call. */
#define host_wait_on(call, ...) host_wait((call) | KGMP_HOST_ON_FD, __VA_ARGS__)

/* The owner gives -EINTR for any interruption. This turns it into -ECANCELED or -ETIMEDOUT. */
static inline long name_interruption(long result)
{
	if (result != -EINTR)
		return result;
	return __kgmp_trap(KGMP_TRAP_INTERRUPTED) ?: result;
}

/* Turns a negative errno into -1 with errno set. */
static inline long posix_result(long result)
{
	if (result >= 0)
		return result;
	errno = (int)-result;
	return -1;
}

#define posix_call(...) ((int)posix_result(host_call(__VA_ARGS__)))

/* Finishes a call that makes two descriptors in @made. A failed call may have made one of them. */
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
