/* SPDX-License-Identifier: GPL-2.0-only */
/* What the client says to each kind of server, and what it must hear back. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stdbool.h>
#include <stddef.h>

struct exchange {
	long connection;
	long turn; /* exchanges before this one, on its connection */
	size_t received;
	char request[1024];
	char reply[2048];
};

enum transport {
	TCP,
	TCP_FOR_ONE_REQUEST,
	UDP
};

struct protocol {
	const char *name;
	enum transport transport;
	/* Fills in the request, and returns its size. */
	size_t (*ask)(struct exchange *exchange);
	/* Whether the reply is whole. Exits if it is wrong. */
	bool (*is_answered)(const struct exchange *exchange);
};

const struct protocol *find_protocol(const char *name);

#endif
