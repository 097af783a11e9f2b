// SPDX-License-Identifier: MIT
/*
 * An echo server with a task for each connection.
 *
 *	kgmp run echo.c 127.0.0.1:7000
 */
#include <err.h>
#include <kgmp/task.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void echo(int fd)
{
	char buffer[1024];
	long count;

	while ((count = read(fd, buffer, sizeof(buffer))) > 0 && write(fd, buffer, count) == count)
		;
	close(fd);
}

int main(int argc, char **argv)
{
	int listener;

	if (argc != 2)
		errx(1, "usage: echo ADDRESS");
	listener = kgmp_listen(argv[1]);
	if (listener < 0)
		errx(1, "cannot listen on %s: %s", argv[1], strerror(-listener));

	for (;;) {
		int fd = accept(listener, NULL, NULL);

		/* Descriptors or memory have probably run out, so wait for connections to end. */
		if (fd < 0)
			kgmp_sleep(10 * KGMP_MILLISECOND);
		else if (kgmp_go(echo, fd) < 0)
			close(fd);
	}
}
