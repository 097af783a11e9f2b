// SPDX-License-Identifier: MIT
/*
 * A DNS server that answers from a hosts file, and asks no other server. It serves UDP in batches,
 * with as many tasks as can run at once, and TCP for answers that are too large for a datagram.
 *
 *	kgmp build -o dns.kgmp *.c
 *	kgmp run dns.kgmp :5353 /etc/hosts
 *	dig -p 5353 @127.0.0.1 localhost
 */
#include <arpa/inet.h>
#include <err.h>
#include <kgmp/task.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "hosts.h"
#include "message.h"
#include "udp.h"

#define PATIENCE (10 * KGMP_SECOND)
/* Each connection allocates two of the largest messages, so their number needs a limit. */
#define MAX_CONNECTIONS 256

/* On a stream, a message follows its size. */
struct frame {
	uint16_t size;
	uint8_t message[MAX_TCP_MESSAGE];
};

/* A semaphore: the channel holds a value for each connection, so a send waits at the limit. */
static kgmp_chan places;

static bool receive_all(int fd, void *buffer, ssize_t size)
{
	return size && recv(fd, buffer, size, MSG_WAITALL) == size;
}

static bool serve_query(int fd, struct frame *query, struct frame *response)
{
	ssize_t size;

	kgmp_set_deadline(kgmp_now() + PATIENCE);
	if (!receive_all(fd, &query->size, sizeof(query->size)) ||
	    !receive_all(fd, query->message, ntohs(query->size)))
		return false;
	size = respond(query->message, ntohs(query->size), OVER_TCP, response->message);
	response->size = htons(size);
	size += sizeof(response->size);
	return response->size && write(fd, response, size) == size;
}

static void hang_up(int fd)
{
	close(fd);
	kgmp_try_recv(places, NULL);
}

static void serve_connection(int fd)
{
	struct frame *frames = malloc(2 * sizeof(*frames));

	while (frames && serve_query(fd, &frames[0], &frames[1]))
		;
	free(frames);
	hang_up(fd);
}

static void serve_tcp(int listener)
{
	for (;;) {
		int fd = accept(listener, NULL, NULL);

		if (fd < 0) {
			kgmp_sleep(10 * KGMP_MILLISECOND);
			continue;
		}
		kgmp_send(places, 0);
		if (kgmp_go(serve_connection, fd) < 0)
			hang_up(fd);
	}
}

static void load(const char *path)
{
	FILE *file = fopen(path, "r");

	if (!file || !hosts_read(file, path))
		err(1, "cannot read %s", path);
	fclose(file);
}

int main(int argc, char **argv)
{
	int listener, udp;

	if (argc != 2 && argc != 3)
		errx(1, "usage: dns ADDRESS [HOSTS_FILE]");
	load(argc == 3 ? argv[2] : "/etc/hosts");
	listener = kgmp_listen(argv[1]);
	if (listener < 0)
		errx(1, "cannot listen on %s: %s", argv[1], strerror(-listener));
	udp = udp_open_beside(listener);
	if (udp < 0)
		err(1, "cannot receive UDP on %s", argv[1]);

	places = kgmp_chan_make(MAX_CONNECTIONS);
	if (places < 0)
		errx(1, "cannot make a channel");
	for (int i = kgmp_maxprocs(); i > 0; i--) {
		if (kgmp_go(udp_serve, udp) < 0)
			errx(1, "cannot start a task");
	}
	serve_tcp(listener);
}
