// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: cut_short [all]
 *
 * Cuts a transfer short, for each two kinds of descriptor and each call that takes them. The sink
 * must then have the bytes that were reported, and the source all the others. Without "all", each
 * gets just one of the cuts. Also built natively.
 */
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <termios.h>

#include "common.h"

/* More than a pipe's page, so that a pipe takes it in part. */
#define MESSAGE 6000
#define PAGE 4096
#define MOMENT (5 * KGMP_MILLISECOND)
#define MARK "end"

enum kind {
	TCP,
	UNIX,
	PIPE,
	SEQPACKET,
	UDP,
	REGULAR,
	TERMINAL,
	KINDS
};
enum call {
	FORWARD,
	SENDFILE,
	SENDFILE_AT,
	SPLICE,
	SPLICE_AT,
	CALLS
};
enum cut {
	FULL,
	ERROR,
	CANCEL,
	DEADLINE,
	CUTS
};

struct trial {
	enum kind from, to;
	enum call call;
	enum cut cut;
	union pair source, sink;
	long total; /* in the source */
	long filler; /* in the sink before */
	size_t moved;
};

static char buffer[BIG];

static void set_blocking(int fd, bool blocks)
{
	CHECK(!ioctl(fd, FIONBIO, &(int){ !blocks }));
}

/* What is written to the terminal can be read, unchanged, from its master. */
static union pair terminal_pair(void)
{
	union pair pair = { .in = open("/dev/ptmx", O_RDWR | O_NOCTTY) };
	struct termios modes;
	char path[32];
	int number;

	CHECK(!ioctl(pair.in, TIOCSPTLCK, &(int){ 0 }) && !ioctl(pair.in, TIOCGPTN, &number));
	snprintf(path, sizeof(path), "/dev/pts/%d", number);
	pair.out = open(path, O_RDWR | O_NOCTTY);
	CHECK(!ioctl(pair.out, TCGETS, &modes));
	modes.c_oflag = 0;
	CHECK(!ioctl(pair.out, TCSETS, &modes));
	return pair;
}

static union pair pair_of(enum kind kind)
{
	char path[] = "/tmp/cut-XXXXXX";
	union address address;
	union pair pair;

	switch (kind) {
	case TCP:
	case UNIX:
		return stream_pair(kind == TCP ? AF_INET : AF_UNIX);
	case PIPE:
		return pipe_pair();
	case SEQPACKET:
		CHECK(!socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair.fds));
		return pair;
	case UDP:
		pair.in = bound_socket(AF_INET, SOCK_DGRAM, &address);
		pair.out = connected_socket(SOCK_DGRAM, &address);
		return pair;
	case REGULAR:
		pair.out = mkstemp(path);
		pair.in = open(path, O_RDONLY);
		CHECK(pair.in >= 0 && !unlink(path));
		return pair;
	default:
		return terminal_pair();
	}
}

static void feed(int fd, long total)
{
	for (long done = 0, size; done < total; done += size) {
		size = total - done < MESSAGE ? total - done : MESSAGE;
		CHECK(write(fd, pattern() + done, size) == size);
	}
}

/* Fills the sink, and then makes a little room. Returns how many bytes it holds. */
static long narrow(union pair sink, enum kind kind)
{
	long held = 0, count;

	if (kind == UDP || kind == REGULAR)
		return 0;
	if (kind != PIPE && kind != TERMINAL)
		CHECK(!setsockopt(sink.out, SOL_SOCKET, SO_SNDBUF, &(int){ 40000 }, sizeof(int)));
	set_blocking(sink.out, false);
	while ((count = write(sink.out, buffer, kind == TCP ? BIG : 4 * PAGE)) > 0)
		held += count;
	CHECK(errno == EAGAIN);
	set_blocking(sink.out, true);
	count = read(sink.in, buffer, kind == PIPE || kind == TERMINAL ? PAGE : 4 * PAGE);
	CHECK(count > 0);
	return held - count;
}

/* From now on, the sink's writes fail. */
static void break_sink(struct trial *trial)
{
	union pair *sink = &trial->sink;

	if (trial->to == TCP)
		CHECK(!setsockopt(sink->in, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 },
				  sizeof(struct linger)));
	CHECK(!close(sink->in));
	if (trial->to == REGULAR)
		CHECK(!close(sink->out) && (sink->out = open("/dev/full", O_WRONLY)) >= 0);
	else if (trial->to == UDP)
		CHECK(write(sink->out, "", 1) == 1);
	if (trial->to != REGULAR)
		CHECK(poll(&(struct pollfd){ .fd = sink->out }, 1, -1) == 1);
}

static int transfer(struct trial *trial)
{
	bool has_offset = trial->call == SENDFILE_AT || trial->call == SPLICE_AT;
	int to = trial->sink.out, from = trial->source.in, err;
	off_t offset = 0, *at = has_offset ? &offset : NULL;
	long count;

	if (trial->call == FORWARD)
		return kgmp_forward(to, from, SIZE_MAX, &trial->moved);
	do {
		count = trial->call < SPLICE ? sendfile(to, from, at, BIG) :
					       splice(from, at, to, NULL, BIG, 0);
		trial->moved += count > 0 ? count : 0;
	} while (count > 0);
	err = count ? -errno : 0;
	if (has_offset)
		CHECK(offset == (off_t)trial->moved && lseek(from, offset, SEEK_CUR) == offset);
	return err;
}

/* Returns the error that the cut should give. */
static int run_and_cut(struct trial *trial, int *err)
{
	struct kgmp_scope scope = {};

	if (trial->cut == CANCEL) {
		CHECK(kgmp_scope_go(&scope, transfer, trial) > 0 && !kgmp_sleep(MOMENT));
		kgmp_scope_cancel(&scope);
		*err = kgmp_scope_wait(&scope);
		return -ECANCELED;
	}
	set_blocking(trial->source.in, trial->cut != FULL);
	if (trial->cut == FULL)
		set_blocking(trial->sink.out, false);
	kgmp_set_deadline(trial->cut == DEADLINE ? kgmp_now() + MOMENT : KGMP_FOREVER);
	*err = transfer(trial);
	kgmp_set_deadline(KGMP_FOREVER);
	set_blocking(trial->source.in, true);
	if (trial->cut == FULL)
		set_blocking(trial->sink.out, true);
	return trial->cut == FULL ? -EAGAIN : -ETIMEDOUT;
}

static int write_mark(int fd)
{
	return write(fd, MARK, strlen(MARK)) != strlen(MARK);
}

/* After @filler bytes of any kind come just these of the pattern, and then what is written now. */
static void expect(union pair pair, enum kind kind, long filler, long from, long to)
{
	long wanted = filler + to - from + (long)strlen(MARK), got = 0, count;
	struct kgmp_scope scope = {};

	CHECK(kgmp_scope_go(&scope, write_mark, pair.out) > 0);
	CHECK(kind != REGULAR || !kgmp_scope_wait(&scope));
	for (; got < wanted; got += count) {
		count = read(pair.in, buffer + got, sizeof(buffer) - got);
		CHECK(count > 0);
	}
	CHECK(!kgmp_scope_wait(&scope) && got == wanted);
	CHECK(!memcmp(buffer + filler, pattern() + from, to - from));
	CHECK(!memcmp(buffer + wanted - strlen(MARK), MARK, strlen(MARK)));
	close_pair(pair);
}

static void run_trial(struct trial *trial)
{
	int err, expected;

	trial->source = pair_of(trial->from);
	trial->sink = pair_of(trial->to);
	trial->total = trial->from == TERMINAL ? 3000 : 6 * MESSAGE;
	feed(trial->source.out, trial->total);
	CHECK(poll(&(struct pollfd){ trial->source.in, POLLIN, 0 }, 1, -1) == 1);
	if (trial->cut == ERROR)
		break_sink(trial);
	else
		trial->filler = narrow(trial->sink, trial->to);

	expected = run_and_cut(trial, &err);
	if (trial->cut == ERROR) {
		CHECK(err == -EPIPE || err == -ECONNRESET || err == -ECONNREFUSED ||
		      err == -ENOSPC || err == -EIO);
		CHECK(!trial->moved && !close(trial->sink.out));
	} else {
		CHECK(err == expected ||
		      (!err && trial->from == REGULAR && (long)trial->moved == trial->total));
		expect(trial->sink, trial->to, trial->filler, 0, (long)trial->moved);
	}
	expect(trial->source, trial->from, 0, (long)trial->moved, trial->total);
}

static bool is_possible(const struct trial *trial)
{
	if ((trial->call == SENDFILE_AT || trial->call == SPLICE_AT) && trial->from != REGULAR)
		return false;
	return trial->call < SPLICE || trial->from == PIPE || trial->to == PIPE;
}

static int await_input(int fd)
{
	return kgmp_select(&(struct kgmp_case){ .op = KGMP_READABLE, .fd = fd }, 1, KGMP_FOREVER);
}

/* The rest of a message is a message, to every call and through every descriptor. */
static void what_is_put_back_can_be_read(void)
{
	union pair source = pair_of(SEQPACKET), sink = pair_of(PIPE);
	struct iovec part = { buffer, 10 };
	struct msghdr header = { .msg_iov = &part, .msg_iovlen = 1 };
	int twin = dup(source.in);
	fd_set readable = {};
	size_t moved;

	feed(source.out, MESSAGE);
	narrow(sink, PIPE);
	set_blocking(sink.out, false);
	CHECK(kgmp_forward(sink.out, source.in, SIZE_MAX, &moved) == -EAGAIN && moved == PAGE);
	CHECK(!close(source.in) && !await_input(twin));
	FD_SET(twin, &readable);
	CHECK(select(twin + 1, &readable, NULL, NULL, NULL) == 1);
	CHECK(recv(twin, NULL, 0, MSG_PEEK | MSG_TRUNC) == MESSAGE - PAGE);
	CHECK(recvmsg(twin, &header, 0) == 10 && header.msg_flags == MSG_TRUNC);
	CHECK(!memcmp(buffer, pattern() + PAGE, 10));
	FAILS(EAGAIN, recv(twin, buffer, 1, MSG_DONTWAIT));

	/* It goes with its file. */
	feed(source.out, MESSAGE);
	CHECK(read(sink.in, buffer, PAGE) == PAGE);
	CHECK(kgmp_forward(sink.out, twin, SIZE_MAX, &moved) == -EAGAIN && moved == PAGE);
	CHECK(!close(twin) && !close(source.out));
	source = pair_of(SEQPACKET);
	FAILS(EAGAIN, recv(source.in, buffer, 1, MSG_DONTWAIT));
	close_pair(source);
	close_pair(sink);
}

int main(int argc, char **argv)
{
	bool all = argc > 1 && !strcmp(argv[1], "all");
	int count = 0;

	what_is_put_back_can_be_read();
	for (int i = 0; i < KINDS * KINDS * CALLS * CUTS; i++) {
		struct trial trial = {
			.from = i % KINDS,
			.to = i / KINDS % KINDS,
			.call = i / KINDS / KINDS % CALLS,
			.cut = i / KINDS / KINDS / CALLS,
		};

		if (!is_possible(&trial) ||
		    (!all && (trial.from + trial.to + 2 * trial.call) % CUTS != trial.cut))
			continue;
		printf("from %d to %d, call %d, cut %d\n", trial.from, trial.to, trial.call,
		       trial.cut);
		run_trial(&trial);
		count++;
	}
	printf("%d trials passed\n", count);
}
