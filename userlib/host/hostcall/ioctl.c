// SPDX-License-Identifier: MIT
/* The ioctls that tasks may make: those whose argument holds no pointer and no descriptor. */
#include <asm/termbits.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <time.h>

#include "hostcall.h"

/* 0 for a request that is not one of them. */
static size_t argument_size(unsigned long request)
{
	switch (request) {
	case FIONREAD:
	case FIONBIO:
	case FIOASYNC:
	case SIOCOUTQ:
	case SIOCOUTQNSD:
	case SIOCATMARK:
	case SIOCGPGRP:
	case SIOCSPGRP:
	case FIOGETOWN:
	case FIOSETOWN:
	case TIOCGPTN:
	case TIOCSPTLCK:
		return sizeof(int);
	case SIOCGSTAMP:
	case SIOCGSTAMPNS:
		return sizeof(struct timespec);
	case SIOCGIFINDEX:
	case SIOCGIFNAME:
	case SIOCGIFFLAGS:
	case SIOCGIFMTU:
	case SIOCGIFADDR:
	case SIOCGIFNETMASK:
	case SIOCGIFBRDADDR:
	case SIOCGIFHWADDR:
		return sizeof(struct ifreq);
	case TIOCGWINSZ:
	case TIOCSWINSZ:
		return sizeof(struct winsize);
	case TCGETS:
	case TCSETS:
		return sizeof(struct termios);
	default:
		return 0;
	}
}

long serve_ioctl(const struct hostcall *call)
{
	unsigned long request = (unsigned int)call->args[1];
	size_t size = argument_size(request);

	if (!size)
		return -ENOTTY;
	if (!arena_holds(&call->rt->arena, (uint64_t)call->args[2], size))
		return -EFAULT;
	return or_errno(ioctl((int)call->args[0], request, hostcall_pointer(call, 2)));
}
