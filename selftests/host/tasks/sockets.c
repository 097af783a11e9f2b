// SPDX-License-Identifier: GPL-2.0-only
/* Every host call on sockets. Each job talks only to listeners of its own. */
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "../../lib/check.h"

static int option(int fd, int level, int name)
{
	int value = -1;
	socklen_t size = sizeof(value);

	CHECK(!getsockopt(fd, level, name, &value, &size) && size == sizeof(value));
	return value;
}

static int port_of(int fd)
{
	struct sockaddr_in6 address;
	socklen_t size = sizeof(address);

	CHECK(!getsockname(fd, (struct sockaddr *)&address, &size));
	return ntohs(address.sin6_port);
}

/* Ephemeral ports have five digits. */
static const char *with_port(const char *host, int fd)
{
	static char address[64];
	char *end = stpcpy(stpcpy(address, host), ":00000");

	for (int port = port_of(fd); port; port /= 10)
		*--end = (char)('0' + port % 10);
	return address;
}

static void exchange(int from, int to)
{
	char byte = 0;

	CHECK(write(from, "x", 1) == 1 && read(to, &byte, 1) == 1 && byte == 'x');
	CHECK(!close(from) && !close(to));
}

void by_hand(void)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, {} }, peer;
	int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
	struct sockaddr *name = (struct sockaddr *)&address;
	socklen_t size = sizeof(address);
	int on = 1, pair[2];

	CHECK(!bind(server, name, size) && !getsockname(server, name, &size) && address.sin_port);
	FAILS(EADDRINUSE, bind(client, name, size));
	FAILS(ENOTCONN, getpeername(client, (struct sockaddr *)&peer, &size));
	FAILS(ECONNREFUSED, connect(client, name, size));
	CHECK(!close(client) && !listen(server, 1));

	client = socket(AF_INET, SOCK_STREAM, 0);
	CHECK(!option(client, SOL_SOCKET, SO_KEEPALIVE));
	CHECK(!setsockopt(client, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on)));
	CHECK(option(client, SOL_SOCKET, SO_KEEPALIVE) == 1 && !connect(client, name, size));
	CHECK(!getpeername(client, (struct sockaddr *)&peer, &size));
	CHECK(size == sizeof(peer) && peer.sin_port == address.sin_port);
	exchange(client, accept(server, NULL, NULL));

	client = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
	FAILS(EINPROGRESS, connect(client, name, size));
	CHECK(!socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
	exchange(pair[0], pair[1]);
	FAILS(EAFNOSUPPORT, socket(1000, SOCK_STREAM, 0));
	FAILS(ENOTSOCK, listen(STDIN_FILENO, 1));
}

static int keeps_alive(int fd)
{
	return option(fd, SOL_SOCKET, SO_KEEPALIVE) &&
	       option(fd, IPPROTO_TCP, TCP_KEEPIDLE) == 15 &&
	       option(fd, IPPROTO_TCP, TCP_KEEPINTVL) == 15;
}

static void meet(const char *listen_at, const char *host)
{
	int server = kgmp_listen(listen_at), client, accepted;

	CHECK(server >= 0);
	client = kgmp_dial(host ? with_port(host, server) : listen_at);
	CHECK(client >= 0);
	accepted = accept(server, NULL, NULL);
	CHECK(!(fcntl(client, F_GETFL) & O_NONBLOCK));
	CHECK(!host || option(client, IPPROTO_TCP, TCP_NODELAY));
	CHECK(!host || option(accepted, IPPROTO_TCP, TCP_NODELAY));
	CHECK(!host || (keeps_alive(client) && keeps_alive(accepted)));
	exchange(client, accepted);
	CHECK(!close(server));
}

/* "both.test" is ::1 and 127.0.0.1. */
void by_name(void)
{
	int server;

	meet("127.0.0.1:0", "127.0.0.1");
	meet("[::1]:0", "[::1]");
	meet(":0", "127.0.0.1");
	meet(":0", "[::1]");
	meet("127.0.0.1:0", "");
	meet("127.0.0.1:0", "both.test");
	meet("[::1]:0", "both.test");
	meet("unix:a socket", NULL);
	meet("unix:@kgmp-selftest", NULL);

	server = kgmp_listen("127.0.0.1:0");
	CHECK(kgmp_listen(with_port("127.0.0.1", server)) == -EADDRINUSE);
	CHECK(kgmp_dial(with_port("absent.test", server)) == -ENXIO);
	CHECK(kgmp_dial("unix:a socket") == -ECONNREFUSED);
	CHECK(kgmp_dial("unix:absent") == -ENOENT);
	/* No failure left a descriptor behind. */
	CHECK(!close(server) && kgmp_listen("127.0.0.1:0") == server);
}

/* A backlog of 0 holds one connection. Once that is taken, the listener ignores all others. */
static int silence(int server, const char *address)
{
	int client;

	CHECK(server >= 0 && !listen(server, 0));
	client = kgmp_dial(address);
	CHECK(client >= 0 && poll(&(struct pollfd){ server, POLLIN, 0 }, 1, -1) == 1);
	return client;
}

static void dial_past(const char *silent_host, const char *live_host, const char *any_live_port)
{
	int live = kgmp_listen(any_live_port), silent = kgmp_listen(with_port(silent_host, live));
	int filler = silence(silent, with_port(silent_host, live));
	int client = kgmp_dial(with_port("both.test", live)), last;

	CHECK(client >= 0);
	exchange(client, accept(live, NULL, NULL));

	/* With both silent, the deadline ends both attempts. */
	last = silence(live, with_port(live_host, live));
	kgmp_set_deadline(kgmp_now() + 300 * KGMP_MILLISECOND);
	CHECK(kgmp_dial(with_port("both.test", live)) == -ETIMEDOUT);
	kgmp_set_deadline(KGMP_FOREVER);
	CHECK(last == filler + 1 && dup(live) == last + 1 && dup(live) == last + 2);
	for (int fd = live; fd <= last + 2; fd++)
		CHECK(!close(fd));
}

/* Whichever of a name's addresses is silent, a dial reaches the other, and leaves no socket. */
void racing(void)
{
	const char *address;
	int server;

	dial_past("127.0.0.1", "[::1]", "[::1]:0");
	dial_past("[::1]", "127.0.0.1", "127.0.0.1:0");

	server = kgmp_listen("127.0.0.1:0");
	address = with_port("both.test", server);
	errno = EDOM;
	CHECK(!close(server) && kgmp_dial(address) == -ECONNREFUSED && errno == EDOM);
}

/* "many.test" is twenty IPv6 addresses of this machine, and then 127.0.0.1. */
void odd_networks(void)
{
	meet("[fe80::1%lo]:0", "[fe80::1%lo]");
	meet("127.0.0.1:0", "many.test");
	CHECK(kgmp_dial("[fe80::1%absent]:1") == -ENXIO);
}

/* The kernel has just the port 40000 to pick. */
void one_port_left(void)
{
	struct sockaddr_in address = { AF_INET, htons(40000), { htonl(INADDR_LOOPBACK) }, {} };
	int server, client;

	CHECK(kgmp_dial("127.0.0.1:40000") == -ECONNREFUSED);
	CHECK(kgmp_dial("[::1]:40000") == -ECONNREFUSED);

	/* A plain connect does meet itself, and finds the port free. */
	client = socket(AF_INET, SOCK_STREAM, 0);
	CHECK(!connect(client, (struct sockaddr *)&address, sizeof(address)));
	exchange(client, dup(client));

	server = kgmp_listen("127.0.0.1:7000");
	client = kgmp_dial("127.0.0.1:7000");
	CHECK(client >= 0 && kgmp_dial("127.0.0.1:7000") == -EADDRNOTAVAIL);
	exchange(client, accept(server, NULL, NULL));
	CHECK(!close(server));
}

void bad_addresses(void)
{
	static const char *const malformed[] = { "",
						 "80",
						 "127.0.0.1",
						 "127.0.0.1:",
						 "127.0.0.1:65536",
						 "127.0.0.1:-1",
						 "127.0.0.1:8x",
						 "::1:80",
						 "[::1]",
						 "[::1:80",
						 "[::1]80",
						 "unix:",
						 "127.0.0.1:no-such-service",
						 NULL };
	char too_long[300] = "unix:";

	for (const char *const *address = malformed; *address; address++)
		if (kgmp_listen(*address) != -EINVAL)
			kgmp_panic(*address);
	memset(too_long + strlen(too_long), 'x', 200);
	CHECK(kgmp_listen(too_long) == -ENAMETOOLONG);
}

void lookups(void)
{
	struct addrinfo hints = { .ai_socktype = SOCK_DGRAM }, *list;

	CHECK(!getaddrinfo("both.test", "53", &hints, &list));
	CHECK(list->ai_next && !list->ai_next->ai_next && list->ai_socktype == SOCK_DGRAM);
	CHECK(list->ai_family + list->ai_next->ai_family == AF_INET + AF_INET6);
	CHECK(((struct sockaddr_in *)list->ai_addr)->sin_port == htons(53));
	freeaddrinfo(list);
	CHECK(getaddrinfo("absent.test", NULL, NULL, &list) == EAI_NONAME);
}
