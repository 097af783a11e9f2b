/* SPDX-License-Identifier: GPL-2.0-only */
/* A UDP echo server, for a task and for a native thread alike. */
#ifndef DATAGRAMS_H
#define DATAGRAMS_H

#include <arpa/inet.h>
#include <err.h>
#include <stdlib.h>
#include <sys/socket.h>

static inline int echo_datagrams(int argc, char **argv)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	char buffer[1024];

	if (argc != 2)
		errx(1, "usage: udp_echo PORT");
	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	address.sin_port = htons(strtol(argv[1], NULL, 10));
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "bind");
	for (;;) {
		struct sockaddr *peer = (struct sockaddr *)&address;
		socklen_t size = sizeof(address);
		long count = recvfrom(fd, buffer, sizeof(buffer), 0, peer, &size);

		if (count < 0 || sendto(fd, buffer, count, 0, peer, size) != count)
			err(1, "echo");
	}
}

#endif
