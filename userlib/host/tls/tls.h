/* SPDX-License-Identifier: MIT */
/*
 * The owner's side of TLS: see <kgmp/tls_abi.h>, and <kgmp/hostcall.h> for the calls. It knows
 * nothing of the module, so native builds link it too. Descriptors are this process's, and are only
 * borrowed. Errors are negative errnos.
 */
#ifndef KGMP_HOST_TLS_H
#define KGMP_HOST_TLS_H

#include <kgmp/tls_abi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

/**
 * struct tls_owner - all that one runtime has of TLS
 * @lock: Guards the rest.
 * @handles: A tree of its configurations, and of the sessions that are in their handshake.
 * @last_handle: None is given twice.
 * @relays: NULL until a connection needs one.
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
/* Its @id is a configuration's. That of a step or a relay is a session's. */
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
/* The same, and frees all else. No call may be under way. */
void tls_end(struct tls_owner *owner);

#endif
