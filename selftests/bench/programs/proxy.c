// SPDX-License-Identifier: GPL-2.0-only
/* The peers of examples/proxy, at their cheapest: one connection at a time, in one direction. */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench.h"
#include "net.h"

#define BUFFER_SIZE (32 << 10)
#define PIPE_SIZE (64 << 10)

static void copy_all(int from, int to)
{
	static char buffer[BUFFER_SIZE];
	long count;

	while ((count = read(from, buffer, sizeof(buffer))) > 0)
		must_posix(write(to, buffer, count), "write");
}

static void splice_all(int from, int to)
{
	int ends[2];
	long count;

	must_posix(pipe(ends), "pipe");
	while ((count = splice(from, NULL, ends[1], NULL, PIPE_SIZE, SPLICE_F_MOVE)) > 0) {
		while (count)
			count -= must_posix(splice(ends[0], NULL, to, NULL, count, SPLICE_F_MOVE),
					    "splice");
	}
	close(ends[0]);
	close(ends[1]);
}

int main(int argc, char **argv)
{
	int listener;

	if (argc != 4 || (strcmp(argv[1], "copy") != 0 && strcmp(argv[1], "splice") != 0))
		errx(1, "usage: proxy copy|splice PORT TARGET_PORT");
	listener = listen_on((int)parse_count(argv[2]));
	for (;;) {
		int from = (int)must_posix(accept(listener, NULL, NULL), "accept");
		int to = connect_to((int)parse_count(argv[3]));

		(strcmp(argv[1], "copy") ? splice_all : copy_all)(from, to);
		close(from);
		close(to);
	}
}
