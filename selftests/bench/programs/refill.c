// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fills a kv server with values that add up to about KIB KiB, or deletes those keys again. Each
 * value has from a half to one and a half times SIZE bytes. Deletes come in another order.
 */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "net.h"

#define PIPELINE 64
#define MAX_SIZE (1 << 20)
/* A prime above any number of keys, so that it visits each. */
#define STRIDE 2147483647L

static void send_set(FILE *server, long key, long usual_size)
{
	static char value[2 * MAX_SIZE];
	long size = usual_size / 2 + key * STRIDE % usual_size;

	fprintf(server, "*3\r\n$3\r\nSET\r\n$10\r\n%010ld\r\n$%ld\r\n", key, size);
	fwrite(value, 1, size, server);
	fputs("\r\n", server);
}

static void expect_replies(FILE *server, long count, const char *expected)
{
	char reply[64] = "";

	while (count--) {
		if (!fgets(reply, sizeof(reply), server) || strcmp(reply, expected) != 0)
			errx(1, "the server answered '%s'", reply);
	}
}

int main(int argc, char **argv)
{
	FILE *requests, *replies;
	long size, keys;
	bool filling;

	if (argc != 5)
		errx(1, "usage: refill PORT fill|empty KIB SIZE");
	filling = !strcmp(argv[2], "fill");
	size = parse_count(argv[4]);
	if (size > MAX_SIZE)
		errx(1, "SIZE is at most %d", MAX_SIZE);
	keys = parse_count(argv[3]) * 1024 / size;
	requests = fdopen(connect_to((int)parse_count(argv[1])), "w");
	replies = requests ? fdopen(fileno(requests), "r") : NULL;
	if (!replies)
		err(1, "fdopen");

	for (long key = 0; key < keys; key++) {
		if (filling)
			send_set(requests, key, size);
		else
			fprintf(requests, "*2\r\n$3\r\nDEL\r\n$10\r\n%010ld\r\n",
				key * STRIDE % keys);
		if (key % PIPELINE == PIPELINE - 1 || key == keys - 1) {
			must_posix(fflush(requests), "send");
			expect_replies(replies, key % PIPELINE + 1, filling ? "+OK\r\n" : ":1\r\n");
		}
	}
	printf("checksum=%ld\n", keys);
	return 0;
}
