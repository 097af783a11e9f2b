/* SPDX-License-Identifier: MIT */
/* Turns a query into its response: RFC 1035, and RFC 6891 for EDNS. */
#ifndef MESSAGE_H
#define MESSAGE_H

#include <stddef.h>
#include <stdint.h>

enum transport {
	OVER_UDP,
	OVER_TCP,
};

/* The largest responses. The first fits any IPv6 path without fragments. */
#define MAX_UDP_MESSAGE 1232
#define MAX_TCP_MESSAGE 65535

/* Returns the response's size, or 0 if there must be none. */
size_t respond(const uint8_t *message, size_t size, enum transport transport, uint8_t *response);

#endif
