// SPDX-License-Identifier: GPL-2.0-only
#include "net.h"

#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/epoll.h>

#include "bench.h"

static void (*server)(int listener);
static int server_port;

int count_cpus(void)
{
	cpu_set_t allowed;

	must_posix(sched_getaffinity(0, sizeof(allowed), &allowed), "sched_getaffinity");
	return CPU_COUNT(&allowed);
}

static void enable(int fd, int level, int option)
{
	int on = 1;

	must_posix(setsockopt(fd, level, option, &on, sizeof(on)), "setsockopt");
}

static int make_socket(struct sockaddr_in *address, int type, int port)
{
	int fd = (int)must_posix(socket(AF_INET, type, 0), "socket");

	*address = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(port) };
	address->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	if (type == SOCK_STREAM)
		enable(fd, IPPROTO_TCP, TCP_NODELAY);
	return fd;
}

int listen_on(int port)
{
	struct sockaddr_in address;
	int fd = make_socket(&address, SOCK_STREAM, port);

	enable(fd, SOL_SOCKET, SO_REUSEPORT);
	must_posix(bind(fd, (struct sockaddr *)&address, sizeof(address)), "bind");
	must_posix(listen(fd, SOMAXCONN), "listen");
	return fd;
}

static int connect_as(int type, int port)
{
	struct sockaddr_in address;
	int fd = make_socket(&address, type, port);

	must_posix(connect(fd, (struct sockaddr *)&address, sizeof(address)), "connect");
	return fd;
}

int connect_to(int port)
{
	return connect_as(SOCK_STREAM, port);
}

int connect_udp(int port)
{
	return connect_as(SOCK_DGRAM, port);
}

void watch_input(int epoll, int fd, unsigned long cookie)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET, .data.u64 = cookie };

	must_posix(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event), "epoll_ctl");
}

static void *run_server(void *unused)
{
	server(listen_on(server_port));
	return unused;
}

int serve_on_each_cpu(int argc, char **argv, void (*serve)(int listener))
{
	pthread_t thread;

	if (argc != 2)
		errx(1, "usage: %s PORT", argv[0]);
	server = serve;
	server_port = (int)parse_count(argv[1]);
	for (int i = count_cpus(); i > 1; i--)
		must(-pthread_create(&thread, NULL, run_server, NULL), "pthread_create");
	run_server(NULL);
	return 0;
}
