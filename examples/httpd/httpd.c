// SPDX-License-Identifier: MIT
/*
 * A web server for static files, by RFC 9110 and 9112. It follows no symbolic link, and sees a
 * change to a file within a second. On SIGTERM it stops accepting, finishes the requests that are
 * under way, and exits; a second SIGTERM ends it at once.
 *
 *	kgmp build -o httpd.kgmp *.c
 *	kgmp run httpd.kgmp 127.0.0.1:8080 /srv/www
 *	kgmp run httpd.kgmp --certificate chain.pem --key key.pem :443 /srv/www
 */
#include <err.h>
#include <getopt.h>
#include <kgmp/task.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "body.h"
#include "connection.h"
#include "files.h"
#include "reply.h"
#include "request.h"
#include "syntax.h"

#define USAGE "usage: httpd [--certificate FILE [--key FILE]] [--timeout SECONDS] ADDRESS [ROOT]"
/* A longer body is not worth reading just to keep its connection. */
#define MAX_BODY (1 << 20)

struct options {
	const char *address, *root, *certificate, *key;
	int64_t timeout;
};

static kgmp_tls tls; /* or 0 for plain HTTP */
static struct kgmp_waitgroup tasks;

/* Returns INCOMPLETE if the connection ended between two requests. */
static enum status receive_head(struct connection *connection, struct request *request)
{
	int64_t begun_at = 0;

	request_init(request);
	for (;;) {
		enum status status = INCOMPLETE;

		if (connection->received)
			status = request_parse(request, connection->input, connection->received);
		if (status != INCOMPLETE)
			return status;
		/* Empty lines do not begin a request. */
		if (!request->target && request->size == connection->received) {
			if (!connection_await(connection))
				return INCOMPLETE;
			continue;
		}
		if (!begun_at)
			begun_at = kgmp_now();
		status = connection_receive(connection, begun_at);
		if (status != INCOMPLETE)
			return status;
	}
}

/*
 * Skips the request's body. If the body is too long, it makes this request the connection's last
 * instead. It does the same for a client that waits for "100 Continue", since no body could change
 * the response.
 */
static enum status discard_body(struct connection *connection, struct request *request)
{
	size_t total = 0, used;
	struct body body;

	body_init(&body, request);
	for (;;) {
		enum status status = body_skip(&body, connection->input + request->size,
					       connection->received - request->size, &used);

		connection_discard(connection, request->size, used);
		if (status != INCOMPLETE)
			return status;
		total += used;
		if (request->expects_continue || total + body.left > MAX_BODY) {
			request->keep_alive = false;
			return OK;
		}
		status = connection_receive(connection, connection->active_at);
		if (status != INCOMPLETE)
			return status;
	}
}

/* Returns whether another request may follow. */
static bool serve_request(struct connection *connection, struct request *request)
{
	enum status status = receive_head(connection, request);

	if (status == INCOMPLETE)
		return false;
	connection->active_at = kgmp_now();
	if (status == OK && (request->is_chunked || request->content_length)) {
		status = discard_body(connection, request);
		connection->active_at = kgmp_now();
	}
	if (status != OK || connections_are_draining())
		request->keep_alive = false;
	if (status == OK ? !reply(connection, request) : !reply_error(connection, request, status))
		return false;
	if (!request->keep_alive) {
		connection_hang_up(connection);
		return false;
	}
	connection_discard(connection, 0, request->size);
	return true;
}

static void converse(int fd, struct connection *connection, struct request *request)
{
	connection_init(connection, fd);
	if (tls && !connection_secure(connection, tls))
		return;
	while (serve_request(connection, request))
		;
}

static void serve(int fd)
{
	struct {
		struct connection connection;
		struct request request;
	} *client = malloc(sizeof(*client));

	if (client)
		converse(fd, &client->connection, &client->request);
	close(fd);
	free(client);
	kgmp_wg_done(&tasks);
}

static void stop_on_signal(kgmp_chan signals, long acceptor)
{
	kgmp_recv(signals, NULL);
	kgmp_chan_close(signals);
	connections_drain();
	kgmp_cancel(acceptor);
}

static void serve_until_sigterm(int listener, kgmp_chan signals)
{
	if (kgmp_go(stop_on_signal, signals, kgmp_self()) < 0)
		errx(1, "cannot start a task");
	while (!kgmp_interrupted()) {
		int fd = accept(listener, NULL, NULL);

		/* Descriptors or memory have run out, and come back as connections end. */
		if (fd < 0) {
			kgmp_sleep(10 * KGMP_MILLISECOND);
			continue;
		}
		kgmp_wg_add(&tasks, 1);
		if (kgmp_go(serve, fd) < 0) {
			kgmp_wg_done(&tasks);
			close(fd);
		}
	}
	close(listener);
	kgmp_shield(1);
	kgmp_wg_wait(&tasks);
}

static void start_tls(const struct options *options)
{
	struct kgmp_tls_options settings = {
		.certificate = options->certificate,
		.key = options->key,
		.protocols = "http/1.1,http/1.0",
	};
	const char *key = options->key ?: options->certificate;
	struct kgmp_tls_report report;

	tls = kgmp_tls_server(&settings, &report);
	if (tls < 0)
		errx(1, "cannot serve HTTPS: %s", report.error);
	/* The key may well lie under the root, which by default is the current directory. */
	if (!files_hide(key))
		err(1, "%s", key);
}

static int64_t parse_timeout(const char *text)
{
	const char *end = text;
	long seconds = take_number(&end);

	if (*end || seconds < 1 || seconds > INT32_MAX)
		errx(1, "the timeout must be a positive number of seconds, not '%s'", text);
	return seconds * KGMP_SECOND;
}

static struct options parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "certificate", required_argument, NULL, 'c' },
		{ "key", required_argument, NULL, 'k' },
		{ "timeout", required_argument, NULL, 't' },
		{},
	};
	struct options options = { .timeout = 60 * KGMP_SECOND };
	int option;

	while ((option = getopt_long(argc, argv, "+", known, NULL)) != -1) {
		if (option == 'c')
			options.certificate = optarg;
		else if (option == 'k')
			options.key = optarg;
		else if (option == 't')
			options.timeout = parse_timeout(optarg);
		else
			errx(1, USAGE);
	}
	if (argc - optind < 1 || argc - optind > 2 || (options.key && !options.certificate))
		errx(1, USAGE);
	options.address = argv[optind];
	options.root = argv[optind + 1] ?: ".";
	return options;
}

int main(int argc, char **argv)
{
	struct options options = parse_options(argc, argv);
	kgmp_chan signals = kgmp_chan_make(1);
	int listener;

	if (!files_init(options.root))
		err(1, "cannot serve %s", options.root);
	if (options.certificate)
		start_tls(&options);
	if (!connections_init(options.timeout) || kgmp_notify(signals, SIGTERM))
		errx(1, "cannot catch SIGTERM");
	listener = kgmp_listen(options.address);
	if (listener < 0)
		errx(1, "cannot listen on %s: %s", options.address, strerror(-listener));
	serve_until_sigterm(listener, signals);
	return 0;
}
