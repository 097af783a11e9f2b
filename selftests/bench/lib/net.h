/* SPDX-License-Identifier: GPL-2.0-only */
/* Loopback sockets, with a thread for each CPU. */
#ifndef NET_H
#define NET_H

int count_cpus(void);
/* Both set TCP_NODELAY. Several listeners may share a port. */
int listen_on(int port);
int connect_to(int port);
int connect_udp(int port);
void watch_input(int epoll, int fd, unsigned long cookie);
/* The main() of a server: each CPU runs @serve on a listener of its own. */
int serve_on_each_cpu(int argc, char **argv, void (*serve)(int listener));

#endif
