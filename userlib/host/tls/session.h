/* SPDX-License-Identifier: MIT */
/* What the files of this directory share. */
#ifndef KGMP_HOST_TLS_SESSION_H
#define KGMP_HOST_TLS_SESSION_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "openssl.h"
#include "tls.h"

/**
 * struct handle - the first member of each object that a task names by a number
 * @id: That number.
 * @refs: The reference count. The owner's tree holds one, and so does each call under way.
 * @destroy: Frees the enclosing object, and also identifies its type.
 */
struct handle {
	long id;
	atomic_int refs;
	void (*destroy)(struct handle *handle);
};

/**
 * struct config - the configuration that a kgmp_tls names
 * @handle: First.
 * @context: OpenSSL's context.
 * @is_server: As in the settings.
 * @verifies: A client checks its server's certificate.
 * @in_owner: Connections use a relay, because the settings say so or the kernel has no TLS.
 * @protocols: The protocols to offer, in ALPN's format.
 * @protocols_size: The number of bytes in @protocols.
 */
struct config {
	struct handle handle;
	SSL_CTX *context;
	bool is_server;
	bool verifies;
	atomic_bool in_owner;
	unsigned char protocols[256];
	unsigned int protocols_size;
};

/**
 * struct wire - the socket that carries the records. No call on it waits.
 * @fd: The socket. It is valid during a step of the handshake, or for a relay's life.
 * @error: Why no more can be received: a positive errno, or 0.
 * @deaf: A send has failed. Later sends are dropped, so that OpenSSL still reads what the peer
 *	sent.
 * @calls_left: The system calls left in this turn. At 0 the wire reports that it is not ready, so
 *	that one peer cannot keep a thread to itself.
 */
struct wire {
	int fd;
	int error;
	bool deaf;
	int calls_left;
};

#define WIRE_TURN 64

/**
 * struct direction - what the kernel must know to take over sending or receiving
 * @records: How many records have passed under the present key.
 * @secret: The secret of TLS 1.3's application traffic.
 * @secret_size: Its size, or 0 until the secret is known.
 */
struct direction {
	uint64_t records;
	unsigned char secret[EVP_MAX_MD_SIZE];
	size_t secret_size;
};

/**
 * struct session - one connection
 * @handle: First.
 * @lock: Is held during each call that a task makes on the session.
 * @config: Its configuration, to which it holds a reference.
 * @ssl: OpenSSL's connection.
 * @wire: Its socket.
 * @cookie: The socket's SO_COOKIE, which tells it from a later socket with the same descriptor.
 * @state: How far it has got.
 * @for_kernel: The kernel's TLS is attached to the socket, and lacks only the keys.
 * @directions: Receiving, then sending.
 */
struct session {
	struct handle handle;
	pthread_mutex_t lock;
	struct config *config;
	SSL *ssl;
	struct wire wire;
	uint64_t cookie;
	enum {
		SHAKING_HANDS,
		AWAITING_RELAY,
		SPENT
	} state;
	bool for_kernel;
	struct direction directions[2];
};

static inline struct session *session_of(const SSL *ssl)
{
	return openssl.SSL_get_ex_data(ssl, 0);
}

/* handles.c */
/* Takes over the caller's reference, even if it fails. Returns the id. */
long handle_add(struct tls_owner *owner, struct handle *handle);
/* Returns a new reference, or NULL unless @id names a handle whose destructor is @destroy. */
struct handle *handle_get(struct tls_owner *owner, long id, void (*destroy)(struct handle *));
void handle_put(struct handle *handle);

/* config.c */
void config_destroy(struct handle *handle);

/* credentials.c */
int credentials_load(SSL_CTX *context, const struct kgmp_tls_settings *settings,
		     struct kgmp_tls_report *report);

/* wire.c */
BIO *wire_bio(struct wire *wire);
/* 0 if @fd is no socket. */
uint64_t socket_cookie(int fd);

/* offload.c */
void offload_configure(SSL_CTX *context);
void offload_prepare(struct session *session, int fd);
/* Tries to give the kernel the keys. Returns KGMP_TLS_KERNEL_*, KGMP_TLS_RELAYED or an error. */
long offload_finish(struct session *session);

/* relay.c */
/* Takes a reference to @session. Returns the task's end of the socket pair. */
long relay_start(struct tls_owner *owner, struct session *session, int wire);

/* report.c */
/* Returns @err. */
__attribute__((format(printf, 3, 4))) int report_error(struct kgmp_tls_report *report, int err,
						       const char *format, ...);
int report_failed_handshake(struct kgmp_tls_report *report, const struct session *session);
void report_connection(struct kgmp_tls_report *report, const struct session *session);
/* Whether this thread's error is an alert from the peer. */
bool failed_by_alert(void);

#endif
