// SPDX-License-Identifier: GPL-2.0-only
/* Tasks that wait on the descriptors that their host gives them. */
#include <stdatomic.h>

#include "common.h"
#include "waits.h"

int source; /* for CALL_SENDFILE */
atomic_long finished;
atomic_int spinning, stop;

static long poll_readable(int fd)
{
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	long count = poll(&ready, 1, -1);

	if (ready.revents & POLLNVAL)
		errno = EBADF;
	return ready.revents & POLLNVAL ? -1 : count;
}

static long select_readable(int fd)
{
	struct kgmp_case ready = { .op = KGMP_READABLE, .fd = fd };

	errno = -(kgmp_select(&ready, 1, KGMP_FOREVER) ?: ready.status);
	return errno ? -1 : 1;
}

static long make_call(enum call call, int fd)
{
	char byte = 0;
	struct iovec part = { &byte, 1 };
	struct mmsghdr message = { .msg_hdr = { .msg_iov = &part, .msg_iovlen = 1 } };
	struct cmsghdr control;
	off_t offset = 0;

	switch (call) {
	case CALL_READ:
		return read(fd, &byte, 1);
	case CALL_READV:
		return readv(fd, &part, 1);
	case CALL_RECVFROM:
		return recvfrom(fd, &byte, 1, 0, NULL, NULL);
	case CALL_RECVMMSG:
		message.msg_hdr.msg_control = &control;
		message.msg_hdr.msg_controllen = sizeof(control);
		return recvmmsg(fd, &message, 1, 0, NULL);
	case CALL_PREAD:
		return pread(fd, &byte, 1, 0);
	case CALL_WRITE:
		return write(fd, &byte, 1);
	case CALL_WRITEV:
		return writev(fd, &part, 1);
	case CALL_SEND:
		return send(fd, &byte, 1, 0);
	case CALL_SENDMMSG:
		return sendmmsg(fd, &message, 1, 0);
	case CALL_PWRITE:
		return pwrite(fd, &byte, 1, 0);
	case CALL_SENDFILE:
		return sendfile(fd, source, &offset, 1);
	case CALL_ACCEPT:
		return (fd = accept(fd, NULL, NULL)) < 0 ? -1 : !close(fd);
	case CALL_POLL:
		return poll_readable(fd);
	case CALL_SELECT:
		return select_readable(fd);
	default:
		return fsync(fd) ?: 1;
	}
}

/* 1, or a negative errno. */
long wait_in(enum call call, int fd, int64_t patience)
{
	long result;

	if (patience)
		kgmp_set_deadline(kgmp_now() + patience);
	result = make_call(call, fd);
	return result < 0 ? -errno : result;
}

/* Its result is that of the waiter that it disturbs, so that their order does not matter. */
long close_and_reuse(int fd, int successor)
{
	CHECK(!close(fd) && dup2(successor, fd) == fd);
	return -EBADF;
}

long close_descriptor(int fd)
{
	return close(fd) ? -errno : 0;
}

/* An interrupted task may do no I/O, even if it would not wait, but it may close. */
void interrupted_calls(void)
{
	union pair pair = stream_pair(AF_INET);
	char byte;

	kgmp_set_deadline(kgmp_now() + 20 * KGMP_MILLISECOND);
	CHECK(write(pair.out, pattern(), BIG) < BIG && errno == ETIMEDOUT);
	FAILS(ETIMEDOUT, read(pair.in, &byte, 1));
	kgmp_set_deadline(KGMP_FOREVER);
	kgmp_cancel(kgmp_self());
	FAILS(ECANCELED, write(pair.in, "x", 1));
	kgmp_shield(1);
	CHECK(write(pair.in, "x", 1) == 1 && read(pair.out, &byte, 1) == 1);
	kgmp_shield(0);
	CHECK(!shutdown(pair.in, SHUT_RDWR));
	close_pair(pair);
}

static void count_call(enum call call, int fd)
{
	CHECK(make_call(call, fd) == 1);
	finished++;
}

void start_crowd(enum call call, int fd, int count)
{
	while (count--)
		CHECK(kgmp_go(count_call, call, fd) > 0);
}

void keep_napping(int64_t length)
{
	while (!kgmp_sleep(length))
		;
}

static void echo(int fd)
{
	char buffer[64];
	long count;

	while ((count = read(fd, buffer, sizeof(buffer))) > 0 && write(fd, buffer, count) == count)
		;
	CHECK(!close(fd));
	finished++;
}

void serve_echo(int listener)
{
	for (int fd; (fd = accept(listener, NULL, NULL)) >= 0;)
		CHECK(kgmp_go(echo, fd) > 0);
}

static void talk(int fd, long rounds, struct kgmp_waitgroup *done)
{
	for (long round = 0, reply; round < rounds; round++) {
		CHECK(write(fd, &round, sizeof(round)) == sizeof(round));
		CHECK(read(fd, &reply, sizeof(reply)) == sizeof(reply) && reply == round);
	}
	CHECK(!close(fd));
	kgmp_wg_done(done);
}

/* One lost wake-up stops it for good. */
void converse(int pairs, long rounds)
{
	struct kgmp_waitgroup done = { 0 };

	kgmp_wg_add(&done, pairs);
	for (int i = 0; i < pairs; i++) {
		union pair pair = stream_pair(i % 2 ? AF_UNIX : AF_INET);

		kgmp_go(echo, pair.in);
		kgmp_go(talk, pair.out, rounds, &done);
	}
	kgmp_wg_wait(&done);
}

static void spin(void)
{
	spinning++;
	while (!stop)
		;
}

void start_spinners(int count)
{
	while (count--)
		CHECK(kgmp_go(spin) > 0);
}

long nap(void)
{
	return kgmp_sleep(KGMP_MILLISECOND);
}
