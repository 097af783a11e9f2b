// SPDX-License-Identifier: MIT
/* Puts a handshake's outcome into words. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "session.h"

#define SET_TEXT(field, text, length) set_text(field, sizeof(field), text, length)

/* Peers choose some of these texts, and programs will print them. */
static void make_printable(char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (text[i] < ' ' || text[i] > '~')
			text[i] = '?';
	}
}

/* A name that was cut short could pass for another, so one that does not fit is left out. */
static void set_text(char *field, size_t room, const void *text, size_t length)
{
	if (!length || length >= room)
		return;
	memcpy(field, text, length);
	field[length] = 0;
	make_printable(field, length);
}

int report_error(struct kgmp_tls_report *report, int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(report->error, sizeof(report->error), format, args);
	va_end(args);
	return err;
}

static int reason_of_ssl(void)
{
	unsigned long error = openssl.ERR_peek_error();

	return ERR_GET_LIB(error) == ERR_LIB_SSL ? ERR_GET_REASON(error) : 0;
}

bool failed_by_alert(void)
{
	int reason = reason_of_ssl();

	return reason >= SSL_AD_REASON_OFFSET && reason <= SSL_AD_REASON_OFFSET + UINT8_MAX;
}

static bool failed_by_garbage(void)
{
	switch (reason_of_ssl()) {
	case SSL_R_HTTP_REQUEST:
	case SSL_R_HTTPS_PROXY_REQUEST:
	case SSL_R_PACKET_LENGTH_TOO_LONG:
	case SSL_R_UNKNOWN_PROTOCOL:
	case SSL_R_WRONG_VERSION_NUMBER:
		return true;
	default:
		return false;
	}
}

int report_failed_handshake(struct kgmp_tls_report *report, const struct session *session)
{
	long verdict = openssl.SSL_get_verify_result(session->ssl);
	int wire_error = session->wire.error;

	if (verdict != X509_V_OK && session->config->verifies)
		return report_error(report,
				    verdict == X509_V_ERR_CERT_HAS_EXPIRED ? -EKEYEXPIRED :
									     -EKEYREJECTED,
				    "the peer's certificate is refused: %s",
				    openssl.X509_verify_cert_error_string(verdict));
	if (wire_error && wire_error != ECONNRESET)
		return report_error(report, -wire_error, "%s", strerror(wire_error));
	if (wire_error || !openssl.ERR_peek_error())
		return report_error(report, -ECONNRESET, "the peer hung up during the handshake");
	if (failed_by_alert())
		return report_error(report, -ECONNABORTED, "the peer refuses the handshake: %s",
				    openssl_reason());
	return report_error(report, -EPROTO, "%s: %s",
			    failed_by_garbage() ? "the peer does not speak TLS" :
						  "the handshake has failed",
			    openssl_reason());
}

static void report_peer(struct kgmp_tls_report *report, const SSL *ssl)
{
	X509 *certificate = openssl.SSL_get0_peer_certificate(ssl);
	char *text;
	BIO *bio;

	if (!certificate || !(openssl.SSL_get_verify_mode(ssl) & SSL_VERIFY_PEER))
		return;
	bio = openssl.BIO_new(openssl.BIO_s_mem());
	if (bio && openssl.X509_NAME_print_ex(bio, openssl.X509_get_subject_name(certificate), 0,
					      XN_FLAG_RFC2253) > 0) {
		long length = openssl.BIO_ctrl(bio, BIO_CTRL_INFO, 0, (void *)&text);

		SET_TEXT(report->peer, text, (size_t)length);
	}
	openssl.BIO_free(bio);
}

void report_connection(struct kgmp_tls_report *report, const struct session *session)
{
	const SSL *ssl = session->ssl;
	const char *cipher = openssl.SSL_CIPHER_standard_name(openssl.SSL_get_current_cipher(ssl));
	const char *name = openssl.SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
	const unsigned char *protocol;
	unsigned int length;

	report->version = (__u32)openssl.SSL_version(ssl);
	SET_TEXT(report->cipher, cipher, cipher ? strlen(cipher) : 0);
	SET_TEXT(report->server_name, name, name ? strlen(name) : 0);
	openssl.SSL_get0_alpn_selected(ssl, &protocol, &length);
	SET_TEXT(report->protocol, protocol, length);
	report_peer(report, ssl);
}
