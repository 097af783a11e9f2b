// SPDX-License-Identifier: MIT
/*
 * A stream proxy. It passes half-closes on, and drops a connection that is idle in both
 * directions. On SIGTERM it stops accepting, and exits when the last connection has ended.
 *
 *	kgmp run proxy.c 127.0.0.1:8000 example.org:80 [IDLE_SECONDS]
 */
#include <err.h>
#include <errno.h>
#include <kgmp/task.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define BUFFER_SIZE (32 << 10)

struct connection {
	_Atomic int64_t active_at;
};

static const char *target;
static int64_t idle_limit = 60 * KGMP_SECOND;
static struct kgmp_waitgroup connections;

/* Takes what a read or write returned, and says whether to go on. */
static bool is_alive(struct connection *connection, long count)
{
	int64_t now = kgmp_now();

	if (count > 0)
		connection->active_at = now;
	else if (errno != ETIMEDOUT || kgmp_interrupted() != -ETIMEDOUT)
		return false;
	/* The other direction may have been busy meanwhile. */
	kgmp_set_deadline(connection->active_at + idle_limit);
	return now < connection->active_at + idle_limit;
}

/* True if it got to the end of the input. */
static bool copy(struct connection *connection, int from, int to, char *buffer)
{
	long count, written;

	while ((count = read(from, buffer, BUFFER_SIZE))) {
		if (!is_alive(connection, count))
			return false;
		for (long done = 0; done < count; done += written > 0 ? written : 0) {
			written = write(to, buffer + done, count - done);
			if (!is_alive(connection, written))
				return false;
		}
	}
	return true;
}

/* An error cancels the scope, and so ends the other direction too. */
static int pump(struct connection *connection, int from, int to)
{
	char *buffer = malloc(BUFFER_SIZE);
	bool complete;

	kgmp_set_deadline(connection->active_at + idle_limit);
	complete = buffer && copy(connection, from, to, buffer);
	free(buffer);
	if (!complete)
		return -ECONNABORTED;
	shutdown(to, SHUT_WR);
	return 0;
}

/* The pumps use this function's locals, so it must not return before they have. */
static void relay(int client, int server)
{
	struct connection connection = { .active_at = kgmp_now() };
	struct kgmp_scope pumps = {};

	if (kgmp_scope_go(&pumps, pump, &connection, server, client) < 0 ||
	    kgmp_scope_go(&pumps, pump, &connection, client, server) < 0)
		kgmp_scope_cancel(&pumps);
	kgmp_scope_wait(&pumps);
}

static void serve(int client)
{
	int server;

	kgmp_set_deadline(kgmp_now() + idle_limit);
	server = kgmp_dial(target);
	kgmp_set_deadline(KGMP_FOREVER);
	if (server < 0) {
		warnx("cannot connect to %s: %s", target, strerror(-server));
	} else {
		relay(client, server);
		close(server);
	}
	close(client);
	kgmp_wg_done(&connections);
}

static void accept_until_cancelled(int listener)
{
	while (!kgmp_interrupted()) {
		int client = accept(listener, NULL, NULL);

		if (client < 0) {
			kgmp_sleep(10 * KGMP_MILLISECOND);
			continue;
		}
		kgmp_wg_add(&connections, 1);
		if (kgmp_go(serve, client) < 0) {
			close(client);
			kgmp_wg_done(&connections);
		}
	}
	close(listener);
	kgmp_wg_done(&connections);
}

static int64_t parse_seconds(const char *text)
{
	char *end;
	long seconds = strtol(text, &end, 10);

	if (*end || seconds < 1 || seconds > INT32_MAX)
		errx(1, "the idle time must be a positive number of seconds, not '%s'", text);
	return seconds * KGMP_SECOND;
}

int main(int argc, char **argv)
{
	kgmp_chan signals = kgmp_chan_make(1);
	long acceptor;
	int listener;

	if (argc != 3 && argc != 4)
		errx(1, "usage: proxy ADDRESS TARGET [IDLE_SECONDS]");
	target = argv[2];
	if (argc == 4)
		idle_limit = parse_seconds(argv[3]);
	if (kgmp_notify(signals, SIGTERM))
		errx(1, "cannot catch SIGTERM");
	listener = kgmp_listen(argv[1]);
	if (listener < 0)
		errx(1, "cannot listen on %s: %s", argv[1], strerror(-listener));

	kgmp_wg_add(&connections, 1);
	acceptor = kgmp_go(accept_until_cancelled, listener);
	if (acceptor < 0)
		errx(1, "cannot start a task: %s", strerror((int)-acceptor));
	kgmp_recv(signals, NULL);
	kgmp_cancel(acceptor);
	kgmp_wg_wait(&connections);
	return 0;
}
