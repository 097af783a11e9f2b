// SPDX-License-Identifier: MIT
/* What the task library makes its record locks of. */
#include <fcntl.h>
#include <stdio.h>

#include "hostcall.h"

long serve_record_lock(const struct hostcall *call)
{
	int command = (int)call->args[1];

	if (command != F_OFD_GETLK && command != F_OFD_SETLK && command != F_OFD_SETLKW)
		return -EINVAL;
	return or_errno(fcntl((int)call->args[0], command, hostcall_pointer(call, 2)));
}

/* If the lock is free this takes it, and the call itself then finds nothing to do. */
bool record_lock_may_wait(const struct hostcall *call)
{
	return (int)call->args[1] == F_OFD_SETLKW &&
	       fcntl((int)call->args[0], F_OFD_SETLK, hostcall_pointer(call, 2)) && errno == EAGAIN;
}

/* Without O_NONBLOCK, a FIFO or another process's lease would hold the thread. */
long serve_reopen(const struct hostcall *call)
{
	int mode = (int)call->args[1];
	char path[sizeof("/proc/self/fd/2147483647")];

	if (mode != O_RDONLY && mode != O_RDWR)
		return -EINVAL;
	snprintf(path, sizeof(path), "/proc/self/fd/%u", (unsigned int)call->args[0]);
	return or_errno(open(path, mode | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
}
