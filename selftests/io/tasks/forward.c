// SPDX-License-Identifier: GPL-2.0-only
/* kgmp_forward() and sendfile(), between each two kinds of descriptor. Also built natively. */
#include <sys/time.h>

#include "../../lib/case.h"
#include "common.h"

/* Several pieces of a copy, and more than a pipe holds. It ends inside a page. */
#define LONG (70 * 1024 + 13)
/* Any source holds this much. */
#define SHORT 30000
#define MESSAGE 1500
#define MOMENT (5 * KGMP_MILLISECOND)

/* Those before SEQPACKET are streams, and those before REGULAR can make a task wait. */
enum kind {
	TCP,
	UNIX,
	PIPE,
	SEQPACKET,
	REGULAR,
	KINDS
};

struct job {
	union pair source, sink;
	size_t moved;
	struct kgmp_scope scope;
};

static char buffer[LONG];

static void set_option(int fd, int name, int value)
{
	CHECK(!setsockopt(fd, SOL_SOCKET, name, &value, sizeof(value)));
}

static void set_blocking(int fd, bool blocks)
{
	CHECK(!fcntl(fd, F_SETFL, blocks ? 0 : O_NONBLOCK));
}

static union pair pair_of(enum kind kind)
{
	char path[] = "/tmp/forward-XXXXXX";
	union pair pair;

	if (kind == TCP || kind == UNIX)
		return stream_pair(kind == TCP ? AF_INET : AF_UNIX);
	if (kind == PIPE)
		return pipe_pair();
	if (kind == SEQPACKET) {
		CHECK(!socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair.fds));
		return pair;
	}
	pair.out = mkstemp(path);
	pair.in = open(path, O_RDONLY);
	CHECK(pair.in >= 0 && !unlink(path));
	return pair;
}

static void put(int fd, long from, long to)
{
	for (long size; from < to; from += size) {
		size = to - from < MESSAGE ? to - from : MESSAGE;
		CHECK_EQ(write(fd, pattern() + from, size), size);
	}
}

static int put_and_close(int fd, long size)
{
	put(fd, 0, size);
	return close(fd);
}

/* Reads just these bytes of the pattern. One task at a time may be in here. */
static int expect(int fd, long from, long to)
{
	for (long count; from < to; from += count) {
		count = read(fd, buffer, to - from < LONG ? to - from : LONG);
		CHECK(count > 0 && !memcmp(buffer, pattern() + from, count));
	}
	return 0;
}

static void expect_last(int fd, long from, long to)
{
	expect(fd, from, to);
	CHECK(!read(fd, buffer, 1) && !close(fd));
}

static int forward(struct job *job)
{
	return kgmp_forward(job->sink.out, job->source.in, SIZE_MAX, &job->moved);
}

static void whole_stream(enum kind from, enum kind to)
{
	struct job job = { .source = pair_of(from), .sink = pair_of(to) };

	CHILD(&job.scope, put_and_close, job.source.out, LONG);
	if (from == REGULAR)
		CHECK_EQ(kgmp_scope_wait(&job.scope), 0);
	if (to != REGULAR)
		CHILD(&job.scope, expect, job.sink.in, 0, LONG);
	errno = EDOM;
	CHECK_EQ(forward(&job), 0);
	CHECK(errno == EDOM && job.moved == LONG && !kgmp_scope_wait(&job.scope));
	CHECK(!forward(&job) && !job.moved && !close(job.sink.out) && !close(job.source.in));
	expect_last(job.sink.in, to == REGULAR ? 0 : LONG, LONG);
}

static void every_pair_to_the_end(void)
{
	pattern();
	for (enum kind from = TCP; from < KINDS; from++)
		for (enum kind to = TCP; to < KINDS; to++)
			whole_stream(from, to);
}

static struct job filled(enum kind from, enum kind to)
{
	struct job job = { .source = pair_of(from), .sink = pair_of(to) };

	put(job.source.out, 0, SHORT);
	return job;
}

/* The destination has the first @job->moved bytes, and the source all the others. */
static void expect_split(struct job *job, long total)
{
	CHECK(!close(job->sink.out) && !close(job->source.out));
	expect_last(job->sink.in, 0, (long)job->moved);
	expect_last(job->source.in, (long)job->moved, total);
}

static void every_pair_to_a_limit(void)
{
	for (enum kind from = TCP; from < KINDS; from++) {
		for (enum kind to = TCP; to < KINDS; to++) {
			struct job job = filled(from, to);
			int err;

			CHECK_EQ(kgmp_forward(job.sink.out, job.source.in, 0, NULL), 0);
			err = kgmp_forward(job.sink.out, job.source.in, 3 * MESSAGE + 7,
					   &job.moved);
			CHECK_EQ(err, from == SEQPACKET ? -EMSGSIZE : 0);
			CHECK_EQ(job.moved, 3 * MESSAGE + (err ? 0 : 7));
			expect_split(&job, SHORT);
		}
	}
}

/* Leaves the destination a little room, and returns how many bytes it holds already. */
static long narrow(union pair sink, enum kind kind)
{
	long held = 0, count;

	if (kind != PIPE)
		set_option(sink.out, SO_SNDBUF, 4096);
	set_blocking(sink.out, false);
	while ((count = write(sink.out, pattern() + held, kind == SEQPACKET ? MESSAGE : LONG)) > 0)
		held += count;
	CHECK(errno == EAGAIN && held);
	set_blocking(sink.out, true);
	return held;
}

enum cut {
	FULL,
	SENDFILE_FULL,
	DEADLINE,
	CANCEL,
	CLOSE_SINK,
	CLOSE_SOURCE,
	CUTS
};

static int close_under(struct job *job, int *fd)
{
	int spare = dup(*fd), err;

	CHILD(&job->scope, forward, job);
	kgmp_sleep(MOMENT);
	CHECK(!close(*fd));
	err = kgmp_scope_wait(&job->scope);
	*fd = spare;
	return err;
}

/* The forward cannot end by itself. What is checked holds however far it has got. */
static void cut_short(struct job *job, enum cut cut)
{
	ssize_t sent;

	switch (cut) {
	case FULL:
		CHECK_EQ(forward(job), -EAGAIN);
		break;
	case SENDFILE_FULL:
		sent = sendfile(job->sink.out, job->source.in, NULL, BIG);
		CHECK(sent && errno == EAGAIN);
		job->moved = sent < 0 ? 0 : sent;
		break;
	case DEADLINE:
		kgmp_set_deadline(kgmp_now() + MOMENT);
		CHECK_EQ(forward(job), -ETIMEDOUT);
		kgmp_set_deadline(KGMP_FOREVER);
		break;
	case CANCEL:
		CHILD(&job->scope, forward, job);
		kgmp_sleep(MOMENT);
		kgmp_scope_cancel(&job->scope);
		CHECK_EQ(kgmp_scope_wait(&job->scope), -ECANCELED);
		break;
	default:
		CHECK_EQ(close_under(job, cut == CLOSE_SINK ? &job->sink.out : &job->source.in),
			 -EBADF);
	}
}

/* Some room is made, but less than the source has, so a write stops part of the way. */
static void cut_at_a_full_sink(enum kind from, enum kind to, enum cut cut)
{
	struct job job = filled(from, to);
	long held = narrow(job.sink, to), freed = to == PIPE ? 8192 : to == TCP ? 0 : held;

	expect(job.sink.in, 0, freed);
	/* A socket may take more than it has room for, and so empty the source. */
	set_blocking(job.source.in, cut > SENDFILE_FULL);
	if (from == REGULAR)
		put(job.source.out, SHORT, 10 * SHORT);
	set_blocking(job.sink.out, cut > SENDFILE_FULL);
	cut_short(&job, cut);
	set_blocking(job.source.in, true);
	expect(job.sink.in, freed, held);
	expect_split(&job, from == REGULAR ? 10 * SHORT : SHORT);
}

static void cut_while_writing(void)
{
	for (enum kind from = TCP; from < KINDS; from++) {
		for (enum kind to = TCP; to < SEQPACKET; to++) {
			/* A slow kernel gets one cut for each pair. */
			for (enum cut cut = FULL; cut < CUTS; cut++) {
				if (test_state.slowdown == 1 || cut == (from + to) % CUTS)
					cut_at_a_full_sink(from, to, cut);
			}
		}
	}
}

static void cut_while_reading(void)
{
	for (enum kind from = TCP; from < REGULAR; from++) {
		for (enum cut cut = FULL; cut < CUTS; cut++) {
			struct job job = filled(from, cut % 2 ? UNIX : REGULAR);

			set_blocking(job.source.in, cut > SENDFILE_FULL);
			cut_short(&job, cut);
			set_blocking(job.source.in, true);
			expect_split(&job, SHORT);
		}
	}
}

static void reset(int fd)
{
	CHECK(!setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 },
			  sizeof(struct linger)));
	CHECK(!close(fd));
}

static void sinks_peer_resets(void)
{
	for (enum kind from = TCP; from < REGULAR; from++) {
		struct job job = filled(from, TCP);
		int err;

		narrow(job.sink, TCP);
		CHILD(&job.scope, forward, &job);
		kgmp_sleep(MOMENT);
		reset(job.sink.in);
		CHECK_EQ(poll(&(struct pollfd){ .fd = job.sink.out }, 1, -1), 1);
		put(job.source.out, SHORT, SHORT + MESSAGE);
		err = kgmp_scope_wait(&job.scope);
		CHECK(err == -ECONNRESET || err == -EPIPE);
		CHECK(!close(job.sink.out) && !close(job.source.out));
		expect_last(job.source.in, (long)job.moved, SHORT + MESSAGE);
	}
}

static void sources_peer_resets(void)
{
	for (enum kind to = TCP; to < REGULAR; to++) {
		struct job job = filled(TCP, to);

		CHILD(&job.scope, forward, &job);
		expect(job.sink.in, 0, SHORT);
		reset(job.source.out);
		CHECK_EQ(kgmp_scope_wait(&job.scope), -ECONNRESET);
		CHECK(job.moved == SHORT && !close(job.sink.out) && !close(job.source.in));
		expect_last(job.sink.in, 0, 0);
	}
}

static void the_end_needs_no_room(void)
{
	for (enum kind from = TCP; from < KINDS; from++) {
		struct job job = { .source = pair_of(from), .sink = pair_of(PIPE) };

		narrow(job.sink, PIPE);
		CHECK(!close(job.source.out));
		CHECK(!forward(&job) && !job.moved && !close(job.source.in));
		close_pair(job.sink);
	}
}

static void socket_timeouts(void)
{
	struct job job = { .source = pair_of(TCP), .sink = pair_of(UNIX) };
	struct timeval time = { .tv_usec = 5000 };

	CHECK(!setsockopt(job.source.in, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof(time)));
	CHECK_EQ(forward(&job), -EAGAIN);
	narrow(job.sink, UNIX);
	CHECK(!setsockopt(job.sink.out, SOL_SOCKET, SO_SNDTIMEO, &time, sizeof(time)));
	put(job.source.out, 0, 1);
	CHECK(forward(&job) == -EAGAIN && !job.moved);
	close_pair(job.source);
	close_pair(job.sink);
}

static int forward_and_shut(int to, int from)
{
	return kgmp_forward(to, from, SIZE_MAX, NULL) ?: shutdown(to, SHUT_WR);
}

static int put_big(int fd)
{
	CHECK_EQ(write(fd, pattern(), SCALED(BIG)), SCALED(BIG));
	return shutdown(fd, SHUT_WR);
}

static void relay_both_ways(union pair near, union pair far)
{
	struct kgmp_waitgroup readers = {};
	struct kgmp_scope scope = {};

	kgmp_wg_add(&readers, 2);
	GO(expect_pattern, dup(near.out), 0, SCALED(BIG), &readers);
	GO(expect_pattern, dup(far.out), 0, SCALED(BIG), &readers);
	CHILD(&scope, forward_and_shut, near.in, far.in);
	CHILD(&scope, forward_and_shut, far.in, near.in);
	CHILD(&scope, put_big, near.out);
	CHILD(&scope, put_big, far.out);
	CHECK(!kgmp_scope_wait(&scope) && !kgmp_wg_wait(&readers));
	close_pair(near);
	close_pair(far);
}

static void opposite_directions(void)
{
	relay_both_ways(pair_of(TCP), stream_pair(AF_INET6));
	relay_both_ways(pair_of(TCP), pair_of(UNIX));
}

static void to_itself(void)
{
	union pair pair = pair_of(TCP);
	struct kgmp_scope scope = {};

	CHILD(&scope, forward_and_shut, pair.in, pair.in);
	CHILD(&scope, put_big, pair.out);
	expect(pair.out, 0, SCALED(BIG));
	CHECK_EQ(kgmp_scope_wait(&scope), 0);
	close_pair(pair);
}

static long tallies[256];

static int tally(int fd)
{
	unsigned char bytes[1024];
	long count;

	while ((count = read(fd, bytes, sizeof(bytes))) > 0) {
		while (count--)
			bump(tallies[bytes[count]], 1);
	}
	return (int)count;
}

static int forward_and_close(int to, int from)
{
	return kgmp_forward(to, from, SIZE_MAX, NULL) ?: close(to);
}

/* Two forwards share a source, and perhaps a plain reader does too. Each byte arrives once. */
static void share_source(enum kind from, enum kind to, bool with_reader)
{
	union pair source = pair_of(from), sinks[] = { pair_of(to), pair_of(to) };
	struct kgmp_scope scope = {};

	for (int i = 0; i < LENGTH(sinks); i++) {
		CHILD(&scope, forward_and_close, sinks[i].out, source.in);
		CHILD(&scope, tally, sinks[i].in);
	}
	if (with_reader)
		CHILD(&scope, tally, source.in);
	CHECK(!put_and_close(source.out, LONG) && !kgmp_scope_wait(&scope));
	CHECK(!close(source.in) && !close(sinks[0].in) && !close(sinks[1].in));
	for (int i = 0; i < LONG; i++)
		tallies[(unsigned char)pattern()[i]]--;
	for (int i = 0; i < LENGTH(tallies); i++)
		CHECK_EQ(tallies[i], 0);
}

static void shared_sources(void)
{
#ifdef __KGMP__
	share_source(TCP, TCP, true);
	share_source(PIPE, UNIX, true);
#endif
	share_source(UNIX, TCP, false);
	share_source(PIPE, PIPE, false);
	share_source(SEQPACKET, PIPE, false);
}

/* As in a read, the urgent byte is left out. */
static void urgent_data(void)
{
	struct job job = { .source = pair_of(TCP), .sink = pair_of(TCP) };

	put(job.source.out, 0, 100);
	CHECK_EQ(send(job.source.out, "!", 1, MSG_OOB), 1);
	put(job.source.out, 100, 200);
	CHECK(!close(job.source.out) && !forward(&job) && job.moved == 200);
	CHECK(!close(job.sink.out) && !close(job.source.in));
	expect_last(job.sink.in, 0, 200);
}

static void datagrams_stay_whole(void)
{
	union address first, second;
	int in = bound_socket(AF_INET, SOCK_DGRAM, &first);
	int end = bound_socket(AF_INET, SOCK_DGRAM, &second);
	int start = connected_socket(SOCK_DGRAM, &first),
	    out = connected_socket(SOCK_DGRAM, &second);

	CHECK(write(start, pattern(), 10) == 10 && write(start, pattern() + 10, 40000) == 40000);
	CHECK_EQ(kgmp_forward(out, in, 40010, NULL), 0);
	CHECK(read(end, buffer, LONG) == 10 && read(end, buffer + 10, LONG - 10) == 40000);
	CHECK(!memcmp(buffer, pattern(), 40010));
	CHECK(!close(in) && !close(end) && !close(start) && !close(out));
}

static void packets_in_a_pipe(void)
{
	struct job job = { .sink = pair_of(REGULAR) };

	CHECK(!pipe2(job.source.fds, O_DIRECT));
	put(job.source.out, 0, 100);
	CHECK(!kgmp_forward(job.sink.out, job.source.in, 30, &job.moved) && job.moved == 30);
	expect_split(&job, 100);
}

static void devices(void)
{
	int zero = open("/dev/zero", O_RDWR), full = open("/dev/full", O_WRONLY);
	int proc = open("/proc/version", O_RDONLY);
	char text[64];

	for (enum kind kind = TCP; kind < KINDS; kind++) {
		struct job job = filled(kind, kind);

		CHECK_EQ(kgmp_forward(full, job.source.in, SIZE_MAX, &job.moved), -ENOSPC);
		CHECK(!job.moved && !kgmp_forward(zero, job.source.in, MESSAGE, NULL));
		CHECK_EQ(kgmp_forward(job.sink.out, zero, 3, NULL), 0);
		CHECK(read(job.sink.in, text, sizeof(text)) == 3 && !memcmp(text, "\0\0", 3));
		expect(job.source.in, MESSAGE, SHORT);
		close_pair(job.source);
		close_pair(job.sink);
	}
	CHECK_EQ(kgmp_forward(full, proc, SIZE_MAX, NULL), -ENOSPC);
	CHECK(read(proc, text, 5) == 5 && !memcmp(text, "Linux", 5));
	CHECK(!close(zero) && !close(full) && !close(proc));
}

static void bad_ends(void)
{
	union pair pair = pair_of(PIPE);
	union address address;
	int listener = bound_socket(AF_INET, SOCK_STREAM, &address);
	size_t moved = 1;

	CHECK(kgmp_forward(pair.out, -1, 1, &moved) == -EBADF && !moved);
	CHECK_EQ(kgmp_forward(999, pair.in, 1, NULL), -EBADF);
	CHECK_EQ(kgmp_forward(pair.in, pair.in, 1, NULL), -EBADF);
	CHECK_EQ(kgmp_forward(pair.out, pair.out, 1, NULL), -EBADF);
	CHECK_EQ(kgmp_forward(pair.out, listener, 1, NULL), -ENOTCONN);
	CHECK_EQ(kgmp_forward(listener, pair.in, 1, NULL), -ENOTCONN);
	close_pair(pair);
	CHECK(!close(listener));

	pair = pair_of(UNIX);
	set_option(pair.in, SO_PEEK_OFF, 0);
	CHECK_EQ(kgmp_forward(pair.out, pair.in, 1, NULL), -EINVAL);
	close_pair(pair);
}

/* The byte goes round for ever, so the forward never has to wait. */
static void an_endless_forward_shares_its_p(void)
{
	struct job job = { .source = pair_of(UNIX) };

	job.sink = job.source;
	put(job.source.out, 0, 1);
	CHILD(&job.scope, forward, &job);
	kgmp_yield();
	kgmp_sleep(MOMENT);
	kgmp_scope_cancel(&job.scope);
	CHECK(kgmp_scope_wait(&job.scope) == -ECANCELED && job.moved);
	CHECK(!close(job.source.out));
	expect_last(job.source.in, 0, 1);
}

const struct test_case cases[] = {
	CASE(every_pair_to_the_end),
	CASE(every_pair_to_a_limit),
	CASE(cut_while_writing),
	CASE(cut_while_reading),
	CASE(sinks_peer_resets),
	CASE(sources_peer_resets),
	CASE(the_end_needs_no_room),
	CASE(socket_timeouts),
	CASE(opposite_directions),
	CASE(to_itself),
	CASE(shared_sources),
	CASE(urgent_data),
	CASE(datagrams_stay_whole),
	CASE(packets_in_a_pipe),
	CASE(devices),
	CASE(bad_ends),
	CASE(an_endless_forward_shares_its_p, .maxprocs = 1),
	{},
};
