// SPDX-License-Identifier: GPL-2.0-only
/* Sends numbered blocks through a proxy, and is also the proxy's target, which checks them. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>

#include "bench.h"
#include "net.h"

/* The number is at both ends, which shows a byte lost or doubled at little cost. */
struct block {
	long number;
	char filling[(64 << 10) - 2 * sizeof(long)];
	long number_again;
};

static int source, sink;

static void *send_blocks(void *count)
{
	static struct block block;

	for (long i = 0; i < *(long *)count; i++) {
		block.number = i;
		block.number_again = i;
		must_posix(send(source, &block, sizeof(block), 0), "send");
	}
	return NULL;
}

static long transfer(long n)
{
	static struct block block;
	pthread_t sender;
	long sum = 0;

	must(-pthread_create(&sender, NULL, send_blocks, &n), "pthread_create");
	for (long i = 0; i < n; i++) {
		if (recv(sink, &block, sizeof(block), MSG_WAITALL) != sizeof(block) ||
		    block.number != i || block.number_again != i)
			errx(1, "block %ld did not arrive as it was sent", i);
		sum += i;
	}
	pthread_join(sender, NULL);
	return sum;
}

int main(int argc, char **argv)
{
	int listener;

	if (argc != 4)
		errx(1, "usage: bulk PROXY_PORT TARGET_PORT N");
	listener = listen_on((int)parse_count(argv[2]));
	source = connect_to((int)parse_count(argv[1]));
	sink = (int)must_posix(accept(listener, NULL, NULL), "accept");
	measure(transfer, parse_count(argv[3]));
	putchar('\n');
	return 0;
}
