// SPDX-License-Identifier: GPL-2.0-only
/*
 * One end of a connection with another implementation. It logs each handshake to stderr.
 *
 *	serve ADDRESS [KEY]	answers any request with "file", which ends where the stream does
 *	once ADDRESS		the same for one client, and then exits without a close
 *	fetch ADDRESS		asks for /file, and copies the answer to stdout
 */
#include <fcntl.h>
#include <kgmp/tls.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../../lib/check.h"

static bool serves_once;

static void log_handshake(int err, const struct kgmp_tls_report *report)
{
	if (err < 0)
		fprintf(stderr, "failed: %s\n", report->error);
	else
		fprintf(stderr, "%x %s in the %s\n", report->version, report->cipher,
			report->in_kernel ? "kernel" : "owner");
}

static void send_file(int fd)
{
	static const char head[] = "HTTP/1.0 200 OK\r\n\r\n";
	char request[1024];
	off_t offset = 0;
	int file;

	if (read(fd, request, sizeof(request)) <= 0 || write(fd, head, strlen(head)) < 0)
		return;
	file = open("file", O_RDONLY);
	CHECK(file >= 0);
	sendfile(fd, file, &offset, (size_t)lseek(file, 0, SEEK_END));
	close(file);
}

static void answer(kgmp_tls server, int fd)
{
	struct kgmp_tls_report report;
	int err = kgmp_tls_accept(server, fd, &report);

	log_handshake(err, &report);
	if (!err)
		send_file(fd);
	if (serves_once)
		exit(0);
	close(fd);
}

static int serve(const char *address, const char *key)
{
	struct kgmp_tls_options options = { .certificate = "server.crt", .key = key };
	struct kgmp_tls_report report;
	kgmp_tls server = kgmp_tls_server(&options, &report);
	int listener;

	if (server < 0) {
		fprintf(stderr, "%s\n", report.error);
		return 1;
	}
	listener = kgmp_listen(address);
	for (;;) {
		int fd = accept(listener, NULL, NULL);

		CHECK(fd >= 0 && kgmp_go(answer, server, fd) > 0);
	}
}

static int fetch(const char *address)
{
	static const char request[] = "GET /file HTTP/1.0\r\n\r\n";
	struct kgmp_tls_options options = { .authorities = "root.crt" };
	struct kgmp_tls_report report;
	int fd = kgmp_tls_dial(kgmp_tls_client(&options, NULL), address, &report), err;

	log_handshake(fd, &report);
	if (fd < 0)
		return 1;
	CHECK(write(fd, request, strlen(request)) > 0);
	err = kgmp_forward(STDOUT_FILENO, fd, SIZE_MAX, NULL);
	if (err)
		fprintf(stderr, "%s\n", strerror(-err));
	close(fd);
	return !!err;
}

int main(int argc, char **argv)
{
	CHECK(argc >= 3);
	if (!strcmp(argv[1], "fetch"))
		return fetch(argv[2]);
	serves_once = !strcmp(argv[1], "once");
	return serve(argv[2], argv[3] ?: "server.key");
}
