// SPDX-License-Identifier: GPL-2.0-only
/* The peer of the dials in tasks/busy.c: connects to itself, accepts, and closes both ends. */
#include <err.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench.h"
#include "net.h"

static int listener, port;

static long dial(long n)
{
	long sum = 0;

	for (long i = 0; i < n; i++) {
		int fd = connect_to(port);

		close((int)must_posix(accept(listener, NULL, NULL), "accept"));
		close(fd);
		sum += i;
	}
	return sum;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(1, "usage: dial N PORT");
	port = (int)parse_count(argv[2]);
	listener = listen_on(port);
	measure(dial, parse_count(argv[1]));
	putchar('\n');
	return 0;
}
