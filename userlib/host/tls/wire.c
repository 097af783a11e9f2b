// SPDX-License-Identifier: MIT
/*
 * The BIO through which OpenSSL reaches a socket. OpenSSL's own socket BIO would need O_NONBLOCK,
 * which would change the task's file.
 */
#include <sys/socket.h>

#include "session.h"

static BIO_METHOD *method;

static bool take_turn(BIO *bio, struct wire *wire)
{
	openssl.BIO_clear_flags(bio, BIO_FLAGS_RWS | BIO_FLAGS_SHOULD_RETRY);
	if (!wire->calls_left)
		return false;
	wire->calls_left--;
	return true;
}

static int try_later(BIO *bio, int direction)
{
	openssl.BIO_set_flags(bio, direction | BIO_FLAGS_SHOULD_RETRY);
	return -1;
}

static int wire_read(BIO *bio, char *buffer, int size)
{
	struct wire *wire = openssl.BIO_get_data(bio);
	ssize_t count;

	if (!take_turn(bio, wire))
		return try_later(bio, BIO_FLAGS_READ);
	count = recv(wire->fd, buffer, (size_t)size, MSG_DONTWAIT);
	if (count > 0)
		return (int)count;
	if (count && errno == EAGAIN)
		return try_later(bio, BIO_FLAGS_READ);
	/* OpenSSL reads nothing after a close_notify, so any end that it sees is too early. */
	wire->error = count ? errno : ECONNRESET;
	return -1;
}

static int wire_write(BIO *bio, const char *bytes, int size)
{
	struct wire *wire = openssl.BIO_get_data(bio);
	ssize_t count = -1;

	if (!take_turn(bio, wire))
		return try_later(bio, BIO_FLAGS_WRITE);
	if (!wire->deaf)
		count = send(wire->fd, bytes, (size_t)size, MSG_DONTWAIT | MSG_NOSIGNAL);
	if (count >= 0)
		return (int)count;
	if (!wire->deaf && errno == EAGAIN)
		return try_later(bio, BIO_FLAGS_WRITE);
	wire->deaf = true;
	return size;
}

static long wire_control(BIO *bio, int command, long number, void *pointer)
{
	(void)bio, (void)number, (void)pointer;
	return command == BIO_CTRL_FLUSH;
}

static void make_method(void)
{
	method = openssl.BIO_meth_new(openssl.BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "kgmp");
	if (!method)
		return;
	openssl.BIO_meth_set_read(method, wire_read);
	openssl.BIO_meth_set_write(method, wire_write);
	openssl.BIO_meth_set_ctrl(method, wire_control);
}

BIO *wire_bio(struct wire *wire)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	BIO *bio;

	pthread_once(&once, make_method);
	bio = method ? openssl.BIO_new(method) : NULL;
	if (bio) {
		openssl.BIO_set_data(bio, wire);
		openssl.BIO_set_init(bio, 1);
	}
	return bio;
}

uint64_t socket_cookie(int fd)
{
	uint64_t cookie = 0;

	getsockopt(fd, SOL_SOCKET, SO_COOKIE, &cookie, &(socklen_t){ sizeof(cookie) });
	return cookie;
}
