// SPDX-License-Identifier: MIT
/* Turns an address in text into a socket address. */
#include <netdb.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/un.h>

#include "address.h"

int __kgmp_open_socket(const struct sockaddr *address, socklen_t size, setup_fn *setup)
{
	int fd = (int)host_call(KGMP_HOST_SOCKET, address->sa_family, SOCK_STREAM, 0), err;

	if (fd < 0)
		return fd;
	err = setup(fd, address, size);
	if (err)
		close(fd);
	return err ?: fd;
}

/* A name that starts with @ is abstract. */
int __kgmp_open_unix(const char *address, setup_fn *setup)
{
	const char *path = address + strlen(UNIX_PREFIX);
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	size_t length = strlen(path);

	if (!length)
		return -EINVAL;
	if (length >= sizeof(name.sun_path))
		return -ENAMETOOLONG;
	memcpy(name.sun_path, path, length + 1);
	if (*path == '@')
		name.sun_path[0] = 0;
	return __kgmp_open_socket((struct sockaddr *)&name,
				  (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length),
				  setup);
}

/* Accepts a service's name, or a number up to 65535. The resolver would truncate a larger one. */
static int is_port(const char *text)
{
	long port = 0;

	if ((*text >= 'a' && *text <= 'z') || (*text >= 'A' && *text <= 'Z'))
		return 1;
	do {
		if (*text < '0' || *text > '9')
			return 0;
		port = port * 10 + (*text - '0');
	} while (*++text && port <= UINT16_MAX);
	return port <= UINT16_MAX;
}

/* Copies the host of "host:port" or "[host]:port", and returns the port; NULL if it is neither. */
const char *__kgmp_split_address(const char *address, char host[MAX_HOST])
{
	int bracketed = *address == '[';
	const char *start = address + bracketed, *end = strchr(start, bracketed ? ']' : ':');

	if (!end || end - start >= MAX_HOST || end[bracketed] != ':' ||
	    !is_port(end + bracketed + 1))
		return NULL;
	memcpy(host, start, (size_t)(end - start));
	host[end - start] = 0;
	return end + bracketed + 1;
}

static int errno_of(int lookup_error)
{
	switch (lookup_error) {
	case EAI_AGAIN:
		return -EAGAIN;
	case EAI_MEMORY:
		return -ENOMEM;
	case EAI_SERVICE:
		return -EINVAL;
	default:
		return -ENXIO;
	}
}

/* Returns how many addresses there are, which is never 0. */
int __kgmp_resolve(const char *host, const char *port, struct kgmp_host_address *addresses,
		   int room)
{
	struct kgmp_host_query query = { .node = (long)host, .service = (long)port };

	query.type = SOCK_STREAM;
	return (int)host_wait(KGMP_HOST_RESOLVE, &query, addresses, room) ?: errno_of(query.error);
}
