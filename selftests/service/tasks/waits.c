// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: waits DIRECTORY DISK_FILE
 *
 * Keeps every kind of wait and call under way, and panics if one fails or gives a wrong answer.
 * Each activity counts its rounds as the size of a file of its name in DIRECTORY. At the end of the
 * input they finish, and the program prints what it read from the FIFO DIRECTORY/fifo.
 */
#include <fcntl.h>
#include <kgmp/task.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define must(condition) ((condition) ? (void)0 : fail(#condition))

static struct kgmp_waitgroup finished;
static atomic_bool closing;
static int disk_file, sockets[2];
static char from_fifo[64];

static void fail(const char *condition)
{
	perror(condition);
	kgmp_panic("a wait or a call went wrong");
}

static void compute(long round)
{
	(void)round;
	for (volatile int i = 0; i < 100000; i++)
		;
}

static void sleep_in_full(long round)
{
	int64_t start = kgmp_now(), duration = (1 + round % 20) * KGMP_MILLISECOND;

	must(kgmp_sleep(duration) == 0);
	must(kgmp_now() - start >= duration);
}

static void echo(void)
{
	long value;

	for (;;) {
		must(read(sockets[1], &value, sizeof(value)) == sizeof(value));
		must(write(sockets[1], &value, sizeof(value)) == sizeof(value));
	}
}

static void converse(long round)
{
	long reply;

	must(write(sockets[0], &round, sizeof(round)) == sizeof(round));
	must(read(sockets[0], &reply, sizeof(reply)) == sizeof(reply));
	must(reply == round);
}

/* Either call fails if it is made twice, or if the one before was not made. */
static void call_host(long round)
{
	(void)round;
	must(mkdir("made", 0700) == 0);
	must(rmdir("made") == 0);
}

static void block(long round)
{
	(void)round;
	must(fsync(disk_file) == 0);
}

static const struct activity {
	const char *name;
	void (*run)(long round);
} activities[] = {
	{ "computing", compute },    { "timers", sleep_in_full }, { "sockets", converse },
	{ "host-calls", call_host }, { "blocking-calls", block }, {},
};

static void repeat(const struct activity *activity)
{
	int fd = open(activity->name, O_WRONLY | O_CREAT, 0600);
	struct stat status;
	long round;

	for (round = 0; !closing; round++) {
		activity->run(round);
		must(write(fd, ".", 1) == 1);
	}
	must(fstat(fd, &status) == 0 && status.st_size == round);
	kgmp_wg_done(&finished);
}

/* The open is one host call, which sleeps until the FIFO has a writer. */
static void await_fifo(void)
{
	int fd = open("fifo", O_RDONLY);

	must(fd >= 0);
	must(read(fd, from_fifo, sizeof(from_fifo) - 1) > 0);
	kgmp_wg_done(&finished);
}

int main(int argc, char **argv)
{
	must(argc == 3);
	disk_file = open(argv[2], O_RDONLY);
	must(disk_file >= 0 && chdir(argv[1]) == 0);
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
	kgmp_go(echo);
	kgmp_wg_add(&finished, 1);
	kgmp_go(await_fifo);
	for (const struct activity *activity = activities; activity->name; activity++) {
		kgmp_wg_add(&finished, 1);
		kgmp_go(repeat, activity);
	}
	must(getchar() == EOF && !ferror(stdin));
	closing = true;
	kgmp_wg_wait(&finished);
	fputs(from_fifo, stdout);
	return 0;
}
