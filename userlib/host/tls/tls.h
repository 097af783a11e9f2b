/* SPDX-License-Identifier: MIT */
/*
 * The owner's side of TLS: see <kgmp/tls_abi.h>, and <kgmp/hostcall.h> for the calls. This code
 * knows nothing of the module, so native builds link it too.
 *
 * OpenSSL makes each handshake, and the kernel's TLS then takes over the socket if it can. If not,
 * the connection gets a relay: the task reads and writes plain text on one end of a socket pair,
 * and a thread of the owner moves it between the other end and the real socket, called the wire.
 *
 * Descriptors are this process's, and the calls do not close them. Errors are negative errnos.
 */
#ifndef KGMP_HOST_TLS_H
#define KGMP_HOST_TLS_H

#include <kgmp/tls_abi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

/**
 * struct tls_owner - one runtime's TLS state
 * @lock: Guards the rest.
 * @handles: A tree of its configurations, and of the sessions that are in their handshake.
 * @last_handle: The last id that was given out. No id is used twice.
 * @relays: The relay thread, or NULL until a connection needs it.
 */
struct tls_owner {
	pthread_mutex_t lock;
	void *handles;
	long last_handle;
	struct relays *_Atomic relays;
};

#define TLS_OWNER_INITIALIZER { .lock = PTHREAD_MUTEX_INITIALIZER }

long tls_configure(struct tls_owner *owner, const struct kgmp_tls_settings *shared,
		   struct kgmp_tls_report *report);
/* In tls_begin(), @id names a configuration. In tls_step() and tls_relay(), it names a session. */
long tls_begin(struct tls_owner *owner, int fd, long id, const char *name, size_t name_size);
long tls_step(struct tls_owner *owner, int fd, long id, struct kgmp_tls_report *report);
long tls_relay(struct tls_owner *owner, int fd, long id);
long tls_free(struct tls_owner *owner, long id);

/* If @fd is a task's end of a relay, a new descriptor for that relay's wire; otherwise -1. */
int tls_wire_of(struct tls_owner *owner, int fd);

/* Whether a socket option is about the connection, and not about how a task waits for it. */
static inline bool tls_is_wire_option(int level, int name)
{
	return level != SOL_SOCKET || name == SO_KEEPALIVE || name == SO_DOMAIN ||
	       name == SO_PROTOCOL || name == SO_PEERCRED || name == SO_PRIORITY || name == SO_MARK;
}

/* Lets the relays send what tasks have written, and ends them. */
void tls_end_relays(struct tls_owner *owner);
/* The same, and frees everything else too. No other call may be under way. */
void tls_end(struct tls_owner *owner);

#endif
