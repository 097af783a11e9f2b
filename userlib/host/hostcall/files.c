// SPDX-License-Identifier: MIT
/* The file calls that are more than one system call, and how to tell which would wait. */
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hostcall.h"
#include "open_flags.h"

long serve_openat(const struct hostcall *call)
{
	return or_errno(openat((int)call->args[0], hostcall_pointer(call, 1),
			       host_open_flags(call->args[2]) | O_CLOEXEC, (mode_t)call->args[3]));
}

long serve_mkfifoat(const struct hostcall *call)
{
	return or_errno(mkfifoat((int)call->args[0], hostcall_pointer(call, 1),
				 (mode_t)call->args[2] & ALLPERMS));
}

long serve_getfl(const struct hostcall *call)
{
	int flags = fcntl((int)call->args[0], F_GETFL);

	return flags < 0 ? -errno : task_open_flags(flags);
}

long serve_setfl(const struct hostcall *call)
{
	return or_errno(fcntl((int)call->args[0], F_SETFL, host_open_flags(call->args[1])));
}

long serve_isatty(const struct hostcall *call)
{
	return isatty((int)call->args[0]) ? 0 : -ENOTTY;
}

long serve_pipe2(const struct hostcall *call)
{
	int fds[2];

	if (pipe2(fds, host_open_flags(call->args[1]) | O_CLOEXEC))
		return -errno;
	return hostcall_give_pair(call, fds, hostcall_pointer(call, 0));
}

bool open_may_wait(const struct hostcall *call)
{
	struct stat st;

	return !fstatat((int)call->args[0], hostcall_pointer(call, 1), &st, 0) &&
	       S_ISFIFO(st.st_mode);
}

/* If the lock is free this takes it, and the call itself then finds nothing to do. */
bool flock_may_wait(const struct hostcall *call)
{
	int operation = (int)call->args[1];

	return !(operation & LOCK_NB) && flock((int)call->args[0], operation | LOCK_NB) &&
	       errno == EWOULDBLOCK;
}

static bool is_ready(const struct hostcall *call, short events)
{
	struct pollfd file = { .fd = (int)call->args[0], .events = events };

	return poll(&file, 1, 0) > 0;
}

bool read_may_wait(const struct hostcall *call)
{
	return !is_ready(call, POLLIN);
}

bool write_may_wait(const struct hostcall *call)
{
	return !is_ready(call, POLLOUT);
}
