// SPDX-License-Identifier: GPL-2.0-only
/*
 * Work that waits, beside tasks that only compute, as in go/busy.go.
 *
 *	busy timers|dial|append|echo N BUSY_PER_P LIMIT_MS
 *
 * It stops after N operations or at the limit, and prints how many it has done, and how many
 * millionths of their pace the busy tasks lost meanwhile.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "latency.h"
#include "team.h"

#define SLEEPERS 8
#define LOG_LINE "one line of a log\n"
/* Longer than a slice, so that each busy task has had one before anything is measured. */
#define SETTLE_PER_TASK (20 * KGMP_MILLISECOND)
#define QUIET_TIME (50 * KGMP_MILLISECOND)

struct worker {
	volatile uint64_t rounds, state;
	char rest_of_cache_line[112];
};

struct progress {
	int64_t time;
	uint64_t rounds;
};

static struct worker *workers;
static long nr_workers, busy_per_p;
static struct progress quiet, start;
static int64_t limit, deadline = KGMP_FOREVER;
static atomic_long done;

static void compute(struct worker *worker)
{
	for (uint64_t state = worker->state | 1;; worker->rounds++) {
#pragma clang loop unroll_count(8)
		for (int i = 0; i < 128; i++) {
			state ^= state << 13;
			state ^= state >> 7;
			state ^= state << 17;
		}
		worker->state = state;
	}
}

static struct progress progress_since(struct progress since)
{
	struct progress progress = { kgmp_now() - since.time, -since.rounds };

	for (long i = 0; i < nr_workers; i++)
		progress.rounds += workers[i].rounds;
	return progress;
}

static void start_measuring(void)
{
	done = 0;
	start = progress_since((struct progress){});
	deadline = start.time + limit;
}

/* Also finds the pace that the busy tasks keep when left alone. */
static void start_busy_tasks(void)
{
	nr_workers = busy_per_p * kgmp_maxprocs();
	if (!nr_workers)
		return;
	workers = calloc(nr_workers, sizeof(*workers));
	for (long i = 0; i < nr_workers; i++) {
		if (!workers || kgmp_go(compute, &workers[i]) < 0)
			errx(1, "cannot start a busy task");
	}
	kgmp_sleep(busy_per_p * SETTLE_PER_TASK);
	start_measuring();
	kgmp_sleep(QUIET_TIME);
	quiet = progress_since(start);
}

static void stop_measuring(void)
{
	struct progress made = progress_since(start);

	printf("ns=%ld done=%ld", (long)made.time, (long)done);
	if (nr_workers) {
		double alone = (double)quiet.rounds * (double)made.time / (double)quiet.time;

		printf(" lost=%ld", (long)(1e6 * (1 - (double)made.rounds / alone)));
	}
}

/* The number of the next operation, or -1 if there are to be no more. */
static long next_operation(long n)
{
	long number;

	if (kgmp_now() > deadline)
		return -1;
	number = done++;
	if (number < n)
		return number;
	done--;
	return -1;
}

static long repeat(void (*operation)(void), long n)
{
	long sum = 0, i;

	for (done = 0; (i = next_operation(n)) >= 0; sum += i)
		operation();
	return sum;
}

static void time_operation(void (*operation)(void), long n)
{
	long sum, few = n / 10;
	int64_t idle;

	repeat(operation, few);
	idle = kgmp_now();
	repeat(operation, few);
	idle = (kgmp_now() - idle) / few;

	start_busy_tasks();
	start_measuring();
	sum = repeat(operation, n);
	stop_measuring();
	printf(" warmups=2 idle=%ld checksum=%ld\n", (long)idle, sum);
}

static void sleeper(int64_t *late, long n)
{
	long sum = 0, i;

	while ((i = next_operation(n)) >= 0) {
		late[i] = sleep_lateness(pause_number(i));
		sum += late[i] >= 0 ? i : -1;
	}
	finish(sum);
}

static long run_sleepers(int64_t *late, long n)
{
	expect(SLEEPERS);
	for (int i = 0; i < SLEEPERS; i++)
		kgmp_go(sleeper, late, n);
	return collect();
}

static void timers(long n)
{
	int64_t *late = calloc(n, sizeof(*late));
	long sum;

	if (!late)
		err(1, "calloc");
	run_sleepers(late, n / 10);
	start_busy_tasks();
	start_measuring();
	sum = run_sleepers(late, n);
	stop_measuring();
	printf(" figure=%ld checksum=%ld\n", (long)percentile_99(late, done), sum);
	free(late);
}

static int listener, log_file;
static char address[32];

static int listen_anywhere(void)
{
	struct sockaddr_in name = {};
	socklen_t size = sizeof(name);

	listener = kgmp_listen("127.0.0.1:0");
	if (listener < 0 || getsockname(listener, (struct sockaddr *)&name, &size))
		errx(1, "cannot listen");
	return ntohs(name.sin_port);
}

static void dial_once(void)
{
	int fd = kgmp_dial(address);

	if (fd < 0 || close(accept(listener, NULL, NULL)) || close(fd))
		errx(1, "cannot dial %s", address);
}

static void dial(long n)
{
	snprintf(address, sizeof(address), "127.0.0.1:%d", listen_anywhere());
	time_operation(dial_once, n);
}

static void append_once(void)
{
	if (write(log_file, LOG_LINE, strlen(LOG_LINE)) != strlen(LOG_LINE))
		err(1, "log");
}

static void append(long n)
{
	log_file = open("log", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
	time_operation(append_once, n);
	/* Else ext4 writes the log out while the next contestant runs. */
	unlink("log");
}

static void echo_connection(int fd)
{
	char buffer[1024];
	long count;

	while ((count = read(fd, buffer, sizeof(buffer))) > 0) {
		if (write(fd, buffer, count) != count)
			err(1, "write");
	}
	finish(0);
}

/* Serves @n connections of programs/paced.c, which measures the latency. */
static void echo(long n)
{
	int port = listen_anywhere();

	start_busy_tasks();
	printf("port=%d\n", port);
	fflush(stdout);
	expect(n);
	for (long i = 0; i < n; i++)
		kgmp_go(echo_connection, accept(listener, NULL, NULL));
	start_measuring();
	collect();
	stop_measuring();
	putchar('\n');
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(long n);
	} cases[] = { { "timers", timers },
		      { "dial", dial },
		      { "append", append },
		      { "echo", echo } };

	for (size_t i = 0; argc == 5 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(cases[i].name, argv[1]) != 0)
			continue;
		busy_per_p = strtol(argv[3], NULL, 10);
		limit = strtol(argv[4], NULL, 10) * KGMP_MILLISECOND;
		cases[i].run(strtol(argv[2], NULL, 10));
		return 0;
	}
	errx(1, "usage: busy timers|dial|append|echo N BUSY_PER_P LIMIT_MS");
}
