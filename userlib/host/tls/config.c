// SPDX-License-Identifier: MIT
/*
 * Makes an OpenSSL context from a task's settings. The system's policy picks ciphers and key sizes.
 */
#include <stdlib.h>
#include <string.h>

#include "session.h"

#define KNOWN_FLAGS (KGMP_TLS_NO_VERIFY | KGMP_TLS_IN_OWNER | KGMP_TLS_ONLY_1_3)
#define TERMINATE(text) ((text)[sizeof(text) - 1] = 0)

void config_destroy(struct handle *handle)
{
	struct config *config = (struct config *)handle;

	openssl.SSL_CTX_free(config->context);
	free(config);
}

static bool is_protocol(const char *name, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (name[i] <= ' ' || name[i] > '~')
			return false;
	}
	return length && length < sizeof(((struct kgmp_tls_report *)NULL)->protocol);
}

/* Converts a list with commas to ALPN's format, in which each name follows its length. */
static bool parse_protocols(struct config *config, const char *list)
{
	for (bool more = *list; more;) {
		size_t length = strcspn(list, ",");

		if (!is_protocol(list, length))
			return false;
		config->protocols[config->protocols_size++] = (unsigned char)length;
		memcpy(config->protocols + config->protocols_size, list, length);
		config->protocols_size += length;
		more = list[length];
		list += length + 1;
	}
	return true;
}

static int choose_protocol(SSL *ssl, const unsigned char **chosen, unsigned char *size,
			   const unsigned char *offered, unsigned int offered_size, void *arg)
{
	const struct config *config = arg;

	(void)ssl;
	if (openssl.SSL_select_next_proto((unsigned char **)chosen, size, config->protocols,
					  config->protocols_size, offered,
					  offered_size) != OPENSSL_NPN_NEGOTIATED)
		return SSL_TLSEXT_ERR_ALERT_FATAL;
	return SSL_TLSEXT_ERR_OK;
}

static void set_behaviour(SSL_CTX *context, unsigned int flags)
{
	long oldest = flags & KGMP_TLS_ONLY_1_3 ? TLS1_3_VERSION : TLS1_2_VERSION;

	if (openssl.SSL_CTX_ctrl(context, SSL_CTRL_GET_MIN_PROTO_VERSION, 0, NULL) < oldest)
		openssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_MIN_PROTO_VERSION, oldest, NULL);
	openssl.SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION);
	openssl.SSL_CTX_clear_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_ENABLE_KTLS);
	openssl.SSL_CTX_ctrl(context, SSL_CTRL_MODE,
			     SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
				     SSL_MODE_RELEASE_BUFFERS,
			     NULL);
	/* Clients resume sessions by tickets, which unlike a cache take no memory here. */
	openssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_SESS_CACHE_MODE, SSL_SESS_CACHE_OFF, NULL);
}

static bool set_up_server(struct config *config, bool demands_certificate)
{
	static const unsigned char name[] = "kgmp";

	if (demands_certificate)
		openssl.SSL_CTX_set_verify(config->context,
					   SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
	if (config->protocols_size)
		openssl.SSL_CTX_set_alpn_select_cb(config->context, choose_protocol, config);
	return openssl.SSL_CTX_set_session_id_context(config->context, name, sizeof(name));
}

static bool set_up_client(struct config *config, bool has_authorities)
{
	if (config->verifies) {
		openssl.SSL_CTX_set_verify(config->context, SSL_VERIFY_PEER, NULL);
		if (!has_authorities && !openssl.SSL_CTX_set_default_verify_paths(config->context))
			return false;
	}
	/* Unlike the others, SSL_CTX_set_alpn_protos() returns 0 for success. */
	return !config->protocols_size ||
	       !openssl.SSL_CTX_set_alpn_protos(config->context, config->protocols,
						config->protocols_size);
}

static const char *find_mistake(const struct kgmp_tls_settings *settings)
{
	if (settings->flags & ~KNOWN_FLAGS)
		return "an unknown flag is set";
	if (settings->is_server && !*settings->certificate)
		return "a server needs a certificate";
	if (*settings->key && !*settings->certificate)
		return "there is a key, but no certificate";
	if (settings->flags & KGMP_TLS_NO_VERIFY && (settings->is_server || *settings->authorities))
		return "KGMP_TLS_NO_VERIFY is for a client that names no authorities";
	return NULL;
}

static int config_fill(struct config *config, const struct kgmp_tls_settings *settings,
		       struct kgmp_tls_report *report)
{
	bool has_authorities = *settings->authorities;

	if (!parse_protocols(config, settings->protocols))
		return report_error(report, -EINVAL,
				    "'%s' is not a list of protocols such as 'h2,http/1.1'",
				    settings->protocols);
	config->is_server = settings->is_server;
	config->verifies = !(settings->flags & KGMP_TLS_NO_VERIFY);
	config->in_owner = settings->flags & KGMP_TLS_IN_OWNER;
	config->context = openssl.SSL_CTX_new(openssl.TLS_method());
	if (!config->context || !(config->is_server ? set_up_server(config, has_authorities) :
						      set_up_client(config, has_authorities)))
		return report_error(report, -ENOMEM, "OpenSSL fails: %s", openssl_reason());
	set_behaviour(config->context, settings->flags);
	offload_configure(config->context);
	return credentials_load(config->context, settings, report);
}

long tls_configure(struct tls_owner *owner, const struct kgmp_tls_settings *shared,
		   struct kgmp_tls_report *report)
{
	/* A task can change *@shared at any time, so only a copy is checked and used. */
	struct kgmp_tls_settings settings = *shared;
	const char *problem = find_mistake(&settings);
	struct config *config;
	int err;

	if (problem)
		return report_error(report, -EINVAL, "%s", problem);
	problem = openssl_load();
	if (problem)
		return report_error(report, -ELIBACC, "TLS needs OpenSSL 3: %s", problem);
	TERMINATE(settings.certificate);
	TERMINATE(settings.key);
	TERMINATE(settings.authorities);
	TERMINATE(settings.protocols);

	config = calloc(1, sizeof(*config));
	if (!config)
		return -ENOMEM;
	config->handle = (struct handle){ .refs = 1, .destroy = config_destroy };
	openssl.ERR_clear_error();
	err = config_fill(config, &settings, report);
	if (!err)
		return handle_add(owner, &config->handle);
	handle_put(&config->handle);
	return err;
}
