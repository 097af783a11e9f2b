// SPDX-License-Identifier: MIT
/* A session's handshake, up to the point where the kernel or a relay takes the connection. */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "session.h"

#define MAX_NAME 256

static void session_destroy(struct handle *handle)
{
	struct session *session = (struct session *)handle;

	openssl.SSL_free(session->ssl);
	handle_put(&session->config->handle);
	explicit_bzero(session->directions, sizeof(session->directions));
	free(session);
}

/* OpenSSL would take a leading dot for "any name below". */
static bool is_host_name(const char *name)
{
	if (!*name || *name == '.')
		return false;
	while (*name > ' ' && *name <= '~' && *name != '*')
		name++;
	return !*name;
}

static int expect_name(struct session *session, const char *shared, size_t size)
{
	X509_VERIFY_PARAM *checks = openssl.SSL_get0_param(session->ssl);
	char name[MAX_NAME];
	size_t length;

	if (size > sizeof(name))
		return -EDESTADDRREQ;
	memcpy(name, shared, size);
	name[size - 1] = 0;
	length = strlen(name);
	if (!length && !session->config->verifies)
		return 0;
	/* By RFC 6066, SNI carries neither an address nor the dot that ends an absolute name. */
	if (openssl.X509_VERIFY_PARAM_set1_ip_asc(checks, name))
		return 0;
	if (length && name[length - 1] == '.')
		name[length - 1] = 0;
	if (!is_host_name(name))
		return -EDESTADDRREQ;
	openssl.X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
	if (!openssl.X509_VERIFY_PARAM_set1_host(checks, name, 0) ||
	    !openssl.SSL_ctrl(session->ssl, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
			      name))
		return -ENOMEM;
	return 0;
}

static int session_fill(struct session *session, const char *name, size_t name_size)
{
	BIO *bio;

	session->ssl = openssl.SSL_new(session->config->context);
	if (!session->ssl || !openssl.SSL_set_ex_data(session->ssl, 0, session))
		return -ENOMEM;
	bio = wire_bio(&session->wire);
	if (!bio)
		return -ENOMEM;
	openssl.SSL_set_bio(session->ssl, bio, bio);
	if (session->config->is_server) {
		openssl.SSL_set_accept_state(session->ssl);
		return 0;
	}
	openssl.SSL_set_connect_state(session->ssl);
	return expect_name(session, name, name_size);
}

static int check_socket(int fd)
{
	int type;

	if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){ sizeof(type) }))
		return -errno;
	return type == SOCK_STREAM ? 0 : -EPROTOTYPE;
}

long tls_begin(struct tls_owner *owner, int fd, long id, const char *name, size_t name_size)
{
	struct session *session;
	struct config *config;
	int err = check_socket(fd);

	if (err)
		return err;
	config = (struct config *)handle_get(owner, id, config_destroy);
	if (!config)
		return -ENOKEY;
	session = malloc(sizeof(*session));
	if (!session) {
		handle_put(&config->handle);
		return -ENOMEM;
	}
	*session = (struct session){
		.handle = { .refs = 1, .destroy = session_destroy },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.config = config,
		.cookie = socket_cookie(fd),
	};
	err = config->is_server == !name_size ? session_fill(session, name, name_size) : -ENOKEY;
	if (err) {
		handle_put(&session->handle);
		return err;
	}
	offload_prepare(session, fd);
	return handle_add(owner, &session->handle);
}

static void session_leave(struct session *session)
{
	pthread_mutex_unlock(&session->lock);
	handle_put(&session->handle);
}

/* Locks the session. Returns NULL unless it is in @state and @fd is still its socket. */
static struct session *session_enter(struct tls_owner *owner, int fd, long id, unsigned int state)
{
	struct session *session = (struct session *)handle_get(owner, id, session_destroy);

	if (!session)
		return NULL;
	pthread_mutex_lock(&session->lock);
	if (session->state == state && session->cookie == socket_cookie(fd))
		return session;
	session_leave(session);
	return NULL;
}

static long finish(struct session *session, struct kgmp_tls_report *report)
{
	long result = offload_finish(session);

	if (result < 0)
		return report_error(report, (int)result, "the kernel refuses the keys: %s",
				    strerror((int)-result));
	report_connection(report, session);
	report->in_kernel = result != KGMP_TLS_RELAYED;
	if (result == KGMP_TLS_RELAYED)
		session->state = AWAITING_RELAY;
	return result;
}

static long step(struct session *session, struct kgmp_tls_report *report)
{
	int outcome;

	openssl.ERR_clear_error();
	outcome = openssl.SSL_get_error(session->ssl, openssl.SSL_do_handshake(session->ssl));
	if (outcome == SSL_ERROR_WANT_READ)
		return KGMP_TLS_AWAIT_READABLE;
	if (outcome == SSL_ERROR_WANT_WRITE)
		return KGMP_TLS_AWAIT_WRITABLE;
	session->state = SPENT;
	return outcome ? report_failed_handshake(report, session) : finish(session, report);
}

long tls_step(struct tls_owner *owner, int fd, long id, struct kgmp_tls_report *report)
{
	struct session *session = session_enter(owner, fd, id, SHAKING_HANDS);
	long result;

	if (!session)
		return -EBADF;
	session->wire.fd = fd;
	session->wire.calls_left = WIRE_TURN;
	result = step(session, report);
	if (session->state == SPENT)
		tls_free(owner, id);
	session_leave(session);
	return result;
}

long tls_relay(struct tls_owner *owner, int fd, long id)
{
	struct session *session = session_enter(owner, fd, id, AWAITING_RELAY);
	long result;

	if (!session)
		return -EBADF;
	session->state = SPENT;
	result = relay_start(owner, session, fd);
	tls_free(owner, id);
	session_leave(session);
	return result;
}
