// SPDX-License-Identifier: MIT
/*
 * The machine's name, and the calls with which servers give up root. The owner's identity is not
 * for a task to change, so they succeed only if there is nothing to do: see "kgmp run --user".
 */
#include <grp.h>
#include <string.h>
#include <sys/utsname.h>

#include "../host/call.h"

int uname(struct utsname *name)
{
	return posix_call(KGMP_HOST_UNAME, name);
}

int gethostname(char *name, size_t size)
{
	struct utsname machine;

	if (uname(&machine))
		return -1;
	return (int)posix_result(memccpy(name, machine.nodename, 0, size) ? 0 : -ENAMETOOLONG);
}

int setuid(uid_t user)
{
	return (int)posix_result(getuid() == user && geteuid() == user ? 0 : -EPERM);
}

int setgid(gid_t group)
{
	return (int)posix_result(getgid() == group && getegid() == group ? 0 : -EPERM);
}

int setgroups(size_t count, const gid_t *groups)
{
	(void)groups;
	return (int)posix_result(!count && !host_call(KGMP_HOST_COUNT_GROUPS) ? 0 : -EPERM);
}
