/* SPDX-License-Identifier: MIT */
/* A client's socket: its input, how long the server waits for it, and how it is closed. */
#ifndef CONNECTION_H
#define CONNECTION_H

#include <kgmp/tls.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/uio.h>

#include "body.h"
#include "request.h"

struct connection {
	int fd;
	bool is_secure;
	int64_t active_at; /* when the client connected, last asked, or was last waited for */
	int64_t deadline; /* the task's */
	size_t received;
	char input[MAX_HEAD + MAX_BODY_LINE];
};

/* @timeout limits how long a client may idle, spend on a head or a body, or accept no output. */
bool connections_init(int64_t timeout);
/* From now on, no connection waits for another request. */
void connections_drain(void);
bool connections_are_draining(void);

void connection_init(struct connection *connection, int fd);
/* Makes the handshake. From then on the descriptor carries the plain text, even for sendfile(). */
bool connection_secure(struct connection *connection, kgmp_tls tls);

/* Waits for the start of a request, and adds it to the input. False if there will be none. */
bool connection_await(struct connection *connection);
/*
 * Adds more of a request that has been under way since @since. Returns INCOMPLETE if it did, and
 * else the status that the request gets.
 */
enum status connection_receive(struct connection *connection, int64_t since);
/* Takes @size bytes out of the input, from @start on. */
void connection_discard(struct connection *connection, size_t start, size_t size);

/* Both return false if the client is gone. @more says that another send follows at once. */
bool connection_send(struct connection *connection, struct iovec *parts, int count, bool more);
bool connection_send_file(struct connection *connection, int fd, off_t start, off_t size);

/* Ends the output after a response, such that the client gets all of it. */
void connection_hang_up(struct connection *connection);

#endif
