// SPDX-License-Identifier: GPL-2.0-only
/*
 * TLS between tasks. The arguments are who must turn out to have the records, "kernel" or "owner",
 * and the number of silent handshakes.
 */
#define NATIVE_CASES
#include <fcntl.h>
#include <kgmp/tls.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "../../lib/case.h"

#define SERVER(...) made(kgmp_tls_server(&(struct kgmp_tls_options){ __VA_ARGS__ }, NULL))
#define CLIENT(...) made(kgmp_tls_client(&(struct kgmp_tls_options){ __VA_ARGS__ }, NULL))
#define IDENTITY(name) .certificate = name ".crt", .key = name ".key"
#define MAX_SILENT 1000

struct end {
	int fd;
	int err;
	struct kgmp_tls_report report;
};

static struct end near, far; /* the client's and the server's */
static kgmp_tls server, client;
/* Its wire is a plain socket, through which a case can cut or garble the stream. */
static kgmp_tls relaying_server;
static bool in_kernel;
static int listener;
static char address[32];
static int nr_handles, nr_silent;

static kgmp_tls made(kgmp_tls tls)
{
	nr_handles++;
	return checked(tls);
}

static __attribute__((noinline)) void connect_ends(void)
{
	near.fd = (int)checked(kgmp_dial(address));
	far.fd = (int)checked(accept(listener, NULL, NULL));
}

static __attribute__((noinline)) void close_ends(void)
{
	close(near.fd);
	close(far.fd);
}

static int accept_far(kgmp_tls tls)
{
	far.err = kgmp_tls_accept(tls, far.fd, &far.report);
	return 0;
}

static __attribute__((noinline)) void shake(kgmp_tls servers, kgmp_tls clients, const char *name)
{
	struct kgmp_scope scope = {};

	CHILD(&scope, accept_far, servers);
	near.err = kgmp_tls_connect(clients, near.fd, name, &near.report);
	kgmp_scope_wait(&scope);
}

static __attribute__((noinline)) void secure(kgmp_tls servers, kgmp_tls clients)
{
	shake(servers, clients, "localhost");
	CHECK_EQ(near.err, 0);
	CHECK_EQ(far.err, 0);
	CHECK_EQ(near.report.in_kernel, in_kernel);
}

static __attribute__((noinline)) void open_ends(void)
{
	connect_ends();
	secure(server, client);
	CHECK_EQ(far.report.in_kernel, in_kernel);
}

static __attribute__((noinline)) void says(const char *text, const char *part)
{
	if (!strstr(text, part))
		kgmp_panic(text);
}

static __attribute__((noinline)) void passes(int from, int to, const char *text)
{
	char got[64] = {};

	CHECK_EQ(write(from, text, strlen(text)), strlen(text));
	CHECK_EQ(recv(to, got, strlen(text), MSG_WAITALL), strlen(text));
	says(got, text);
}

/* Every way of reading gives @error, or an end of file for 0, and goes on giving it. */
static __attribute__((noinline)) void ends_with(int fd, int error)
{
	char byte;
	struct iovec part = { &byte, 1 };
	struct cmsghdr control[4];
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };
	int sink = open("/dev/null", O_WRONLY);

	CHECK_EQ(read(fd, &byte, 1) ? errno : 0, error);
	CHECK_EQ(readv(fd, &part, 1) ? errno : 0, error);
	CHECK_EQ(recv(fd, &byte, 1, MSG_PEEK) ? errno : 0, error);
	CHECK_EQ(recvmsg(fd, &message, 0) ? errno : 0, error);
	CHECK_EQ(kgmp_forward(sink, fd, SIZE_MAX, NULL), -error);
	CHECK_EQ(poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, 0), 1);
	close(sink);
}

static void reports(void)
{
	connect_ends();
	secure(SERVER(IDENTITY("server"), .protocols = "h2,http/1.1"),
	       CLIENT(.authorities = "hashed", .protocols = "spdy,http/1.1,h2"));
	CHECK_EQ(near.report.version, KGMP_TLS_1_3);
	says(near.report.cipher, "TLS_");
	says(near.report.peer, "CN=server");
	says(near.report.protocol, "h2");
	says(far.report.protocol, "h2");
	says(far.report.server_name, "localhost");
	CHECK(!*far.report.peer && !*far.report.error);
	close_ends();

	connect_ends();
	shake(server, client, "127.0.0.1");
	CHECK(!near.err && !*far.report.server_name);
	close_ends();
}

static void half_close(void)
{
	open_ends();
	passes(near.fd, far.fd, "question");
	CHECK_EQ(shutdown(near.fd, SHUT_WR), 0);
	ends_with(far.fd, 0);
	FAILS(EPIPE, send(near.fd, "x", 1, MSG_NOSIGNAL));
	passes(far.fd, near.fd, "answer");
	close(far.fd);
	ends_with(near.fd, 0);
	close(near.fd);
}

static void only_the_last_copy_closes(void)
{
	int copy;

	open_ends();
	copy = dup(far.fd);
	close(far.fd);
	passes(copy, near.fd, "still here");
	close(copy);
	ends_with(near.fd, 0);
	close(near.fd);
}

static void still_a_tcp_socket(void)
{
	struct sockaddr_in peer, own;
	socklen_t size = sizeof(peer);
	char byte;

	connect_ends();
	fcntl(near.fd, F_SETFL, O_NONBLOCK);
	secure(server, client);
	FAILS(EAGAIN, read(near.fd, &byte, 1));
	CHECK(!getpeername(far.fd, (struct sockaddr *)&peer, &size));
	CHECK(!getsockname(near.fd, (struct sockaddr *)&own, &size));
	CHECK(peer.sin_family == AF_INET && peer.sin_port == own.sin_port);
	CHECK(!setsockopt(far.fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)));

	/* What is left of a record counts as readable. */
	CHECK_EQ(write(near.fd, "ab", 2), 2);
	CHECK_EQ(read(far.fd, &byte, 1), 1);
	CHECK_EQ(poll(&(struct pollfd){ far.fd, POLLIN, 0 }, 1, 0), 1);
	CHECK(read(far.fd, &byte, 1) == 1 && byte == 'b');
	kgmp_set_deadline(kgmp_now() + 10 * KGMP_MILLISECOND);
	FAILS(ETIMEDOUT, read(far.fd, &byte, 1));
	kgmp_set_deadline(KGMP_FOREVER);
	close_ends();
}

/* The close comes while the buffers are full, and with the session tickets unread. */
static void close_loses_nothing(void)
{
	static char block[50000];
	long sent = 0, got = 0, count;

	connect_ends();
	setsockopt(near.fd, SOL_SOCKET, SO_SNDBUF, &(int){ 8192 }, sizeof(int));
	secure(server, client);
	while ((count = send(near.fd, block, sizeof(block), MSG_DONTWAIT)) > 0)
		sent += count;
	close(near.fd);
	while ((count = read(far.fd, block, sizeof(block))) > 0)
		got += count;
	CHECK_EQ(count ? errno : 0, 0);
	CHECK_EQ(got, sent);
	close(far.fd);
}

/* Passes the client's bytes on, but holds its Finished back until its data and its FIN are there. */
static int hold_back(int from, int to)
{
	static char bytes[4096];
	struct pollfd ends[] = { { from, POLLIN, 0 }, { to, POLLIN, 0 } };
	long size = read(from, bytes, sizeof(bytes));

	CHECK_EQ(write(to, bytes, size), size);
	while (poll(ends, 2, -1) > 0 && !ends[0].revents) {
		size = read(to, bytes, sizeof(bytes));
		CHECK_EQ(write(from, bytes, size), size);
	}
	size = recv(from, bytes, sizeof(bytes), MSG_WAITALL);
	CHECK_EQ(write(to, bytes, size), size);
	return shutdown(to, SHUT_WR);
}

static void data_with_the_handshake(void)
{
	struct kgmp_scope scope = {};
	struct end first, second;
	char got[8];

	connect_ends();
	first = near;
	second = far;
	connect_ends();
	CHILD(&scope, hold_back, second.fd, near.fd);
	CHILD(&scope, accept_far, server);
	CHECK_EQ(kgmp_tls_connect(client, first.fd, "localhost.", NULL), 0);
	CHECK_EQ(write(first.fd, "early", 5), 5);
	shutdown(first.fd, SHUT_WR);
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	CHECK(!far.err && far.report.in_kernel == in_kernel);
	CHECK(read(far.fd, got, sizeof(got)) == 5 && !memcmp(got, "early", 5));
	ends_with(far.fd, 0);
	close(first.fd);
	close(second.fd);
	close_ends();
}

static __attribute__((noinline)) void spoil(const char *bytes, size_t size, int error)
{
	int wire;

	connect_ends();
	wire = dup(far.fd);
	secure(relaying_server, client);
	passes(far.fd, near.fd, "so far so good");
	CHECK_EQ(write(wire, bytes, size), size);
	shutdown(wire, SHUT_WR);
	ends_with(near.fd, error);
	close(wire);
	close_ends();
}

static void cut_short(void)
{
	spoil("", 0, ECONNRESET);
	spoil("\x17\x03\x03\x00\x20the first few", 18, ECONNRESET);
}

static void forged(void)
{
	spoil("\x17\x03\x03\x00\x14twenty bytes of junk", 25, EBADMSG);
	spoil("this is not even a record's header", 34, EBADMSG);
}

static __attribute__((noinline)) void refused(kgmp_tls servers, kgmp_tls clients, const char *name,
					      int error, const char *why)
{
	connect_ends();
	shake(servers, clients, name);
	says(near.report.error, why);
	CHECK_EQ(near.err, -error);
	CHECK(far.err < 0);
	close_ends();
}

static void bad_servers(void)
{
	kgmp_tls expired = SERVER(IDENTITY("expired"));

	refused(server, client, "example.org", EKEYREJECTED, "hostname mismatch");
	says(far.report.error, "the peer refuses the handshake");
	refused(server, client, "127.0.0.2", EKEYREJECTED, "IP address mismatch");
	refused(expired, client, "localhost", EKEYEXPIRED, "certificate has expired");
	refused(server, CLIENT(.authorities = "stranger.crt"), "localhost", EKEYREJECTED, "issuer");
	refused(SERVER(IDENTITY("server"), .protocols = "h2"),
		CLIENT(.authorities = "root.crt", .protocols = "imap"), "localhost", ECONNABORTED,
		"no application protocol");

	connect_ends();
	secure(expired, CLIENT(.flags = KGMP_TLS_NO_VERIFY));
	CHECK(!*near.report.peer);
	close_ends();
}

/* The test makes stranger.crt the system's only authority. */
static void verifies_by_default(void)
{
	kgmp_tls plain = made(kgmp_tls_client(NULL, NULL));

	refused(server, plain, "localhost", EKEYREJECTED, "issuer");
	connect_ends();
	shake(SERVER(IDENTITY("stranger")), plain, "stranger");
	CHECK_EQ(near.err, 0);
	close_ends();
}

static void client_certificates(void)
{
	kgmp_tls strict = SERVER(IDENTITY("server"), .authorities = "root.crt");

	connect_ends();
	secure(strict, CLIENT(IDENTITY("client"), .authorities = "root.crt"));
	says(far.report.peer, "CN=client");
	passes(far.fd, near.fd, "welcome");
	close_ends();

	/* In TLS 1.3 the client has finished before the server has judged it. */
	connect_ends();
	shake(strict, client, "localhost");
	says(far.report.error, "did not return a certificate");
	ends_with(near.fd, ECONNABORTED);
	close_ends();
}

static __attribute__((noinline)) void hears(const char *text, int error, const char *why)
{
	for (int is_server = 0; is_server < 2; is_server++) {
		connect_ends();
		CHECK_EQ(write(near.fd, text, strlen(text)), strlen(text));
		shutdown(near.fd, SHUT_WR);
		CHECK_EQ(is_server ? kgmp_tls_accept(server, far.fd, &far.report) :
				     kgmp_tls_connect(client, far.fd, "localhost", &far.report),
			 -error);
		says(far.report.error, why);
		close_ends();
	}
}

static void garbage(void)
{
	hears("GET / HTTP/1.1\r\n\r\n", EPROTO, "does not speak TLS");
	hears("SSH-2.0-OpenSSH_9.2\r\n", EPROTO, "does not speak TLS");
	hears("\x16\x03\x01", ECONNRESET, "hung up during the handshake");
}

static __attribute__((noinline)) void unusable(const char *certificate, const char *key, int error,
					       const char *why)
{
	struct kgmp_tls_options options = { .certificate = certificate, .key = key };

	CHECK_EQ(kgmp_tls_server(&options, &far.report), -error);
	says(far.report.error, why);
}

static void files(void)
{
	unusable("server.crt", "client.key", EKEYREJECTED,
		 "the key in client.key does not match the certificate in server.crt");
	unusable("server.crt", "locked.key", ENOKEY, "needs a passphrase");
	unusable("server.crt", NULL, ENOKEY, "server.crt has no private key");
	unusable("server.key", NULL, EINVAL, "server.key has no certificate");
	unusable("nowhere", NULL, ENOENT, "cannot read nowhere");
	unusable(NULL, NULL, EINVAL, "needs a certificate");

	connect_ends();
	secure(SERVER(.certificate = "clé et chaîne.pem"), client);
	close_ends();
}

static void misuse(void)
{
	struct kgmp_tls_options options = { .protocols = "h2," };
	kgmp_tls freed = CLIENT(.authorities = "root.crt");

	CHECK_EQ(kgmp_tls_client(&options, NULL), -EINVAL);
	CHECK_EQ(kgmp_tls_free(freed), 0);
	nr_handles--;
	CHECK_EQ(kgmp_tls_free(freed), -EBADF);
	connect_ends();
	CHECK_EQ(kgmp_tls_connect(freed, near.fd, "localhost", NULL), -EINVAL);
	CHECK_EQ(kgmp_tls_connect(server, near.fd, "localhost", NULL), -EINVAL);
	CHECK_EQ(kgmp_tls_connect(client, near.fd, ".localhost", NULL), -EINVAL);
	CHECK_EQ(kgmp_tls_connect(client, near.fd, NULL, &near.report), -EINVAL);
	says(near.report.error, "name is missing");
	CHECK_EQ(kgmp_tls_connect(client, STDIN_FILENO, "localhost", NULL), -ENOTSOCK);
	CHECK_EQ(kgmp_tls_accept(server, -1, NULL), -EBADF);
	CHECK_EQ(kgmp_tls_dial(client, "localhost", NULL), -EINVAL);

	kgmp_set_deadline(kgmp_now() + 50 * KGMP_MILLISECOND);
	CHECK_EQ(kgmp_tls_connect(client, near.fd, "localhost", NULL), -ETIMEDOUT);
	kgmp_set_deadline(KGMP_FOREVER);
	close_ends();
}

static void over_a_unix_socket(void)
{
	int ends[2];

	CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	near.fd = ends[0];
	far.fd = ends[1];
	shake(server, client, "localhost");
	CHECK(!near.err && !far.err && !near.report.in_kernel);
	passes(near.fd, far.fd, "local");
	close_ends();
}

static int wait_in_vain(int fd)
{
	CHECK_EQ(kgmp_tls_accept(server, fd, NULL), -ECANCELED);
	close(fd);
	return 0;
}

/* Every tenth stops in the middle of its hello. */
static void silent_handshakes(void)
{
	static int silent[MAX_SILENT];
	struct kgmp_scope scope = {};

	for (int i = 0; i < nr_silent; i++) {
		connect_ends();
		silent[i] = near.fd;
		if (i % 10 == 0)
			CHECK_EQ(write(near.fd, "\x16\x03\x01\x02", 4), 4);
		CHILD(&scope, wait_in_vain, far.fd);
	}
	open_ends();
	passes(near.fd, far.fd, "not held up");
	close_ends();
	kgmp_scope_cancel(&scope);
	kgmp_scope_wait(&scope);
	for (int i = 0; i < nr_silent; i++)
		close(silent[i]);
}

/* Sessions take their numbers from the same counter as handles, and are freed by the same call. */
static void no_session_is_left(void)
{
	for (kgmp_tls tls = CLIENT(.flags = KGMP_TLS_NO_VERIFY); tls > 0; tls--)
		nr_handles -= !kgmp_tls_free(tls);
	CHECK_EQ(nr_handles, 0);
}

static const struct test_case cases[] = {
	CASE(reports),
	CASE(half_close),
	CASE(only_the_last_copy_closes),
	CASE(still_a_tcp_socket),
	CASE(close_loses_nothing),
	CASE(data_with_the_handshake),
	CASE(cut_short),
	CASE(forged),
	CASE(bad_servers),
	CASE(verifies_by_default),
	CASE(client_certificates),
	CASE(garbage),
	CASE(files),
	CASE(misuse),
	CASE(over_a_unix_socket),
	CASE(silent_handshakes),
	CASE(no_session_is_left),
};

int main(int argc, char **argv)
{
	struct sockaddr_in bound;

	CHECK(argc == 3);
	nr_silent = atoi(argv[2]);
	CHECK(nr_silent <= MAX_SILENT);
	in_kernel = !strcmp(argv[1], "kernel");
	listener = (int)checked(kgmp_listen("127.0.0.1:0"));
	getsockname(listener, (struct sockaddr *)&bound, &(socklen_t){ sizeof(bound) });
	snprintf(address, sizeof(address), "127.0.0.1:%d", ntohs(bound.sin_port));
	server = SERVER(IDENTITY("server"));
	relaying_server = SERVER(IDENTITY("server"), .flags = KGMP_TLS_IN_OWNER);
	client = CLIENT(.authorities = "root.crt");
	for (int i = 0; i < LENGTH(cases); i++) {
		printf("%s\n", cases[i].name);
		cases[i].body();
	}
	puts("all passed");
}
