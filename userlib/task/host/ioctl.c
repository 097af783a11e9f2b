// SPDX-License-Identifier: MIT
/* ioctl(), and the socket calls that are built on it. */
#include <fcntl.h>
#include <net/if.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "call.h"

int ioctl(int fd, int request, ...)
{
	va_list args;
	void *argument;

	if (request == FIOCLEX || request == FIONCLEX)
		return fcntl(fd, F_SETFD, request == FIOCLEX ? FD_CLOEXEC : 0);
	va_start(args, request);
	argument = va_arg(args, void *);
	va_end(args);
	return posix_call(KGMP_HOST_IOCTL, fd, (unsigned int)request, argument);
}

int sockatmark(int fd)
{
	int is_at_mark;

	return ioctl(fd, SIOCATMARK, &is_at_mark) ?: is_at_mark;
}

/* Any socket will do for asking about the interfaces of its network namespace. */
static long ask_about_interface(unsigned int request, struct ifreq *interface)
{
	long fd = host_call(KGMP_HOST_SOCKET, AF_UNIX, SOCK_DGRAM, 0), err;

	if (fd < 0)
		return fd;
	err = host_call(KGMP_HOST_IOCTL, fd, request, interface);
	close((int)fd);
	return err;
}

unsigned int if_nametoindex(const char *name)
{
	struct ifreq interface = {};
	long err = -ENODEV;

	if (memccpy(interface.ifr_name, name, 0, IF_NAMESIZE))
		err = ask_about_interface(SIOCGIFINDEX, &interface);
	return posix_result(err) ? 0 : interface.ifr_ifindex;
}

char *if_indextoname(unsigned int index, char *name)
{
	struct ifreq interface = { .ifr_ifindex = (int)index };
	long err = ask_about_interface(SIOCGIFNAME, &interface);

	return posix_result(err == -ENODEV ? -ENXIO : err) ?
		       NULL :
		       memcpy(name, interface.ifr_name, IF_NAMESIZE);
}
