/* SPDX-License-Identifier: MIT */
/* Where native builds meet TLS. */
#ifndef KGMP_NATIVE_TLS_H
#define KGMP_NATIVE_TLS_H

#include <stdint.h>

/* tls/calls.c. Both are NULL in a program that has no TLS. */
__attribute__((weak)) long native_tls_call(uint32_t call, const long *args);
/* The real connection behind @fd as a new descriptor, if that is where this option is; or -1. */
__attribute__((weak)) int native_tls_wire_of(int fd, int level, int name);

/* relayed.c: what a receive on @fd that gave @result should give, by how its relay has ended. */
long native_tls_received(int fd, long result);

#endif
