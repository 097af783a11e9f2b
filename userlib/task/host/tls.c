// SPDX-License-Identifier: MIT
/*
 * <kgmp/tls.h>. The owner runs OpenSSL for each step of a handshake, and the task waits for the
 * socket between the steps.
 */
#include <kgmp/tls.h>
#include <poll.h>
#include <stdlib.h>

#include "address.h"

#define ROOM(report) ((report) ? sizeof(*(report)) : 0)
#define COPY_OPTION(name) copy_text(settings->name, sizeof(settings->name), options->name)

/* Returns the caller's errno, for finish_call(). */
static int begin_call(struct kgmp_tls_report *report)
{
	if (report)
		*report = (struct kgmp_tls_report){};
	return errno;
}

static long refuse(struct kgmp_tls_report *report, long err, const char *why)
{
	if (report && !*report->error)
		strncat(report->error, why, sizeof(report->error) - 1);
	return err;
}

static long finish_call(struct kgmp_tls_report *report, long result, int saved_errno)
{
	if (result < 0)
		refuse(report, result, strerror((int)-result));
	errno = saved_errno;
	return result;
}

static bool copy_text(char *to, size_t room, const char *text)
{
	return !text || memccpy(to, text, 0, room);
}

static kgmp_tls configure(const struct kgmp_tls_options *options, bool is_server,
			  struct kgmp_tls_report *report)
{
	static const struct kgmp_tls_options defaults;
	int saved_errno = begin_call(report);
	struct kgmp_tls_settings *settings = calloc(1, sizeof(*settings));
	long result;

	if (!settings)
		return finish_call(report, -ENOMEM, saved_errno);
	options = options ?: &defaults;
	settings->is_server = is_server;
	settings->flags = options->flags;
	if (!COPY_OPTION(certificate) || !COPY_OPTION(key) || !COPY_OPTION(authorities))
		result = -ENAMETOOLONG;
	else if (!COPY_OPTION(protocols))
		result = refuse(report, -EINVAL, "the protocols take more than 255 characters");
	else if (options->authorities && !*options->authorities)
		result = refuse(report, -ENOENT, "the path of the authorities is empty");
	else
		result = host_wait(KGMP_HOST_TLS_CONFIGURE, settings, report, ROOM(report));
	free(settings);
	return finish_call(report, result, saved_errno);
}

kgmp_tls kgmp_tls_server(const struct kgmp_tls_options *options, struct kgmp_tls_report *report)
{
	return configure(options, true, report);
}

kgmp_tls kgmp_tls_client(const struct kgmp_tls_options *options, struct kgmp_tls_report *report)
{
	return configure(options, false, report);
}

int kgmp_tls_free(kgmp_tls tls)
{
	return (int)host_call(KGMP_HOST_TLS_FREE, tls);
}

static long await(int fd, short events)
{
	struct pollfd file = { .fd = fd, .events = events };

	if (poll(&file, 1, -1) < 0)
		return -errno;
	return file.revents & POLLNVAL ? -EBADF : 0;
}

static long switch_to_relay(int fd, long session)
{
	int relayed = (int)host_call(KGMP_HOST_TLS_RELAY, fd, session);
	long err;

	if (relayed < 0)
		return relayed;
	err = __kgmp_trap(KGMP_TRAP_TLS_ATTACH, relayed, KGMP_TLS_RELAYED);
	if (!err && dup2(relayed, fd) < 0)
		err = -errno;
	close(relayed);
	return err;
}

static long take_steps(int fd, long session, struct kgmp_tls_report *report)
{
	for (;;) {
		long result = host_wait(KGMP_HOST_TLS_STEP, fd, session, report, ROOM(report));

		if (result == KGMP_TLS_RELAYED)
			return switch_to_relay(fd, session);
		if (result == KGMP_TLS_KERNEL_1_2 || result == KGMP_TLS_KERNEL_1_3)
			return __kgmp_trap(KGMP_TRAP_TLS_ATTACH, fd, result);
		if (result > 0)
			result = await(fd, result == KGMP_TLS_AWAIT_READABLE ? POLLIN : POLLOUT);
		if (result)
			return result;
	}
}

/* @name is NULL for a server. */
static long shake_hands(kgmp_tls tls, int fd, const char *name, struct kgmp_tls_report *report)
{
	long session = host_wait(KGMP_HOST_TLS_BEGIN, fd, tls, name, name ? strlen(name) + 1 : 0);
	long err;

	if (session == -EDESTADDRREQ)
		return refuse(report, -EINVAL, "the server's name is missing or malformed");
	if (session == -ENOKEY)
		return refuse(report, -EINVAL,
			      name ? "the handle is not from kgmp_tls_client()" :
				     "the handle is not from kgmp_tls_server()");
	if (session < 0)
		return session;
	err = take_steps(fd, session, report);
	if (err)
		host_call(KGMP_HOST_TLS_FREE, session);
	return err;
}

int kgmp_tls_accept(kgmp_tls server, int fd, struct kgmp_tls_report *report)
{
	int saved_errno = begin_call(report);
	/* Waiting for the first byte here means that a silent client costs the owner nothing. */
	long err = fd < 0 ? -EBADF : await(fd, POLLIN);

	return (int)finish_call(report, err ?: shake_hands(server, fd, NULL, report), saved_errno);
}

int kgmp_tls_connect(kgmp_tls client, int fd, const char *name, struct kgmp_tls_report *report)
{
	int saved_errno = begin_call(report);

	return (int)finish_call(report, shake_hands(client, fd, name ?: "", report), saved_errno);
}

static long dial(kgmp_tls client, const char *address, struct kgmp_tls_report *report)
{
	char host[MAX_HOST];
	long err;
	int fd;

	if (is_unix(address) || !__kgmp_split_address(address, host))
		return refuse(report, -EINVAL, "the address is not of the form host:port");
	/* No certificate names an IPv6 address's zone. */
	*strchrnul(host, '%') = 0;
	fd = kgmp_dial(address);
	if (fd < 0)
		return fd;
	err = shake_hands(client, fd, *host ? host : "localhost", report);
	if (err)
		close(fd);
	return err ?: fd;
}

int kgmp_tls_dial(kgmp_tls client, const char *address, struct kgmp_tls_report *report)
{
	int saved_errno = begin_call(report);

	return (int)finish_call(report, dial(client, address, report), saved_errno);
}
