// SPDX-License-Identifier: MIT
/* The owner's signals. Tasks have no handlers: a signal arrives as a value on a channel. */
#include <kgmp/task.h>
#include <signal.h>

#include "call.h"

int kill(pid_t pid, int signo)
{
	return posix_call(KGMP_HOST_KILL, pid, signo);
}

int raise(int signo)
{
	return posix_call(KGMP_HOST_RAISE, signo);
}

sighandler_t signal(int signo, sighandler_t action)
{
	long was_ignored = -EINVAL;

	if (action == SIG_IGN || action == SIG_DFL)
		was_ignored = host_call(KGMP_HOST_SIGNAL_IGNORE, signo, action == SIG_IGN);
	if (posix_result(was_ignored) < 0)
		return SIG_ERR;
	return was_ignored ? SIG_IGN : SIG_DFL;
}

/*
 * Each kgmp_notify() runs this as a task. If a signal finds all its channels closed, it is raised
 * again, and has the effect that it had before kgmp_notify().
 */
static void forward_signal(kgmp_chan c, long signo, long claim)
{
	while (!host_call(KGMP_HOST_SIGNAL_WAIT, claim) && !kgmp_send(c, signo))
		;
	if (!host_call(KGMP_HOST_SIGNAL_RELEASE, claim))
		host_call(KGMP_HOST_RAISE, signo);
}

int kgmp_notify(kgmp_chan c, int signo)
{
	long claim, task;

	if (c <= 0)
		return -EBADF;
	claim = host_call(KGMP_HOST_SIGNAL_CLAIM, signo);
	if (claim < 0)
		return (int)claim;
	task = kgmp_go(forward_signal, c, (long)signo, claim);
	if (task > 0)
		return 0;
	host_call(KGMP_HOST_SIGNAL_RELEASE, claim);
	return (int)task;
}
