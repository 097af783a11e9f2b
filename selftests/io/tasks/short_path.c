// SPDX-License-Identifier: GPL-2.0-only
/* Reads of a TCP socket that the last read has emptied, and buffers at the edges of pages. */
#include <sys/time.h>

#include "common.h"

#define PAGE 4096

typedef long (*reader)(int fd, void *buffer, size_t size);

static long by_read(int fd, void *buffer, size_t size)
{
	return read(fd, buffer, size);
}

static long by_recv(int fd, void *buffer, size_t size)
{
	return recv(fd, buffer, size, 0);
}

static union pair drained_pair(reader take)
{
	union pair pair = stream_pair(AF_INET);
	char bytes[8];

	CHECK(write(pair.out, "a", 1) == 1 && take(pair.in, bytes, sizeof(bytes)) == 1);
	return pair;
}

static void wait_for_byte(reader take, int fd, kgmp_chan outcome)
{
	char byte = 0;
	long count = take(fd, &byte, 1);

	CHECK(!kgmp_shield(1) && !kgmp_send(outcome, count < 0 ? -errno : byte));
}

/* On one P, the waiter has parked when this returns. */
static long park_reader(reader take, int fd, kgmp_chan outcome)
{
	long task = kgmp_go(wait_for_byte, take, fd, outcome);

	CHECK(task > 0 && !kgmp_sleep(KGMP_MILLISECOND));
	return task;
}

static long outcome_of(kgmp_chan outcome)
{
	long value = 0;

	CHECK(!kgmp_recv(outcome, &value));
	return value;
}

static void interrupt(reader take, kgmp_chan outcome)
{
	struct timeval brief = { .tv_usec = 10000 };
	union pair pair = drained_pair(take);
	char bytes[8];
	long task;

	task = park_reader(take, pair.in, outcome);
	CHECK(!kgmp_cancel(task) && write(pair.out, "b", 1) == 1);
	CHECK(outcome_of(outcome) == -ECANCELED);
	CHECK(take(pair.in, bytes, sizeof(bytes)) == 1 && bytes[0] == 'b');

	kgmp_set_deadline(kgmp_now() + 10 * KGMP_MILLISECOND);
	FAILS(ETIMEDOUT, take(pair.in, bytes, 1));
	FAILS(ETIMEDOUT, take(pair.in, bytes, 1));
	kgmp_set_deadline(KGMP_FOREVER);

	CHECK(!read(pair.in, bytes, 0));
	FAILS(EFAULT, take(pair.in, (void *)8, 1));
	FAILS(EAGAIN, recv(pair.in, bytes, 1, MSG_DONTWAIT));
	CHECK(!setsockopt(pair.in, SOL_SOCKET, SO_RCVTIMEO, &brief, sizeof(brief)));
	FAILS(EAGAIN, take(pair.in, bytes, 1));
	CHECK(!fcntl(pair.in, F_SETFL, O_NONBLOCK));
	FAILS(EAGAIN, take(pair.in, bytes, 1));
	close_pair(pair);
}

static void end_connections(reader take, kgmp_chan outcome)
{
	struct linger reset = { .l_onoff = 1 };
	union pair pair = drained_pair(take);

	park_reader(take, pair.in, outcome);
	park_reader(take, pair.in, outcome);
	CHECK(write(pair.out, "cd", 2) == 2);
	CHECK(outcome_of(outcome) + outcome_of(outcome) == 'c' + 'd');
	park_reader(take, pair.in, outcome);
	CHECK(!close(pair.in) && outcome_of(outcome) == -EBADF && !close(pair.out));

	pair = drained_pair(take);
	park_reader(take, pair.in, outcome);
	CHECK(!setsockopt(pair.out, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset)));
	CHECK(!close(pair.out) && outcome_of(outcome) == -ECONNRESET && !close(pair.in));

	pair = drained_pair(take);
	park_reader(take, pair.in, outcome);
	CHECK(!close(pair.out) && !outcome_of(outcome) && !close(pair.in));
}

void drained_reads(void)
{
	kgmp_chan outcome = kgmp_chan_make(2);

	interrupt(by_read, outcome);
	interrupt(by_recv, outcome);
	end_connections(by_read, outcome);
	end_connections(by_recv, outcome);
}

static void dribble(int fd)
{
	for (long at = 0, size; at < BIG / 4; at += size) {
		size = 1 + at % 211 < BIG / 4 - at ? 1 + at % 211 : BIG / 4 - at;
		CHECK(write(fd, pattern() + at, size) == size);
		kgmp_yield();
	}
	CHECK(!close(fd));
}

/* The reader keeps up, so nearly each of its reads races with the next write. */
void small_writes(void)
{
	union pair pair = stream_pair(AF_INET);
	struct kgmp_waitgroup done = {};

	kgmp_wg_add(&done, 1);
	CHECK(pattern() && kgmp_go(dribble, pair.out) > 0);
	expect_pattern(pair.in, 0, BIG / 4, &done);
}

void page_edges(void)
{
	static const size_t sizes[] = { 1, 2, 64, PAGE - 1, PAGE, PAGE + 1 };
	char *room = aligned_alloc(PAGE, 4 * PAGE), *source = aligned_alloc(PAGE, 4 * PAGE);
	union pair pair = stream_pair(AF_UNIX);
	int file = pattern_file("edges");

	memcpy(source, pattern(), 4 * PAGE);
	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		for (size_t at = PAGE - 2, size = sizes[i]; at <= PAGE + 1; at++) {
			memset(room, 0, 4 * PAGE);
			CHECK(write(pair.out, source + at, size) == (long)size);
			CHECK(read(pair.in, room + at, size) == (long)size);
			CHECK(!memcmp(room + at, source + at, size) && !room[at - 1] &&
			      !room[at + size]);
			CHECK(pread(file, room + at, size, 5) == (long)size);
			CHECK(!memcmp(room + at, source + 5, size) && !room[at - 1] &&
			      !room[at + size]);
		}
	}
	close_pair(pair);
}
