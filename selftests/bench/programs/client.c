// SPDX-License-Identifier: GPL-2.0-only
/*
 * The load on every server. Each connection has one request out at a time, and a thread for
 * each CPU drives a share of them. The figure is the 99th percentile of their latency.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench.h"
#include "latency.h"
#include "net.h"
#include "protocol.h"

#define EVENTS 512

struct connection {
	int fd;
	long number; /* of the request that is out */
	int64_t sent_at;
	struct exchange exchange;
};

/* Drives every nr_drivers'th connection, and makes every nr_drivers'th request. */
struct driver {
	_Alignas(64) pthread_t thread;
	int epoll;
	long first, next, waiting, checksum;
};

static const struct protocol *protocol;
static struct connection *connections;
static struct driver drivers[CPU_SETSIZE];
static long nr_connections, nr_drivers, nr_requests;
static int64_t *latencies;
static int port;

static void open_connection(struct driver *driver, struct connection *connection)
{
	/* Ends in a reset, which leaves nothing in TIME_WAIT to slow the next run. */
	struct linger abrupt = { .l_onoff = 1 };
	int fd = protocol->transport == UDP ? connect_udp(port) : connect_to(port);

	must_posix(setsockopt(fd, SOL_SOCKET, SO_LINGER, &abrupt, sizeof(abrupt)), "linger");
	connection->fd = fd;
	watch_input(driver->epoll, fd, connection - connections);
}

static void ask(struct driver *driver, struct connection *connection, int64_t time)
{
	struct exchange *exchange = &connection->exchange;

	if (driver->next >= nr_requests)
		return;
	connection->number = driver->next;
	connection->sent_at = time;
	driver->next += nr_drivers;
	driver->waiting++;
	exchange->received = 0;
	if (protocol->transport == TCP_FOR_ONE_REQUEST) {
		close(connection->fd);
		open_connection(driver, connection);
	}
	must_posix(send(connection->fd, exchange->request, protocol->ask(exchange), 0), "send");
}

static void hear(struct driver *driver, struct connection *connection)
{
	struct exchange *exchange = &connection->exchange;
	long count = recv(connection->fd, exchange->reply + exchange->received,
			  sizeof(exchange->reply) - exchange->received, 0);
	int64_t time;

	if (!must_posix(count, "recv"))
		errx(1, "the server hung up");
	exchange->received += count;
	if (!protocol->is_answered(exchange))
		return;
	time = now();
	latencies[connection->number] = time - connection->sent_at;
	exchange->turn++;
	driver->checksum += connection->number;
	driver->waiting--;
	ask(driver, connection, time);
}

static void *drive(void *argument)
{
	struct epoll_event events[EVENTS];
	struct driver *driver = argument;

	driver->next = driver->first;
	driver->checksum = 0;
	for (long i = driver->first; i < nr_connections; i += nr_drivers)
		ask(driver, &connections[i], now());
	while (driver->waiting) {
		int count = epoll_wait(driver->epoll, events, EVENTS, -1);

		for (int i = 0; i < count; i++)
			hear(driver, &connections[events[i].data.u64]);
	}
	return NULL;
}

static long run_requests(long n)
{
	long checksum = 0;

	nr_requests = n;
	for (long i = 0; i < nr_drivers; i++)
		must(-pthread_create(&drivers[i].thread, NULL, drive, &drivers[i]),
		     "pthread_create");
	for (long i = 0; i < nr_drivers; i++) {
		pthread_join(drivers[i].thread, NULL);
		checksum += drivers[i].checksum;
	}
	return checksum;
}

static void connect_all(void)
{
	for (long i = 0; i < nr_drivers; i++) {
		drivers[i].first = i;
		drivers[i].epoll = (int)must_posix(epoll_create1(0), "epoll_create1");
	}
	for (long i = 0; i < nr_connections; i++) {
		connections[i].exchange.connection = i;
		open_connection(&drivers[i % nr_drivers], &connections[i]);
	}
}

int main(int argc, char **argv)
{
	long n;

	if (argc != 5)
		errx(1, "usage: client PROTOCOL PORT N CONNECTIONS");
	protocol = find_protocol(argv[1]);
	port = (int)parse_count(argv[2]);
	n = parse_count(argv[3]);
	nr_connections = parse_count(argv[4]);
	nr_drivers = count_cpus() < nr_connections ? count_cpus() : nr_connections;
	connections = calloc(nr_connections, sizeof(*connections));
	latencies = calloc(n + nr_connections, sizeof(*latencies));
	if (!connections || !latencies)
		err(1, "calloc");

	connect_all();
	/* A reply on each connection shows that the server has set them all up. */
	run_requests(nr_connections);
	measure(run_requests, n);
	printf(" figure=%ld\n", percentile_99(latencies, n));
	return 0;
}
