// SPDX-License-Identifier: MIT
/*
 * Makes a task's end of a TLS relay behave like the real connection, as the module and libkgmp do.
 */
#include <errno.h>
#include <kgmp/tls_abi.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tls.h"

__typeof__(getsockname) __real_getsockname, __real_getpeername;
__typeof__(getsockopt) __real_getsockopt;
__typeof__(setsockopt) __real_setsockopt;
__typeof__(close) __real_close;

long native_tls_received(int fd, long result)
{
	struct kgmp_tls_ending ending = {};
	socklen_t size = sizeof(ending);
	int error = errno;

	if (!native_tls_call || result > 0 || (result && error != ECONNRESET))
		return result;
	if (__real_getpeername(fd, (struct sockaddr *)&ending, &size) || size != sizeof(ending) ||
	    memcmp(ending.prefix, __KGMP_TLS_ENDING_PREFIX, sizeof(ending.prefix)) != 0) {
		errno = error;
		return result;
	}
	errno = (int)ending.error ?: error;
	return ending.error ? -1 : 0;
}

/* In @call, "target" is the socket that has this option: @fd, or its relay's wire. */
#define ON_WIRE(fd, level, name, call)                                                    \
	({                                                                                \
		int wire = native_tls_wire_of ? native_tls_wire_of(fd, level, name) : -1; \
		int target = wire < 0 ? (fd) : wire, result = (call);                     \
		if (wire >= 0)                                                            \
			__real_close(wire);                                               \
		result;                                                                   \
	})

int __wrap_getsockname(int fd, struct sockaddr *address, socklen_t *size)
{
	return ON_WIRE(fd, SOL_SOCKET, SO_DOMAIN, __real_getsockname(target, address, size));
}

int __wrap_getpeername(int fd, struct sockaddr *address, socklen_t *size)
{
	return ON_WIRE(fd, SOL_SOCKET, SO_DOMAIN, __real_getpeername(target, address, size));
}

int __wrap_getsockopt(int fd, int level, int name, void *value, socklen_t *size)
{
	return ON_WIRE(fd, level, name, __real_getsockopt(target, level, name, value, size));
}

int __wrap_setsockopt(int fd, int level, int name, const void *value, socklen_t size)
{
	return ON_WIRE(fd, level, name, __real_setsockopt(target, level, name, value, size));
}
