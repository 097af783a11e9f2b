/* SPDX-License-Identifier: MIT */
/* Where native builds meet TLS. */
#ifndef KGMP_NATIVE_TLS_H
#define KGMP_NATIVE_TLS_H

#include <stdint.h>

/* tls/calls.c. Both are NULL in a program that has no TLS. */
__attribute__((weak)) long native_tls_call(uint32_t call, const long *args);
/*
 * If @fd is a task's end of a relay and the option belongs to the real connection, returns a new
 * descriptor for that connection. Otherwise returns -1.
 */
__attribute__((weak)) int native_tls_wire_of(int fd, int level, int name);

/*
 * relayed.c. Takes the @result of a receive on @fd. If a relay has ended the stream, returns the
 * end of file or the error that the relay reports instead.
 */
long native_tls_received(int fd, long result);

#endif
