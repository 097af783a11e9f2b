// SPDX-License-Identifier: MIT
/*
 * Moves one relay's bytes. In each direction it peeks at the input, writes it, and only then
 * consumes what was written, so a relay keeps no buffer of its own.
 */
#include <poll.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>

#include "pump.h"

#define RECORD_SIZE SSL3_RT_MAX_PLAIN_LENGTH

/*
 * Tells the task how the stream has ended, by binding a name: see struct kgmp_tls_ending. If that
 * fails, the task sees the stream as cut short.
 */
static void tell_ending(struct pump *pump, int error)
{
	struct kgmp_tls_ending ending = { .family = AF_UNIX,
					  .prefix = __KGMP_TLS_ENDING_PREFIX,
					  .error = (__u32)error };

	if (getrandom(ending.unique, sizeof(ending.unique), GRND_INSECURE) > 0)
		/* NOLINTNEXTLINE(bugprone-unused-return-value) */
		(void)bind(pump->plain, (struct sockaddr *)&ending, sizeof(ending));
	shutdown(pump->plain, SHUT_WR);
	pump->received_all = true;
}

/* Handles a call of OpenSSL that has moved nothing. Always returns false, for "no progress". */
static bool stall(struct pump *pump, int result)
{
	int outcome = openssl.SSL_get_error(pump->session->ssl, result);

	if (outcome == SSL_ERROR_WANT_READ || outcome == SSL_ERROR_WANT_WRITE)
		return false;
	if (outcome == SSL_ERROR_ZERO_RETURN && !pump->received_all) {
		tell_ending(pump, 0);
		return false;
	}
	tell_ending(pump, pump->session->wire.error ?: failed_by_alert() ? ECONNABORTED : EBADMSG);
	pump->sent_all = true;
	return false;
}

static bool receive_record(struct pump *pump)
{
	SSL *ssl = pump->session->ssl;
	char text[RECORD_SIZE];
	ssize_t count;

	if (pump->received_all)
		return false;
	count = openssl.SSL_peek(ssl, text, sizeof(text));
	if (count <= 0)
		return stall(pump, (int)count);
	count = send(pump->plain, text, (size_t)count, MSG_DONTWAIT | MSG_NOSIGNAL);
	if (count > 0)
		return openssl.SSL_read(ssl, text, (int)count) > 0;
	if (errno != EAGAIN)
		tell_ending(pump, errno == EPIPE ? 0 : errno);
	return false;
}

static bool send_close_notify(struct pump *pump)
{
	int result = openssl.SSL_shutdown(pump->session->ssl);

	if (result < 0)
		return stall(pump, result);
	shutdown(pump->session->wire.fd, SHUT_WR);
	pump->sent_all = true;
	return false;
}

static bool send_record(struct pump *pump)
{
	char text[RECORD_SIZE];
	ssize_t count;

	if (pump->sent_all)
		return false;
	if (pump->session->wire.deaf)
		shutdown(pump->plain, SHUT_RD);
	count = recv(pump->plain, text, sizeof(text), MSG_DONTWAIT | MSG_PEEK);
	if (count < 0 && errno == EAGAIN)
		return false;
	/* If the task closed with input unread, ECONNRESET follows the last byte that it wrote. */
	if (count <= 0)
		return send_close_notify(pump);
	count = openssl.SSL_write(pump->session->ssl, text, (int)count);
	if (count <= 0)
		return stall(pump, (int)count);
	return recv(pump->plain, text, (size_t)count, MSG_DONTWAIT) > 0;
}

static bool task_has_left(const struct pump *pump)
{
	struct pollfd plain = { .fd = pump->plain };

	return poll(&plain, 1, 0) > 0;
}

enum pump_state pump_run(struct pump *pump)
{
	struct wire *wire = &pump->session->wire;
	bool moved = true;

	openssl.ERR_clear_error();
	wire->calls_left = WIRE_TURN;
	while (moved && wire->calls_left) {
		moved = receive_record(pump);
		moved |= send_record(pump);
	}
	if (pump->sent_all && (pump->received_all || task_has_left(pump)))
		return PUMP_DONE;
	return wire->calls_left ? PUMP_WAITING : PUMP_READY;
}

void pump_wind_down(struct pump *pump)
{
	shutdown(pump->plain, SHUT_RDWR);
}
