/* SPDX-License-Identifier: MIT */
/*
 * TLS 1.2 and 1.3 on a stream socket. After the handshake, read(), write(), poll(), sendfile(),
 * shutdown() and close() work on the same descriptor, and carry the plain text.
 *
 * Errors are negative errno values. After an error, @report gives the reason in words. Any @report
 * may be NULL.
 */
#ifndef KGMP_TLS_H
#define KGMP_TLS_H

#include <kgmp/task.h>
#include <kgmp/tls_abi.h>

/*
 * The handle of a configuration: a certificate, whom to trust, and which protocols to offer. It is
 * positive, and serves any number of connections.
 */
typedef long kgmp_tls;

/**
 * struct kgmp_tls_options - the settings of a configuration. Any field may be 0.
 * @certificate: A PEM file: this end's certificate, and then its chain. A server needs one.
 * @key: A PEM file with the private key, unless the key is in @certificate.
 * @authorities: A PEM file or a hashed directory of the certificates to trust. If it is NULL, a
 *	client trusts the system's. If it is set, a server demands a certificate from each client.
 * @protocols: The protocols to offer by ALPN, the preferred one first, as in "h2,http/1.1".
 * @flags: KGMP_TLS_NO_VERIFY, KGMP_TLS_IN_OWNER, KGMP_TLS_ONLY_1_3.
 */
struct kgmp_tls_options {
	const char *certificate;
	const char *key;
	const char *authorities;
	const char *protocols;
	unsigned int flags;
};

/* These make a configuration, and read its files at once. A client's @options may be NULL. */
kgmp_tls kgmp_tls_server(const struct kgmp_tls_options *options, struct kgmp_tls_report *report);
kgmp_tls kgmp_tls_client(const struct kgmp_tls_options *options, struct kgmp_tls_report *report);
/* Frees a configuration. Its connections, and handshakes that have begun, go on. */
int kgmp_tls_free(kgmp_tls tls);

/*
 * These make the handshake on a connected socket. Interruptible. After an error the socket can only
 * be closed. @name is the host name or IP address that the server's certificate must have.
 */
int kgmp_tls_accept(kgmp_tls server, int fd, struct kgmp_tls_report *report);
int kgmp_tls_connect(kgmp_tls client, int fd, const char *name, struct kgmp_tls_report *report);

/* Calls kgmp_dial(), then kgmp_tls_connect() with the host in @address. Returns the socket. */
int kgmp_tls_dial(kgmp_tls client, const char *address, struct kgmp_tls_report *report);

#endif
