// SPDX-License-Identifier: GPL-2.0-only
/* Messages for the fuzzer's traps, sound enough to get as far as their control messages. */
#include <err.h>
#include <net/if.h>
#include <netinet/udp.h>
#include <sched.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <netinet/in.h>
#include <unistd.h>

#include "dice.h"
#include "letters.h"

/* In the padding of a length. A receive overwrites it, and a send must ignore it. */
#define UNTOUCHED 0x55555555

static const struct {
	int level, type, size;
} kinds[] = {
	{ IPPROTO_IP, IP_PKTINFO, sizeof(struct in_pktinfo) },
	{ IPPROTO_IP, IP_TTL, sizeof(int) },
	{ IPPROTO_IP, IP_TOS, sizeof(int) },
	{ IPPROTO_IP, IP_RETOPTS, 8 },
	{ IPPROTO_IPV6, IPV6_PKTINFO, sizeof(struct in6_pktinfo) },
	{ IPPROTO_IPV6, IPV6_HOPLIMIT, sizeof(int) },
	{ IPPROTO_UDP, UDP_SEGMENT, sizeof(uint16_t) },
	{ SOL_SOCKET, SO_TIMESTAMPING, sizeof(int) },
	{ SOL_SOCKET, SCM_RIGHTS, sizeof(int) },
	{ SOL_SOCKET, SCM_CREDENTIALS, sizeof(struct ucred) },
};

void letters_isolate(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = unshare(CLONE_NEWNET) ?: socket(AF_INET, SOCK_DGRAM, 0);

	if (fd < 0 || ioctl(fd, SIOCSIFFLAGS, &loopback) || close(fd))
		err(1, "a network of its own");
}

void letters_make_sockets(int fds[2])
{
	struct sockaddr_in names[2];
	socklen_t size = sizeof(*names);
	int on = 1;

	for (int i = 0; i < 2; i++) {
		names[i] = (struct sockaddr_in){ AF_INET,
						 .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
		fds[i] = socket(AF_INET, SOCK_DGRAM, 0);
		if (bind(fds[i], (void *)&names[i], size) ||
		    getsockname(fds[i], (void *)&names[i], &size) ||
		    setsockopt(fds[i], IPPROTO_IP, IP_PKTINFO, &on, sizeof(on)) ||
		    setsockopt(fds[i], SOL_SOCKET, SO_TIMESTAMP, &on, sizeof(on)))
			err(1, "a UDP socket");
	}
	if (connect(fds[0], (void *)&names[1], size) || connect(fds[1], (void *)&names[0], size))
		err(1, "connecting UDP sockets");
}

int letters_got_control(const struct letters *letters)
{
	for (int i = 0; i < NR_LETTERS; i++) {
		const __u32 *words = letters->control[i];

		if (words[1] != UNTOUCHED && words[2] == SOL_SOCKET && words[3] == SCM_TIMESTAMP)
			return 1;
	}
	return 0;
}

/* Returns its size. */
static __u32 write_control(__u32 *words)
{
	int kind = (int)roll(sizeof(kinds) / sizeof(*kinds));
	__u32 size = CMSG_SPACE(kinds[kind].size);

	words[0] = roll(8) ? CMSG_LEN(kinds[kind].size) : roll(1 << roll(12));
	words[1] = UNTOUCHED;
	words[2] = kinds[kind].level;
	words[3] = kinds[kind].type;
	for (__u32 i = 4; i < size / sizeof(*words); i++)
		words[i] = roll(2) ? roll(2) : roll(300);
	return size;
}

void letters_rewrite(struct letters *letters)
{
	for (int i = 0; i < NR_LETTERS; i++) {
		__u32 size = 0;

		for (int count = 1 + (int)roll(2); count; count--)
			size += write_control(letters->control[i] + size / sizeof(__u32));
		letters->parts[i] = (struct iovec){ letters->text, roll(sizeof(letters->text)) };
		letters->headers[i] = (struct kgmp_message){
			.name = roll(8) ? 0 : (uintptr_t)letters->text,
			.name_size = roll(200),
			.iovecs = (uintptr_t)&letters->parts[i],
			.nr_iovecs = roll(16) ? 1 : roll(2000),
			.control = (uintptr_t)letters->control[i],
			.control_size = roll(4) ? size : roll(sizeof(letters->control[i])),
			.flags = roll(256),
		};
	}
}
