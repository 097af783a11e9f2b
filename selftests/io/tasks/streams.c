// SPDX-License-Identifier: GPL-2.0-only
/* Each call on sockets, pipes and FIFOs. */
#include <sys/select.h>
#include <sys/time.h>
#include <sys/un.h>

#include "common.h"

#define PARTS 300
#define NETLINK_USERSOCK 2

static void big_write_completes(union pair pair)
{
	struct kgmp_waitgroup done = { 0 };
	static struct iovec parts[PARTS];
	char *bytes = pattern();

	/* More parts than one trap takes, at odd places, with an empty one among them. */
	for (int i = 0; i < PARTS; i++)
		parts[i] = (struct iovec){ bytes + BIG / 2 + i * 1001L, 1001 };
	parts[PARTS - 2].iov_len = 0;
	parts[PARTS - 1].iov_base = parts[PARTS - 2].iov_base;
	parts[PARTS - 1].iov_len = BIG / 2 - (PARTS - 2) * 1001L;

	kgmp_wg_add(&done, 1);
	kgmp_go(expect_pattern, pair.in, 0, BIG, &done);
	CHECK(write(pair.out, bytes, BIG / 2) == BIG / 2);
	CHECK(writev(pair.out, parts, PARTS) == BIG / 2);
	CHECK(!close(pair.out) && !kgmp_wg_wait(&done));
}

static void small_calls_work(union pair pair)
{
	char first[3], second[8];
	struct iovec parts[] = { { first, 3 }, { NULL, 0 }, { second, 8 } };

	CHECK(read(pair.in, first, 0) == 0 && write(pair.out, "", 0) == 0);
	CHECK(write(pair.out, "abcdefg", 7) == 7 && readv(pair.in, parts, 3) == 7);
	CHECK(!memcmp(first, "abc", 3) && !memcmp(second, "defg", 4));
	FAILS(ESPIPE, lseek(pair.in, 0, SEEK_SET));
	FAILS(ESPIPE, pread(pair.in, first, 1, 0));
	FAILS(ESPIPE, pwrite(pair.out, first, 1, 0));
	FAILS(EINVAL, fsync(pair.out));

	CHECK(!fcntl(pair.in, F_SETFL, O_NONBLOCK) && !fcntl(pair.out, F_SETFL, O_NONBLOCK));
	FAILS(EAGAIN, read(pair.in, first, 1));
	while (write(pair.out, pattern(), BIG) > 0)
		;
	CHECK(errno == EAGAIN && !close(pair.in) && !fcntl(pair.out, F_SETFL, 0));
	CHECK(write(pair.out, pattern(), BIG) < BIG && (errno == EPIPE || errno == ECONNRESET));
	FAILS(EPIPE, write(pair.out, "x", 1));
	CHECK(!close(pair.out));
}

void stream_sockets(int family)
{
	union pair pair = stream_pair(family);
	char buffer[8];

	FAILS(EAGAIN, recv(pair.in, buffer, 8, MSG_DONTWAIT));
	CHECK(send(pair.out, "abcd", 4, MSG_NOSIGNAL) == 4);
	CHECK(recv(pair.in, buffer, 8, MSG_PEEK) == 4 && recv(pair.in, buffer, 8, 0) == 4);

	/* After a half-close the other direction goes on, and the end can be read again. */
	CHECK(send(pair.out, "ef", 2, 0) == 2 && !shutdown(pair.out, SHUT_WR));
	CHECK(read(pair.in, buffer, 8) == 2 && !read(pair.in, buffer, 8));
	CHECK(!read(pair.in, buffer, 8));
	CHECK(write(pair.in, "back", 4) == 4 && read(pair.out, buffer, 8) == 4);
	FAILS(EINVAL, shutdown(pair.in, 3));
	FAILS(EINVAL, accept(pair.in, NULL, NULL));
	close_pair(pair);

	small_calls_work(stream_pair(family));
	big_write_completes(stream_pair(family));
}

void pipes(void)
{
	union pair pair = pipe_pair();
	char byte;

	FAILS(EBADF, read(pair.out, &byte, 1));
	FAILS(EBADF, write(pair.in, "x", 1));
	FAILS(ENOTSOCK, recv(pair.in, &byte, 1, 0));
	FAILS(ENOTSOCK, send(pair.out, "x", 1, 0));
	FAILS(ENOTSOCK, accept(pair.in, NULL, NULL));
	FAILS(ENOTSOCK, shutdown(pair.in, SHUT_RD));
	close_pair(pair);

	small_calls_work(pipe_pair());
	small_calls_work(fifo_pair());
	big_write_completes(pipe_pair());
	big_write_completes(fifo_pair());
}

static void write_slowly(int fd, const char *text)
{
	for (; *text; text++)
		CHECK(!kgmp_sleep(KGMP_MILLISECOND) && write(fd, text, 1) == 1);
}

void receive_options(void)
{
	struct linger abort = { .l_onoff = 1 };
	struct timeval brief = { .tv_usec = 20000 };
	union pair pair = stream_pair(AF_INET);
	struct pollfd hung_up = { .fd = pair.in };
	char buffer[8];
	int64_t start;

	kgmp_go(write_slowly, pair.out, "whole");
	CHECK(recv(pair.in, buffer, 5, MSG_WAITALL) == 5 && !memcmp(buffer, "whole", 5));

	CHECK(!setsockopt(pair.out, SOL_SOCKET, SO_RCVTIMEO, &brief, sizeof(brief)));
	start = kgmp_now();
	FAILS(EAGAIN, read(pair.out, buffer, 1));
	CHECK(kgmp_now() - start >= 20 * KGMP_MILLISECOND);

	/* The read that empties the socket must not hide the reset behind the data. */
	CHECK(!setsockopt(pair.out, SOL_SOCKET, SO_LINGER, &abort, sizeof(abort)));
	CHECK(write(pair.out, "x", 1) == 1 && !close(pair.out) && poll(&hung_up, 1, -1) == 1);
	CHECK(read(pair.in, buffer, 8) == 1);
	FAILS(ECONNRESET, read(pair.in, buffer, 8));
	CHECK(!close(pair.in));
}

void accepting(int family)
{
	union address address, client_name = { 0 }, peer = { 0 };
	int listener = bound_socket(family, SOCK_STREAM, &address);
	int client = connected_socket(SOCK_STREAM, &address), fd;
	socklen_t size = sizeof(client_name), peer_size = sizeof(peer);

	CHECK(!getsockname(client, &client_name.any, &size));
	FAILS(EFAULT, accept(listener, (struct sockaddr *)8, &peer_size));
	FAILS(EINVAL, accept4(listener, NULL, NULL, 1));
	fd = accept4(listener, &peer.any, &peer_size, SOCK_NONBLOCK | SOCK_CLOEXEC);
	CHECK(fd >= 0 && peer_size == size && !memcmp(&peer.any, &client_name.any, size));
	FAILS(EAGAIN, read(fd, &peer, 1));
	CHECK(!close(fd) && !close(client));

	/* An address is cut to fit, and its size is not. */
	client = connected_socket(SOCK_STREAM, &address);
	peer = (union address){ 0 };
	peer_size = sizeof(peer.any.sa_family);
	fd = accept(listener, &peer.any, &peer_size);
	CHECK(peer_size == size && peer.any.sa_family == family && !peer.v4.sin_port);

	CHECK(!fcntl(listener, F_SETFL, O_NONBLOCK));
	FAILS(EAGAIN, accept(listener, NULL, NULL));
	CHECK(!close(fd) && !close(client) && !close(listener));
}

/* A common way to stop a server's accept loop. */
void accepting_after_shutdown(const char *address)
{
	int listener = kgmp_listen(address);

	kgmp_go(shutdown, listener, SHUT_RDWR);
	FAILS(EINVAL, accept(listener, NULL, NULL));
	CHECK(!close(listener));
}

void datagrams(int family)
{
	union address here, there, sender;
	int in = bound_socket(family, SOCK_DGRAM, &here);
	int out = bound_socket(family, SOCK_DGRAM, &there);
	socklen_t size = sizeof(sender);
	char buffer[8];
	struct iovec parts[] = { { buffer, 2 }, { buffer + 4, 2 } };
	struct msghdr msg = { .msg_iov = parts, .msg_iovlen = 2 };

	FAILS(EDESTADDRREQ, write(out, "x", 1));
	FAILS(EMSGSIZE, sendto(out, pattern(), BIG, 0, &here.any, sizeof(here)));
	FAILS(EINVAL, sendto(out, "x", 1, 0, &here.any, 1000));
	CHECK(sendto(out, "one", 3, 0, &here.any, sizeof(here)) == 3);
	CHECK(sendto(out, "", 0, 0, &here.any, sizeof(here)) == 0);
	CHECK(recvfrom(in, buffer, 8, MSG_WAITALL, &sender.any, &size) == 3);
	CHECK(!memcmp(&sender.any, &there.any, size) && recv(in, buffer, 8, 0) == 0);

	CHECK(!connect(out, &here.any, sizeof(here)) && write(out, "abcdef", 6) == 6);
	CHECK(recvmsg(in, &msg, 0) == 4 && msg.msg_flags == MSG_TRUNC);
	CHECK(sendmsg(out, &msg, 0) == 4 && read(in, buffer, 8) == 4 && !memcmp(buffer, "abcd", 4));

	CHECK(!close(in) && write(out, "x", 1) == 1);
	FAILS(ECONNREFUSED, read(out, buffer, 8));
	CHECK(!close(out));
}

/* The path is relative, so only the owner can find it. */
void datagrams_by_path(void)
{
	struct sockaddr_un here = { AF_UNIX, "here" }, there = { AF_UNIX, "there" }, sender;
	int in = socket(AF_UNIX, SOCK_DGRAM, 0), out = socket(AF_UNIX, SOCK_DGRAM, 0);
	socklen_t size = sizeof(sender);
	char buffer[8];

	CHECK(!bind(in, (struct sockaddr *)&here, size));
	CHECK(!bind(out, (struct sockaddr *)&there, size));
	CHECK(sendto(out, "one", 3, 0, (struct sockaddr *)&here, size) == 3);
	CHECK(recvfrom(in, buffer, 8, 0, (struct sockaddr *)&sender, &size) == 3);
	CHECK(!strcmp(sender.sun_path, "there") && !close(in) && !close(out));
}

/* The host serves other families. This socket sends to itself. */
void netlink(void)
{
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_USERSOCK);
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	struct sockaddr self = { .sa_family = AF_NETLINK }, sender = { 0 };
	socklen_t size = sizeof(self);
	char buffer[8];

	CHECK(!bind(fd, &self, size) && !getsockname(fd, &self, &size) && poll(&ready, 1, 0) == 0);
	CHECK(sendto(fd, "one", 3, 0, &self, size) == 3 && poll(&ready, 1, -1) == 1);
	CHECK(recvfrom(fd, buffer, 8, 0, &sender, &size) == 3 && !memcmp(&self, &sender, size));
	FAILS(EOPNOTSUPP, shutdown(fd, SHUT_RD));
	CHECK(!close(fd));
}

void polling(void)
{
	union pair pipe = pipe_pair(), tcp = stream_pair(AF_INET);
	int file = open("/dev/null", O_RDONLY);
	struct pollfd fds[] = {
		{ pipe.in, POLLIN, -1 }, { tcp.in, POLLIN | POLLRDHUP, -1 },
		{ -1, POLLIN, -1 },	 { tcp.out, POLLOUT, 0 },
		{ file, POLLIN, 0 },	 { 999, POLLIN, 0 },
	};
	int64_t start = kgmp_now();
	char byte;

	CHECK(poll(fds, 3, 10) == 0 && kgmp_now() - start >= 10 * KGMP_MILLISECOND);
	CHECK(!fds[0].revents && !fds[1].revents && !fds[2].revents && poll(NULL, 0, 1) == 0);
	CHECK(poll(fds, 6, -1) == 3 && fds[3].revents == POLLOUT && fds[4].revents == POLLIN);
	CHECK(fds[5].revents == POLLNVAL);

	kgmp_go(write_slowly, pipe.out, "x");
	CHECK(poll(fds, 3, -1) == 1 && fds[0].revents == POLLIN && read(pipe.in, &byte, 1) == 1);
	kgmp_go(shutdown, tcp.out, SHUT_WR);
	CHECK(poll(fds, 3, -1) == 1 && fds[1].revents == (POLLIN | POLLRDHUP));
	kgmp_go(close, pipe.out);
	CHECK(poll(fds, 1, -1) == 1 && fds[0].revents == POLLHUP);

	FAILS(EFAULT, poll((struct pollfd *)8, 1, 0));
	FAILS(EINVAL, poll(fds, 1L << 40, 0));
	close_pair(tcp);
	CHECK(!close(pipe.in) && !close(file));
}

void selecting(void)
{
	union pair quiet = pipe_pair(), busy = pipe_pair();
	fd_set readable;

	FD_ZERO(&readable);
	FD_SET(quiet.in, &readable);
	CHECK(select(quiet.in + 1, &readable, NULL, NULL, &(struct timeval){ 0, 1000 }) == 0);
	CHECK(!FD_ISSET(quiet.in, &readable));

	FD_SET(quiet.in, &readable);
	FD_SET(busy.in, &readable);
	kgmp_go(write_slowly, busy.out, "x");
	CHECK(select(FD_SETSIZE, &readable, NULL, NULL, NULL) == 1);
	CHECK(FD_ISSET(busy.in, &readable) && !FD_ISSET(quiet.in, &readable));
	close_pair(quiet);
	close_pair(busy);
	FAILS(EBADF, select(FD_SETSIZE, &readable, NULL, NULL, NULL));
}
