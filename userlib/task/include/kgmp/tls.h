/* SPDX-License-Identifier: MIT */
/*
 * TLS 1.2 and 1.3 on a stream socket. After the handshake, read(), write(), poll(), sendfile(),
 * shutdown() and close() work on the same descriptor, and carry the plain text.
 *
 * Errors are negative errno values. Each @report may be NULL; after an error it says why in words.
 */
#ifndef KGMP_TLS_H
#define KGMP_TLS_H

#include <kgmp/task.h>
#include <kgmp/tls_abi.h>

/* A certificate, what to trust and what to offer, for any number of connections. Positive. */
typedef long kgmp_tls;

/**
 * struct kgmp_tls_options - any field may be 0
 * @certificate: A PEM file: this end's certificate, and then its chain. A server needs one.
 * @key: A PEM file with its key, unless that is in @certificate.
 * @authorities: A PEM file or a hashed directory, of whom to trust. Without it a client trusts the
 *	system's. With it a server demands a certificate from each client.
 * @protocols: For ALPN, the best first, as in "h2,http/1.1".
 * @flags: KGMP_TLS_NO_VERIFY, KGMP_TLS_IN_OWNER, KGMP_TLS_ONLY_1_3.
 */
struct kgmp_tls_options {
	const char *certificate;
	const char *key;
	const char *authorities;
	const char *protocols;
	unsigned int flags;
};

/* Both read their files now. A client's @options may be NULL. */
kgmp_tls kgmp_tls_server(const struct kgmp_tls_options *options, struct kgmp_tls_report *report);
kgmp_tls kgmp_tls_client(const struct kgmp_tls_options *options, struct kgmp_tls_report *report);
/* Its connections, and handshakes that have begun, go on. */
int kgmp_tls_free(kgmp_tls tls);

/*
 * The handshake on a connected socket. Interruptible. After an error the socket is good only for
 * close(). A client's @name is the host name or IP address that the server must prove.
 */
int kgmp_tls_accept(kgmp_tls server, int fd, struct kgmp_tls_report *report);
int kgmp_tls_connect(kgmp_tls client, int fd, const char *name, struct kgmp_tls_report *report);

/* kgmp_dial() and kgmp_tls_connect(), with the host of @address as the name. Gives a descriptor. */
int kgmp_tls_dial(kgmp_tls client, const char *address, struct kgmp_tls_report *report);

#endif
