// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes each row's socket calls on each kind of socket that the row names, and prints what they
 * gave. It is built as a task, natively and as a plain process, and all three must print the same.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#ifdef PLAIN_PROCESS
#include <pthread.h>
#else
#include <kgmp/task.h>
#endif

/* For musl's CMSG_NXTHDR(). */
#pragma GCC diagnostic ignored "-Wsign-compare"

/* Older headers lack these. */
#define OPTION_PASSPIDFD 76
#define OPTION_PEERPIDFD 77
#define CONTROL_PIDFD 4
#define PROTOCOL_MPTCP 262
#define OPTION_UDP_SEGMENT 103

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define MOMENT_US 2000

enum {
	TCP4 = 1 << 0,
	TCP6 = 1 << 1,
	UDP4 = 1 << 2,
	UDP6 = 1 << 3,
	UNIX_STREAM = 1 << 4,
	UNIX_DGRAM = 1 << 5,
	UNIX_SEQPACKET = 1 << 6,
	TCP = TCP4 | TCP6,
	UDP = UDP4 | UDP6,
	UNIX = UNIX_STREAM | UNIX_DGRAM | UNIX_SEQPACKET,
	STREAMS = TCP4 | UNIX_STREAM,
	CONNECTIONS = STREAMS | UNIX_SEQPACKET,
	MESSAGES = UDP4 | UNIX_DGRAM | UNIX_SEQPACKET,
	EACH_TYPE = STREAMS | MESSAGES,
	ALL = TCP | UDP | UNIX,
};

static const struct kind {
	const char *name;
	int family, type;
} kinds[] = {
	{ "tcp4", AF_INET, SOCK_STREAM },
	{ "tcp6", AF_INET6, SOCK_STREAM },
	{ "udp4", AF_INET, SOCK_DGRAM },
	{ "udp6", AF_INET6, SOCK_DGRAM },
	{ "unix stream", AF_UNIX, SOCK_STREAM },
	{ "unix dgram", AF_UNIX, SOCK_DGRAM },
	{ "unix seqpacket", AF_UNIX, SOCK_SEQPACKET },
}, *kind;

struct name {
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
		struct sockaddr_un local;
	};
	socklen_t size;
};

/* A message with one buffer, and room for an address and for control messages. */
struct letter {
	struct msghdr header;
	struct iovec part;
	struct name from;
	char text[64];
	long control[160];
};

static const char *row_name;
/* Each row gets these two, connected. */
static int in, out;
static char buffer[1 << 16];
static struct letter letter;

#define SHOW(call) show(#call, (long)(call))
#define MUST(call) must(#call, (long)(call))

/* One of the differences that docs/tasks.md lists. */
#define DIFFERS(call, on_linux, in_task) MUST((call) == (IS_TASK ? (in_task) : (on_linux)) ? 0 : -1)

#ifdef __KGMP__
#define IS_TASK true
#else
#define IS_TASK false
#endif

static __attribute__((noinline)) long show(const char *call, long result)
{
	printf("%s, %s, %s: %ld, errno %d\n", row_name, kind->name, call, result,
	       result == -1 ? errno : 0);
	return result;
}

static __attribute__((noinline)) int must(const char *call, long result)
{
	if (result >= 0)
		return (int)result;
	show(call, result);
	exit(1);
}

static __attribute__((noinline)) void show_bytes(const void *bytes, long size)
{
	printf("%s, %s, bytes:", row_name, kind->name);
	for (long i = 0; i < size; i++)
		printf(" %02x", ((const unsigned char *)bytes)[i]);
	printf("\n");
}

static void (*deferred)(void);

static void *run_deferred(void *unused)
{
	usleep(MOMENT_US);
	deferred();
	return unused;
}

/* Has @action done beside the caller, most likely once that has begun to wait. */
#ifdef PLAIN_PROCESS
static pthread_t helper;

static void later(void (*action)(void))
{
	deferred = action;
	MUST(-pthread_create(&helper, NULL, run_deferred, NULL));
}

static void await_action(void)
{
	pthread_join(helper, NULL);
}
#else
static struct kgmp_scope helper;

static int run_child(void)
{
	return !!run_deferred(NULL);
}

static void later(void (*action)(void))
{
	deferred = action;
	MUST(kgmp_scope_go(&helper, run_child));
}

static void await_action(void)
{
	kgmp_scope_wait(&helper);
}
#endif

static __attribute__((noinline)) int set(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value));
}

static __attribute__((noinline)) int get(int fd, int level, int name)
{
	int value = 0;

	return getsockopt(fd, level, name, &value, &(socklen_t){ sizeof(value) }) ?: value;
}

static __attribute__((noinline)) int ask(int fd, int request)
{
	int value = 0;

	return ioctl(fd, request, &value) ?: value;
}

static __attribute__((noinline)) int events_of(int fd, short events, int timeout)
{
	struct pollfd entry = { .fd = fd, .events = events };

	MUST(poll(&entry, 1, timeout));
	return entry.revents;
}

static void set_timeout(int fd, int name)
{
	MUST(setsockopt(fd, SOL_SOCKET, name, &(struct timeval){ .tv_usec = MOMENT_US },
			sizeof(struct timeval)));
}

static __attribute__((noinline)) void put(const char *text)
{
	MUST(write(out, text, strlen(text)));
}

/* On loopback, or under an abstract name that the kernel picks. */
static __attribute__((noinline)) int bound(struct name *name, int protocol)
{
	int fd = MUST(socket(kind->family, kind->type, protocol));

	*name = (struct name){ .any.sa_family = kind->family, .size = sizeof(name->local) };
	if (kind->family == AF_INET)
		name->v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	if (kind->family == AF_INET6)
		name->v6.sin6_addr = in6addr_loopback;
	MUST(bind(fd, &name->any, kind->family == AF_UNIX ? sizeof(sa_family_t) : name->size));
	MUST(getsockname(fd, &name->any, &name->size));
	return fd;
}

static struct name in_name, out_name;

static void make_pair(int protocol)
{
	int listener = bound(&in_name, protocol);

	out = bound(&out_name, protocol);
	if (kind->type != SOCK_DGRAM)
		MUST(listen(listener, 1));
	MUST(connect(out, &in_name.any, in_name.size));
	in = kind->type == SOCK_DGRAM ? dup(listener) : accept(listener, NULL, NULL);
	if (kind->type == SOCK_DGRAM)
		MUST(connect(in, &out_name.any, out_name.size));
	if (kind->type == SOCK_STREAM && kind->family != AF_UNIX)
		MUST(set(out, IPPROTO_TCP, TCP_NODELAY, 1));
	MUST(close(listener) | in);
}

/* Its control messages start out as garbage, as a caller's may. */
static __attribute__((noinline)) struct msghdr *blank(size_t size, size_t control_size)
{
	memset(&letter, 0x55, sizeof(letter));
	letter.part = (struct iovec){ letter.text, size };
	letter.header.msg_name = &letter.from;
	letter.header.msg_namelen = sizeof(letter.from.local);
	letter.header.msg_iov = &letter.part;
	letter.header.msg_iovlen = 1;
	letter.header.msg_control = letter.control;
	letter.header.msg_controllen = control_size;
	return &letter.header;
}

static __attribute__((noinline)) struct msghdr *attach(int level, int type, const void *data,
						       size_t size)
{
	struct cmsghdr *control = (void *)((char *)letter.control + letter.header.msg_controllen);

	control->cmsg_len = CMSG_LEN(size);
	control->cmsg_level = level;
	control->cmsg_type = type;
	memcpy(CMSG_DATA(control), data, size);
	letter.header.msg_controllen += CMSG_SPACE(size);
	return &letter.header;
}

static __attribute__((noinline)) struct msghdr *written(const char *text)
{
	blank(strlen(text), 0)->msg_name = NULL;
	memcpy(letter.text, text, strlen(text));
	return &letter.header;
}

/* A passed descriptor is shown by whether it can be closed, and a time not at all. */
static void show_control(struct cmsghdr *control)
{
	long size = (long)(control->cmsg_len - CMSG_LEN(0));
	int words[8] = {};

	SHOW(control->cmsg_level * 1000000L + control->cmsg_type * 1000L + size);
	memcpy(words, CMSG_DATA(control), size < (long)sizeof(words) ? size : (long)sizeof(words));
	if (control->cmsg_level != SOL_SOCKET)
		show_bytes(CMSG_DATA(control), size < 20 ? size : 20);
	else if (control->cmsg_type == SCM_CREDENTIALS)
		SHOW(words[0] == getpid() && words[1] == (int)getuid());
	else if (control->cmsg_type == SCM_RIGHTS || control->cmsg_type == CONTROL_PIDFD)
		for (int i = 0; i < size / (long)sizeof(int); i++)
			SHOW(close(words[i]));
}

static __attribute__((noinline)) void show_received(int fd, size_t size, size_t control_size,
						    int flags)
{
	struct msghdr *header = blank(size, control_size);
	long count = SHOW(recvmsg(fd, header, flags));

	if (count < 0)
		return;
	show_bytes(letter.text, count < (long)size ? count : (long)size);
	SHOW(header->msg_flags);
	SHOW(header->msg_namelen);
	SHOW(!memcmp(&letter.from, &out_name, header->msg_namelen));
	SHOW(header->msg_controllen);
	for (struct cmsghdr *control = CMSG_FIRSTHDR(header); control;
	     control = CMSG_NXTHDR(header, control))
		show_control(control);
}

static void boundaries(void)
{
	put("first");
	put("second");
	SHOW(ask(in, FIONREAD));
	show_received(in, 3, 0, MSG_PEEK);
	SHOW(recv(in, NULL, 0, MSG_PEEK | MSG_TRUNC));
	show_received(in, 3, 64, MSG_CMSG_CLOEXEC);
	show_received(in, 64, 0, MSG_DONTWAIT);
	show_received(in, 64, 64, MSG_DONTWAIT);
}

static void empty_transfers(void)
{
	SHOW(writev(out, &(struct iovec){ buffer, 0 }, 1));
	SHOW(events_of(in, POLLIN, 0));
	SHOW(write(out, "", 0));
	SHOW(sendmsg(out, &(struct msghdr){}, 0));
	SHOW(read(in, buffer, 0));
	for (int i = 0; i < 3; i++)
		SHOW(recv(in, buffer, 1, MSG_DONTWAIT));
}

static void truncation(void)
{
	put("0123456789");
	SHOW(recv(in, kind->family == AF_INET && kind->type == SOCK_STREAM ? NULL : buffer, 4,
		  MSG_TRUNC));
	show_received(in, 64, 0, MSG_DONTWAIT);
}

static void short_addresses(void)
{
	struct name from = { .size = 1 };

	put("a");
	SHOW(recvfrom(in, buffer, 1, 0, &from.any, &from.size));
	SHOW(from.size);
	show_bytes(&from, 4);
	put("b");
	blank(1, 0)->msg_namelen = 0;
	SHOW(recvmsg(in, &letter.header, 0));
	SHOW(letter.header.msg_namelen);
	SHOW(sendto(out, "c", 1, 0, &in_name.any, 1));
	SHOW(sendto(out, "d", 1, 0, &in_name.any, in_name.size));
	SHOW(recv(in, buffer, 8, MSG_DONTWAIT));
}

static void bad_headers(void)
{
	put("kept");
	written("x")->msg_iovlen = IOV_MAX + 1;
	SHOW(sendmsg(out, &letter.header, 0));
	SHOW(recvmsg(in, &letter.header, 0));
	written("x")->msg_iov = (void *)8;
	SHOW(sendmsg(out, &letter.header, 0));
	SHOW(recvmsg(in, &letter.header, 0));
	written("x")->msg_iov->iov_len = -1;
	SHOW(sendmsg(out, &letter.header, 0));
	blank(1, 0)->msg_namelen = -1;
	SHOW(recvmsg(in, &letter.header, 0));
	written("x")->msg_control = NULL;
	letter.header.msg_controllen = 16;
	SHOW(sendmsg(out, &letter.header, 0));
	SHOW(recv(in, buffer, 8, 0));
}

static void bad_control_messages(void)
{
	static const int lengths[] = { 0, 15, 17, 25, 4096 };

	for (int i = 0; i < LENGTH(lengths); i++) {
		written("x");
		attach(IPPROTO_IP, IP_TTL, &(int){ 9 }, sizeof(int));
		CMSG_FIRSTHDR(&letter.header)->cmsg_len = lengths[i];
		SHOW(sendmsg(out, &letter.header, 0));
	}
	written("x");
	SHOW(sendmsg(out, attach(SOL_SOCKET, 999, "", 0), 0));
	written("x");
	SHOW(sendmsg(out, attach(999, 1, buffer, 600), 0));
	written("x");
	SHOW(sendmsg(out, attach(SOL_SOCKET, SO_MARK, &(int){ 0 }, sizeof(int)), 0));
	written("x")->msg_controllen = 15;
	SHOW(sendmsg(out, &letter.header, 0));
}

static void many_buffers(void)
{
	static struct iovec parts[IOV_MAX];
	struct msghdr header = { .msg_iov = parts, .msg_iovlen = IOV_MAX };

	for (long i = 0; i < IOV_MAX; i++) {
		parts[i] = (struct iovec){ buffer + 3 * i, 2 };
		buffer[3 * i] = (char)i;
	}
	SHOW(sendmsg(out, &header, 0));
	SHOW(writev(out, parts, IOV_MAX));
	memset(buffer, 0, 3L * IOV_MAX);
	SHOW(recvmsg(in, &header, MSG_WAITALL));
	show_bytes(buffer + 3L * IOV_MAX - 9, 9);
	SHOW(kind->type == SOCK_STREAM ? recv(in, buffer, 2L * IOV_MAX, MSG_WAITALL) :
					 readv(in, parts, IOV_MAX));
}

static void put_the_rest(void)
{
	put("56789");
}

static void waiting_for_all(void)
{
	for (int flags = MSG_WAITALL; flags <= (MSG_WAITALL | MSG_PEEK); flags += MSG_PEEK) {
		put("01234");
		if (flags & MSG_PEEK && kind->family == AF_UNIX)
			put_the_rest();
		later(put_the_rest);
		show_received(in, 10, 0, flags);
		await_action();
	}
	SHOW(recv(in, buffer, 100, MSG_WAITALL | MSG_DONTWAIT));
}

static void put_enough(void)
{
	put("as much as the mark");
}

static void low_water_mark(void)
{
	MUST(set(in, SOL_SOCKET, SO_RCVLOWAT, 8));
	put("01234");
	later(put_enough);
	SHOW(read(in, buffer, 100));
	await_action();
	put("abcde");
	SHOW(events_of(in, POLLIN, 0));
	SHOW(read(in, buffer, 2));
	SHOW(recv(in, buffer, 1, MSG_DONTWAIT));
	set_timeout(in, SO_RCVTIMEO);
	SHOW(read(in, buffer, 100));
}

static void not_waiting(void)
{
	set_timeout(in, SO_RCVTIMEO);
	SHOW(read(in, buffer, 1));
	show_received(in, 1, 64, 0);
	SHOW(ioctl(in, FIONBIO, &(int){ 1 }));
	SHOW(fcntl(in, F_GETFL) & O_NONBLOCK);
	show_received(in, 1, 64, 0);
	SHOW(recv(in, buffer, 1, MSG_ERRQUEUE));
	SHOW(recv(in, buffer, 1, MSG_OOB));
}

static void a_full_buffer(void)
{
	MUST(set(out, SOL_SOCKET, SO_SNDBUF, 1));
	while (send(out, buffer, 1000, MSG_DONTWAIT) > 0)
		;
	SHOW(errno);
	set_timeout(out, SO_SNDTIMEO);
	SHOW(write(out, buffer, 1000));
	written("x");
	SHOW(sendmsg(out, attach(SOL_SOCKET, SCM_RIGHTS, &in, sizeof(in)), 0));
	SHOW(ask(out, TIOCOUTQ) > 0);
}

static void stop_reading(void)
{
	MUST(shutdown(in, SHUT_RD));
}

static void shutting_down(void)
{
	later(stop_reading);
	SHOW(read(in, buffer, 1));
	await_action();
	show_received(in, 1, 64, 0);
	SHOW(recv(in, buffer, 1, MSG_DONTWAIT));
	SHOW(events_of(in, POLLIN | POLLRDHUP, 0));
	SHOW(shutdown(out, SHUT_WR));
	SHOW(send(out, "x", 1, MSG_NOSIGNAL));
	SHOW(sendmsg(out, written("x"), MSG_NOSIGNAL));
	SHOW(shutdown(out, 3));
}

static void the_peer_goes(void)
{
	put("unread");
	MUST(dup2(out, in));
	SHOW(events_of(out, POLLIN, 0));
	SHOW(recv(out, buffer, 1, MSG_DONTWAIT));
	SHOW(send(out, "x", 1, MSG_NOSIGNAL));
	SHOW(send(out, "x", 1, MSG_NOSIGNAL));
	SHOW(get(out, SOL_SOCKET, SO_ERROR));
}

static void never_connected(void)
{
	struct name name;
	int fd = bound(&name, 0);

	for (int listens = 0; listens < 2; listens++) {
		SHOW(send(fd, "x", 1, MSG_NOSIGNAL));
		SHOW(sendmsg(fd, written("x"), MSG_NOSIGNAL));
		show_received(fd, 1, 64, kind->type == SOCK_DGRAM ? MSG_DONTWAIT : 0);
		SHOW(ask(fd, FIONREAD));
		SHOW(getpeername(fd, &name.any, &name.size));
		set_timeout(fd, SO_RCVTIMEO);
		SHOW(accept(fd, NULL, NULL));
		SHOW(listen(fd, 1));
	}
	SHOW(shutdown(fd, SHUT_RDWR));
	MUST(close(fd));
}

static void connecting_again(void)
{
	struct name name;
	int listener = bound(&name, 0), fd = MUST(socket(kind->family, kind->type, 0));

	SHOW(connect(out, &in_name.any, in_name.size));
	SHOW(connect(fd, &name.any, name.size));
	MUST(listen(listener, 1));
	SHOW(connect(fd, &name.any, name.size));
	SHOW(connect(fd, &name.any, name.size));
	MUST(close(fd) | close(listener));
}

static void a_full_backlog(void)
{
	struct name name;
	int listener = bound(&name, 0), fds[2];

	MUST(listen(listener, 0));
	for (int i = 0; i < LENGTH(fds); i++) {
		fds[i] = MUST(socket(kind->family, kind->type, 0));
		if (i)
			set_timeout(fds[i], SO_SNDTIMEO);
		SHOW(connect(fds[i], &name.any, name.size));
		MUST(events_of(listener, POLLIN, -1));
	}
	MUST(ioctl(fds[1], FIONBIO, &(int){ 1 }));
	SHOW(connect(fds[1], &name.any, name.size));
	MUST(close(fds[0]) | close(fds[1]) | close(listener));
}

static void reset_before_accept(void)
{
	struct name name;
	int listener = bound(&name, 0), fd = MUST(socket(kind->family, kind->type, 0));

	MUST(listen(listener, 1) | connect(fd, &name.any, name.size));
	MUST(setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 },
			sizeof(struct linger)));
	MUST(close(fd));
	fd = MUST(accept(listener, &name.any, &name.size));
	SHOW(name.size);
	SHOW(read(fd, buffer, 1));
	MUST(close(fd) | close(listener));
}

/* On an MPTCP socket, where the kernel has those, the host makes all of a task's calls. */
static void another_protocol(void)
{
	int probe = socket(kind->family, kind->type, PROTOCOL_MPTCP);

	MUST(close(in) | close(out) | (probe >= 0 ? close(probe) : 0));
	make_pair(probe >= 0 ? PROTOCOL_MPTCP : 0);
	SHOW(writev(out, (struct iovec[]){ { "ab", 2 }, { "cd", 2 } }, 2));
	SHOW(sendmsg(out, written("ef"), 0));
	SHOW(shutdown(out, SHUT_WR));
	show_received(in, 64, 0, MSG_WAITALL);
}

static void fast_open(void)
{
	struct name name;
	int listener = bound(&name, 0), fd = MUST(socket(kind->family, kind->type, 0));

	MUST(listen(listener, 1));
	SHOW(sendto(fd, "early", 5, MSG_FASTOPEN, &name.any, name.size));
	SHOW(send(out, "x", 1, MSG_ZEROCOPY));
	MUST(close(fd) | close(listener));
}

static void urgent_data(void)
{
	put("ab");
	SHOW(send(out, "!", 1, MSG_OOB));
	put("cd");
	SHOW(events_of(in, POLLIN | POLLPRI, 0));
	SHOW(sockatmark(in));
	SHOW(read(in, buffer, 8));
	SHOW(sockatmark(in));
	show_received(in, 8, 0, MSG_OOB | MSG_WAITALL);
	SHOW(recv(in, buffer, 8, MSG_OOB));
	show_received(in, 8, 0, 0);
}

static void corking(void)
{
	SHOW(send(out, "ab", 2, MSG_MORE));
	SHOW(sendmsg(out, written("cd"), MSG_MORE));
	SHOW(recv(in, buffer, 8, MSG_DONTWAIT));
	put("ef");
	show_received(in, 8, 0, 0);
	SHOW(send(out, buffer, sizeof(buffer), 0));
}

static void segments(void)
{
	written("aabbc");
	SHOW(sendmsg(out,
		     attach(IPPROTO_UDP, OPTION_UDP_SEGMENT, &(uint16_t){ 2 }, sizeof(uint16_t)),
		     0));
	for (int i = 0; i < 4; i++)
		show_received(in, 8, 0, MSG_DONTWAIT);
}

static void packet_details(void)
{
	static const int rooms[] = { 1024, 0, 15, 16, 20, 32, 45, 64, 70 };
	bool v4 = kind->family == AF_INET;
	int level = v4 ? IPPROTO_IP : IPPROTO_IPV6;

	MUST(set(in, level, v4 ? IP_PKTINFO : IPV6_RECVPKTINFO, 1));
	MUST(set(in, level, v4 ? IP_RECVTTL : IPV6_RECVHOPLIMIT, 1));
	MUST(set(in, level, v4 ? IP_RECVTOS : IPV6_RECVTCLASS, 1));
	for (int i = 0; i < LENGTH(rooms); i++) {
		written("packet");
		attach(level, v4 ? IP_TTL : IPV6_HOPLIMIT, &(int){ 7 + i }, sizeof(int));
		SHOW(sendmsg(out,
			     attach(level, v4 ? IP_TOS : IPV6_TCLASS, &(int){ 0x20 }, sizeof(int)),
			     0));
		show_received(in, 8, rooms[i], 0);
	}
	MUST(set(in, SOL_SOCKET, SO_TIMESTAMPNS, 1));
	put("timed");
	show_received(in, 8, 256, 0);
}

/* As a server does that answers from the address that it was asked at. */
static void choosing_the_source(void)
{
	struct in_pktinfo v4 = { .ipi_spec_dst.s_addr = htonl(INADDR_LOOPBACK + 8) };
	struct in6_pktinfo v6 = { .ipi6_addr = in6addr_loopback,
				  .ipi6_ifindex = if_nametoindex("lo") };
	int sender = MUST(socket(kind->family, SOCK_DGRAM, 0));
	struct name name, from = { .size = sizeof(from.v6) };
	int fd = bound(&name, 0);

	for (int round = 0; round < 2; round++) {
		written("x")->msg_name = &name;
		letter.header.msg_namelen = name.size;
		if (kind->family == AF_INET)
			attach(IPPROTO_IP, IP_PKTINFO, &v4, sizeof(v4));
		else
			attach(IPPROTO_IPV6, IPV6_PKTINFO, &v6, sizeof(v6));
		SHOW(sendmsg(sender, &letter.header, 0));
		SHOW(recvfrom(fd, buffer, 1, MSG_DONTWAIT, &from.any, &from.size));
		show_bytes(&from.v4.sin_addr, from.size - 4);
		v4.ipi_ifindex = 9999;
		v6.ipi6_ifindex = 9999;
	}
	MUST(close(fd) | close(sender));
}

static void queued_errors(void)
{
	bool v4 = kind->family == AF_INET;

	MUST(set(out, v4 ? IPPROTO_IP : IPPROTO_IPV6, v4 ? IP_RECVERR : IPV6_RECVERR, 1));
	MUST(dup2(out, in));
	put("lost");
	SHOW(events_of(out, 0, -1));
	show_received(out, 8, 256, MSG_ERRQUEUE);
	show_received(out, 8, 256, MSG_ERRQUEUE);
	SHOW(get(out, SOL_SOCKET, SO_ERROR));
}

static struct mmsghdr batch[150];

static __attribute__((noinline)) struct mmsghdr *fresh_batch(size_t size)
{
	static struct iovec parts[LENGTH(batch)];

	for (int i = 0; i < LENGTH(batch); i++) {
		parts[i] = (struct iovec){ buffer + i * size, size };
		batch[i] = (struct mmsghdr){ .msg_hdr = { .msg_iov = &parts[i], .msg_iovlen = 1 } };
	}
	return batch;
}

static __attribute__((noinline)) void show_batch(long count)
{
	SHOW(count);
	for (long i = count > 3 ? count - 3 : 0; i < count; i++) {
		SHOW(batch[i].msg_len * 1000L + batch[i].msg_hdr.msg_flags);
		show_bytes(batch[i].msg_hdr.msg_iov->iov_base, 1);
	}
}

static void batches(void)
{
	int count = kind->type == SOCK_DGRAM && kind->family == AF_UNIX ? 9 : LENGTH(batch);

	for (int i = 0; i < 4 * LENGTH(batch); i++)
		buffer[i] = (char)(i / 4);
	MUST(set(in, SOL_SOCKET, SO_RCVBUF, 1 << 20) | set(out, SOL_SOCKET, SO_SNDBUF, 1 << 20));
	show_batch(sendmmsg(out, fresh_batch(4), count, 0));
	if (kind->family == AF_INET && kind->type == SOCK_STREAM)
		SHOW(recv(in, buffer, 4L * count, MSG_PEEK | MSG_WAITALL));
	memset(buffer, 0, sizeof(batch));
	show_batch(recvmmsg(in, fresh_batch(3), 2, 0, NULL));
	show_batch(recvmmsg(in, fresh_batch(5), LENGTH(batch), MSG_WAITFORONE, NULL));
	show_batch(recvmmsg(in, batch, LENGTH(batch), MSG_DONTWAIT, NULL));
	show_batch(recvmmsg(in, batch, 0, 0, NULL));
	show_batch(sendmmsg(out, batch, 0, 0));
	SHOW(recvmmsg(-1, batch, 1, 0, NULL));
	SHOW(sendmmsg(STDIN_FILENO, batch, 1, 0));
}

static void waiting_batches(void)
{
	struct timespec timeout = { .tv_sec = 1000 };

	put("01234");
	later(put_the_rest);
	show_batch(recvmmsg(in, fresh_batch(5), 2, 0, &timeout));
	await_action();
	SHOW(timeout.tv_sec > 500 && timeout.tv_sec < 1000);
	put("abcde");
	put("fghij");
	show_batch(recvmmsg(in, batch, 2, 0, &(struct timespec){}));
	SHOW(recvmmsg(in, batch, 2, 0, &(struct timespec){ .tv_nsec = -1 }));
	set_timeout(in, SO_RCVTIMEO);
	show_batch(recvmmsg(in, batch, 3, 0, NULL));
}

static void a_bad_message_in_a_batch(void)
{
	fresh_batch(2)[2].msg_hdr.msg_iovlen = IOV_MAX + 1;
	show_batch(sendmmsg(out, batch, 4, 0));
	SHOW(sendmmsg(out, batch + 2, 2, 0));
	show_batch(recvmmsg(in, fresh_batch(2), 4, MSG_DONTWAIT, NULL));
}

static void send_descriptors(const char *text, int fd, int count)
{
	int fds[254];

	for (int i = 0; i < count; i++)
		fds[i] = fd;
	written(text);
	SHOW(sendmsg(out, attach(SOL_SOCKET, SCM_RIGHTS, fds, count * sizeof(int)), 0));
}

static void passing_descriptors(void)
{
	static const int rooms[] = { 64, 0, 8, 16, 19, 20, 24, 27, 28 };
	int ends[2], fd;

	MUST(pipe2(ends, O_NONBLOCK));
	for (int i = 0; i < LENGTH(rooms); i++) {
		send_descriptors("three", ends[1], 3);
		show_received(in, 8, rooms[i], 0);
	}
	send_descriptors("peeked", ends[1], 1);
	show_received(in, 8, 64, MSG_PEEK);
	SHOW(read(in, buffer, 8));
	send_descriptors("too many", ends[1], 254);
	send_descriptors("most", ends[1], 253);
	show_received(in, 8, 24, 0);
	written("one is bad");
	SHOW(sendmsg(out, attach(SOL_SOCKET, SCM_RIGHTS, (int[]){ ends[1], 999 }, 2 * sizeof(int)),
		     0));

	/* The file outlives the sender's descriptor, and nothing else keeps it. */
	send_descriptors("last", ends[1], 1);
	MUST(close(ends[1]));
	SHOW(recvmsg(in, blank(8, 64), 0));
	memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&letter.header)), sizeof(fd));
	SHOW(write(fd, "through", 7) + close(fd));
	SHOW(read(ends[0], buffer, 8));
	SHOW(events_of(ends[0], POLLIN, -1));
	MUST(close(ends[0]));
}

static void descriptors_end_a_read(void)
{
	put("ab");
	send_descriptors("cd", in, 1);
	put("ef");
	show_received(in, 64, 64, 0);
	show_received(in, 64, 64, 0);
}

static void credentials(void)
{
	struct ucred mine = { getpid(), getuid(), getgid() }, peer = {};
	socklen_t size = 0;
	int fd;

	MUST(set(in, SOL_SOCKET, SO_PASSCRED, 1));
	put("write");
	show_received(in, 8, 64, 0);
	SHOW(writev(out, (struct iovec[]){ { "wri", 3 }, { "tev", 3 } }, 2));
	show_received(in, 8, 64, 0);
	written("stated");
	attach(SOL_SOCKET, SCM_RIGHTS, &in, sizeof(in));
	SHOW(sendmsg(out, attach(SOL_SOCKET, SCM_CREDENTIALS, &mine, sizeof(mine)), 0));
	show_received(in, 8, 128, 0);
	put("no room");
	show_received(in, 8, 0, 0);
	SHOW(set(in, SOL_SOCKET, OPTION_PASSPIDFD, 1));
	put("pidfd");
	show_received(in, 8, 128, 0);

	SHOW(getsockopt(in, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }));
	SHOW(peer.pid == mine.pid);
	fd = get(in, SOL_SOCKET, OPTION_PEERPIDFD);
	SHOW(fd < 0 ? fd : close(fd));
	SHOW(getsockopt(in, SOL_SOCKET, SO_PEERSEC, buffer, &size));
	SHOW(size);
}

static void options_and_requests(void)
{
	struct ifreq interface = { .ifr_name = "lo" };
	socklen_t size = 2;

	SHOW(get(in, SOL_SOCKET, SO_TYPE));
	SHOW(get(in, SOL_SOCKET, SO_DOMAIN));
	SHOW(get(in, SOL_SOCKET, 9999));
	SHOW(get(in, IPPROTO_TCP, TCP_NODELAY));
	SHOW(setsockopt(in, SOL_SOCKET, SO_KEEPALIVE, buffer, 1));
	SHOW(getsockname(in, (struct sockaddr *)buffer, &size));
	SHOW(size);
	SHOW(ioctl(in, FIONREAD, (void *)8));
	SHOW(ioctl(999, FIONREAD, buffer));
	SHOW(ioctl(in, FIOCLEX));
	SHOW(ioctl(in, TIOCGWINSZ, buffer));
	SHOW(ioctl(in, SIOCGIFMTU, &interface) ?: interface.ifr_mtu);
	SHOW(strcmp(if_indextoname(if_nametoindex("lo"), buffer), "lo"));
	SHOW(if_nametoindex("no such") ? 0 : -1);
	SHOW(if_indextoname(9999, buffer) ? 0 : -1);
}

static void splicing(void)
{
	int ends[2], file = MUST(open("/tmp", O_TMPFILE | O_RDWR, 0600));
	off_t offset = 2;

	MUST(pipe(ends));
	SHOW(splice(ends[0], NULL, out, NULL, 8, SPLICE_F_NONBLOCK));
	later(put_the_rest);
	SHOW(splice(in, NULL, ends[1], NULL, 100, SPLICE_F_MOVE));
	await_action();
	SHOW(splice(ends[0], NULL, file, &offset, 3, 0));
	SHOW(splice(ends[0], NULL, file, NULL, 100, 0));
	SHOW(offset * 100 + lseek(file, 0, SEEK_CUR));
	offset = 1;
	SHOW(splice(file, &offset, ends[1], NULL, 100, 0));
	SHOW(splice(file, NULL, ends[1], NULL, 2, 0));
	SHOW(splice(file, &offset, ends[1], NULL, 100, 0));
	SHOW(offset * 100 + lseek(file, 0, SEEK_CUR));
	SHOW(splice(ends[0], NULL, out, NULL, 100, 0));
	show_received(in, 64, 0, 0);

	SHOW(splice(in, NULL, out, NULL, 1, 0));
	SHOW(splice(ends[0], NULL, ends[1], NULL, 1, 0));
	SHOW(splice(ends[0], &offset, out, NULL, 1, 0));
	SHOW(splice(in, &offset, ends[1], NULL, 1, 0));
	SHOW(splice(ends[1], NULL, out, NULL, 1, 0));
	SHOW(splice(ends[0], NULL, 999, NULL, 1, 0));
	SHOW(splice(ends[0], NULL, out, NULL, 1, 0x100));
	SHOW(splice(ends[0], NULL, out, NULL, 0, 0));
	MUST(close(ends[1]));
	SHOW(splice(ends[0], NULL, out, NULL, 1, 0));
	MUST(close(ends[0]) | close(file));
}

static void naming_addresses(void)
{
	static const int flags[] = { NI_NUMERICHOST | NI_NUMERICSERV, NI_NUMERICHOST,
				     NI_NAMEREQD | NI_DGRAM, 1 << 20 };
	struct addrinfo hints = { .ai_flags = AI_CANONNAME, .ai_family = kind->family }, *list;
	struct name name = in_name;
	char node[64], service[16];

	name.v4.sin_port = htons(53);
	for (int i = 0; i < LENGTH(flags); i++) {
		if (!SHOW(-getnameinfo(&name.any, name.size, node, sizeof(node), service,
				       sizeof(service), flags[i])))
			printf("%s %s\n", node, service);
	}
	SHOW(getnameinfo(&name.any, name.size, node, 3, NULL, 0, NI_NUMERICHOST));
	SHOW(getnameinfo(&name.any, name.size, NULL, 0, service, 3, NI_NUMERICSERV));
	SHOW(getnameinfo(&name.any, 4, node, sizeof(node), NULL, 0, 0));
	MUST(getaddrinfo("alias.test", "53", &hints, &list));
	printf("%s %d\n", list->ai_canonname, !list->ai_next->ai_canonname);
	freeaddrinfo(list);
}

static void documented_differences(void)
{
	/* The buffer is checked before anything is taken. */
	put("kept");
	blank(8, 0)->msg_name = (void *)8;
	SHOW(recvmsg(in, &letter.header, 0));
	DIFFERS(recv(in, buffer, 8, MSG_DONTWAIT), -1, 4);
	/* An ioctl whose argument holds a pointer. */
	DIFFERS(ioctl(in, SIOCGIFCONF, &(struct ifconf){}), 0, -1);
	/* No descriptor survives an exec. */
	DIFFERS(fcntl(in, F_GETFD), 0, FD_CLOEXEC);
}

#define ROW(function, kinds) { #function, function, kinds }

static const struct row {
	const char *name;
	void (*body)(void);
	int kinds;
} rows[] = {
	ROW(boundaries, ALL),
	ROW(empty_transfers, EACH_TYPE),
	ROW(truncation, EACH_TYPE),
	ROW(short_addresses, ALL),
	ROW(bad_headers, EACH_TYPE),
	ROW(bad_control_messages, TCP4 | UDP | UNIX_DGRAM),
	ROW(many_buffers, EACH_TYPE),
	ROW(waiting_for_all, EACH_TYPE),
	ROW(low_water_mark, STREAMS),
	ROW(not_waiting, EACH_TYPE),
	ROW(a_full_buffer, UNIX),
	ROW(shutting_down, EACH_TYPE),
	ROW(the_peer_goes, EACH_TYPE),
	ROW(never_connected, EACH_TYPE),
	ROW(connecting_again, CONNECTIONS),
	ROW(a_full_backlog, CONNECTIONS),
	ROW(reset_before_accept, CONNECTIONS),
	ROW(another_protocol, TCP4),
	ROW(fast_open, TCP4),
	ROW(urgent_data, TCP4),
	ROW(corking, UDP),
	ROW(segments, UDP),
	ROW(packet_details, UDP),
	ROW(choosing_the_source, UDP),
	ROW(queued_errors, UDP),
	ROW(batches, EACH_TYPE),
	ROW(waiting_batches, EACH_TYPE),
	ROW(a_bad_message_in_a_batch, EACH_TYPE),
	ROW(passing_descriptors, UNIX),
	ROW(descriptors_end_a_read, UNIX),
	ROW(credentials, UNIX),
	ROW(options_and_requests, STREAMS | UDP6),
	ROW(splicing, STREAMS),
	ROW(naming_addresses, UDP),
	ROW(documented_differences, UDP4),
};

int main(void)
{
	setvbuf(stdout, NULL, _IOFBF, 0);
	for (const struct row *row = rows; row < rows + LENGTH(rows); row++) {
		row_name = row->name;
		for (kind = kinds; kind < kinds + LENGTH(kinds); kind++) {
			int lowest_free;

			if (!(row->kinds & 1 << (kind - kinds)))
				continue;
			make_pair(0);
			row->body();
			MUST(close(in) | close(out));
			lowest_free = MUST(dup(STDIN_FILENO));
			SHOW(lowest_free + close(lowest_free));
		}
	}
	puts("all rows ran");
}
