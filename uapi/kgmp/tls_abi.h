/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * What a task, its owner and the module agree on for TLS. Programs include <kgmp/tls.h>.
 *
 * The owner makes the handshake in steps that never wait, and the task polls in between. Then
 * either the kernel has the keys, or the task's descriptor becomes one end of a unix socket pair,
 * and a relay in the owner carries its bytes to and from the real socket, the wire.
 */
#ifndef _UAPI_KGMP_TLS_ABI_H
#define _UAPI_KGMP_TLS_ABI_H

#include <linux/types.h>

#define KGMP_TLS_NO_VERIFY (1U << 0) /* a client takes any certificate, and so any impostor */
#define KGMP_TLS_IN_OWNER (1U << 1) /* never use the kernel's TLS */
#define KGMP_TLS_ONLY_1_3 (1U << 2)

#define KGMP_TLS_1_2 0x0303
#define KGMP_TLS_1_3 0x0304

/**
 * struct kgmp_tls_report - how a call went. Its texts are printable ASCII, and may be empty.
 * @error: Why the call failed. All the other fields are for a handshake that has succeeded.
 * @version: KGMP_TLS_1_2 or KGMP_TLS_1_3.
 * @in_kernel: 1 if the kernel encrypts and decrypts, and 0 if the owner does.
 * @cipher: The suite's standard name.
 * @protocol: The one that ALPN chose.
 * @server_name: The one that the client asked for by SNI.
 * @peer: The subject of the peer's certificate as in RFC 2253, if that was verified and fits.
 */
struct kgmp_tls_report {
	char error[256];
	__u32 version;
	__u32 in_kernel;
	char cipher[64];
	char protocol[64];
	char server_name[256];
	char peer[256];
};

/**
 * struct kgmp_tls_settings - struct kgmp_tls_options, with an empty text for a NULL
 * @is_server: 0 or 1.
 * @flags: As in the options, like all below.
 * @certificate: See @flags.
 * @key: See @flags.
 * @authorities: See @flags.
 * @protocols: See @flags.
 */
struct kgmp_tls_settings {
	__u32 is_server;
	__u32 flags;
	char certificate[4096];
	char key[4096];
	char authorities[4096];
	char protocols[256];
};

/* What a step of a handshake gives. */
enum kgmp_tls_progress {
	KGMP_TLS_AWAIT_READABLE = 1,
	KGMP_TLS_AWAIT_WRITABLE = 2,
	/* The handshake is over, and these say who encrypts and decrypts from now on. */
	KGMP_TLS_KERNEL_1_2 = 3,
	KGMP_TLS_KERNEL_1_3 = 4,
	KGMP_TLS_RELAYED = 5,
};

enum kgmp_trap_tls {
	/*
	 * (fd, one of the last three kgmp_tls_progress): from now on this descriptor and its copies
	 * pass over records that are not data, end only with a close_notify, and send one.
	 */
	KGMP_TRAP_TLS_ATTACH = 80,
};

#define __KGMP_TLS_ENDING_PREFIX "\0kgmp-tls"

/**
 * struct kgmp_tls_ending - why a relay has no more to give
 * @family: AF_UNIX.
 * @prefix: __KGMP_TLS_ENDING_PREFIX.
 * @error: 0 after the peer's close_notify, and otherwise a positive errno.
 * @unique: Random, since no two sockets may have the same name.
 *
 * A unix socket cannot pass on an error. So before it shuts down, the relay binds its end to this
 * abstract name, which the other end can still ask for after the relay has gone.
 */
struct kgmp_tls_ending {
	__u16 family;
	char prefix[10];
	__u32 error;
	__u32 unique[4];
};

#endif
