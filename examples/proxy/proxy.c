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
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* How often a connection is checked within the idle limit. */
#define ROUNDS 16

struct connection {
	_Atomic int64_t active_at;
};

static const char *target;
static int64_t idle_limit = 60 * KGMP_SECOND;
static struct kgmp_waitgroup connections;

/*
 * kgmp_forward() reports progress only when it returns, so a deadline ends it once a round. The
 * other direction's progress may therefore be a round old. An error cancels the scope, and so ends
 * the other direction too.
 */
static int pump(struct connection *connection, int from, int to)
{
	int64_t round = idle_limit / ROUNDS;
	int err;

	do {
		size_t moved;

		kgmp_set_deadline(kgmp_now() + round);
		err = kgmp_forward(to, from, SIZE_MAX, &moved);
		if (moved)
			connection->active_at = kgmp_now();
	} while (err == -ETIMEDOUT && kgmp_interrupted() == -ETIMEDOUT &&
		 kgmp_now() < connection->active_at + idle_limit + round);
	if (!err)
		shutdown(to, SHUT_WR);
	return err;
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
