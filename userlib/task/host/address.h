/* SPDX-License-Identifier: MIT */
/* Addresses in text, as kgmp_listen() and kgmp_dial() take them. Errors are negative errnos. */
#ifndef KGMP_TASK_HOST_ADDRESS_H
#define KGMP_TASK_HOST_ADDRESS_H

#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>

#include "call.h"

#define UNIX_PREFIX "unix:"
#define MAX_HOST 256
#define MAX_ADDRESSES 16

/* Binds or connects a new socket. */
typedef int setup_fn(int fd, const struct sockaddr *address, socklen_t size);

int __kgmp_open_socket(const struct sockaddr *address, socklen_t size, setup_fn *setup);
int __kgmp_open_unix(const char *address, setup_fn *setup);
const char *__kgmp_split_address(const char *address, char host[MAX_HOST]);
int __kgmp_resolve(const char *host, const char *port, struct kgmp_host_address *addresses,
		   int room);

static inline bool is_unix(const char *address)
{
	return !strncmp(address, UNIX_PREFIX, strlen(UNIX_PREFIX));
}

/* Whether an error says that this machine cannot use the address at all. */
static inline bool is_unusable(int err)
{
	return err == -EAFNOSUPPORT || err == -EADDRNOTAVAIL || err == -ENETUNREACH;
}

#endif
