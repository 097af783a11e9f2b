// SPDX-License-Identifier: GPL-2.0-only
/*
 * The load on an HTTPS server: a thread for each CPU fetches www/FILE again and again, and compares
 * it with the file. The client fixes the protocol and the cipher, so every server has the same.
 */
#include <err.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench.h"
#include "net.h"

#define RECORD (16 << 10)

static SSL *connections[CPU_SETSIZE];
static long nr_connections, nr_requests;
static atomic_long next_request, checksum;
static SSL_CTX *context;
static char request[256];
static const char *file;
static size_t file_size;

static int must_tls(int result, const char *what)
{
	if (result <= 0)
		errx(1, "%s: %s", what,
		     ERR_reason_error_string(ERR_get_error()) ?: "no connection");
	return result;
}

static SSL *shake_hands(int port)
{
	SSL *ssl = SSL_new(context);
	int fd = connect_to(port);

	must_tls(ssl && SSL_set_fd(ssl, fd) && SSL_connect(ssl) == 1, "handshake");
	return ssl;
}

/* Both servers put the whole head in the first record. */
static void fetch(SSL *ssl)
{
	char record[RECORD], *body;
	size_t size, done = 0;

	must_tls(SSL_write(ssl, request, strlen(request)), "send");
	size = must_tls(SSL_read(ssl, record, sizeof(record)), "receive");
	body = memmem(record, size, "\r\n\r\n", 4);
	if (!body || strncmp(record, "HTTP/1.1 200", 12) != 0)
		errx(1, "a status other than 200");
	body += 4;
	size -= body - record;
	for (;; body = record) {
		if (size > file_size - done || memcmp(body, file + done, size) != 0)
			errx(1, "a wrong byte after the first %zu", done);
		done += size;
		if (done == file_size)
			return;
		size = must_tls(SSL_read(ssl, record, sizeof(record)), "receive");
	}
}

static void *fetch_until_done(void *ssl)
{
	for (long number; (number = next_request++) < nr_requests; checksum += number)
		fetch(ssl);
	return NULL;
}

static long run_requests(long n)
{
	pthread_t threads[CPU_SETSIZE];
	long started = 0;

	nr_requests = n;
	next_request = 0;
	checksum = 0;
	for (; started < nr_connections; started++)
		must(-pthread_create(&threads[started], NULL, fetch_until_done,
				     connections[started]),
		     "pthread_create");
	while (started--)
		pthread_join(threads[started], NULL);
	return checksum;
}

static void choose_file(const char *name)
{
	int root = (int)must_posix(open("www", O_RDONLY), "www");
	int fd = (int)must_posix(openat(root, name, O_RDONLY), name);

	file_size = must_posix(lseek(fd, 0, SEEK_END), name);
	file = mmap(NULL, file_size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
	if (file == MAP_FAILED)
		err(1, "%s", name);
	snprintf(request, sizeof(request), "GET /%s HTTP/1.1\r\nHost: localhost\r\n\r\n", name);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(1, "usage: https PORT N FILE");
	choose_file(argv[3]);

	/* It checks no certificate, which would only add the same cost to each server's. */
	context = SSL_CTX_new(TLS_client_method());
	must_tls(context && SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
			 SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256"),
		 "setup");
	SSL_CTX_set_read_ahead(context, 1);
	nr_connections = count_cpus();
	for (long i = 0; i < nr_connections; i++)
		connections[i] = shake_hands((int)parse_count(argv[1]));
	measure(run_requests, parse_count(argv[2]));
	putchar('\n');
	return 0;
}
