// SPDX-License-Identifier: GPL-2.0-only
/*
 * A light load on an echo server: each connection pauses for 1 to 2 ms between requests. It stands
 * for clients on other machines, so it runs as SCHED_FIFO and never waits for the server's CPU.
 * It stops after N requests or at the limit. The figure is the 99th percentile of their latency.
 */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench.h"
#include "latency.h"
#include "net.h"
#include "protocol.h"

struct connection {
	pthread_t thread;
	int fd;
	struct exchange exchange;
};

static const struct protocol *protocol;
static atomic_long next, done, checksum;
static int64_t *latencies, deadline;
static long nr_requests;

static int64_t ask(struct connection *connection)
{
	struct exchange *exchange = &connection->exchange;
	size_t size = protocol->ask(exchange);
	int64_t sent_at = now();

	must_posix(send(connection->fd, exchange->request, size, 0), "send");
	exchange->received = must_posix(recv(connection->fd, exchange->reply, size, MSG_WAITALL),
					"recv");
	if (!protocol->is_answered(exchange))
		errx(1, "the server hung up");
	exchange->turn++;
	return now() - sent_at;
}

static void *drive(void *connection)
{
	long i;

	while (now() < deadline && (i = next++) < nr_requests) {
		usleep(pause_number(i) / 1000);
		latencies[i] = ask(connection);
		checksum += i;
		done++;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct connection *connections;
	long nr_connections;

	if (argc != 5)
		errx(1, "usage: paced PORT N CONNECTIONS LIMIT_MS");
	protocol = find_protocol("echo");
	nr_requests = parse_count(argv[2]);
	nr_connections = parse_count(argv[3]);
	connections = calloc(nr_connections, sizeof(*connections));
	latencies = calloc(nr_requests, sizeof(*latencies));
	if (!connections || !latencies)
		err(1, "calloc");
	must_posix(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }), "SCHED_FIFO");

	for (long i = 0; i < nr_connections; i++) {
		connections[i].fd = connect_to((int)parse_count(argv[1]));
		connections[i].exchange.connection = i;
	}
	/* A reply on the last connection shows that the server has accepted them all. */
	ask(&connections[nr_connections - 1]);

	deadline = now() + parse_count(argv[4]) * 1000000;
	for (long i = 0; i < nr_connections; i++)
		must(-pthread_create(&connections[i].thread, NULL, drive, &connections[i]),
		     "pthread_create");
	for (long i = 0; i < nr_connections; i++) {
		pthread_join(connections[i].thread, NULL);
		close(connections[i].fd);
	}
	printf("done=%ld checksum=%ld figure=%ld\n", done, checksum,
	       percentile_99(latencies, done));
	free(connections);
	return 0;
}
