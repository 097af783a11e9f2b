// SPDX-License-Identifier: GPL-2.0-only
/* Each call on files, and the table of descriptors. */
#include <limits.h>

#include "common.h"

#define OUTSIDE ((char *)8)

void positions(void)
{
	int fd = open("positions", O_RDWR | O_CREAT | O_TRUNC, 0600), copy = dup(fd);
	int appender = open("positions", O_WRONLY | O_APPEND), reader = open("positions", O_RDONLY);
	char buffer[16];

	CHECK(write(fd, "abcdef", 6) == 6 && lseek(copy, 0, SEEK_CUR) == 6);
	CHECK(pwrite(fd, "XY", 2, 1) == 2 && write(appender, "gh", 2) == 2);
	CHECK(pread(fd, buffer, 16, 0) == 8 && !memcmp(buffer, "aXYdefgh", 8));
	CHECK(read(copy, buffer, 16) == 2 && read(fd, buffer, 16) == 0);
	CHECK(lseek(fd, -3, SEEK_END) == 5 && read(fd, buffer, 1) == 1 && *buffer == 'f');
	CHECK(pread(fd, buffer, 1, 100) == 0 && !fsync(fd) && !fdatasync(fd));

	FAILS(EINVAL, lseek(fd, -1, SEEK_SET));
	FAILS(EINVAL, lseek(fd, 0, 99));
	FAILS(EINVAL, pread(fd, buffer, 1, -1));
	FAILS(EBADF, read(appender, buffer, 1));
	FAILS(EBADF, write(reader, "x", 1));
	CHECK(!close(fd) && !close(copy) && !close(appender) && !close(reader));
	CHECK(!unlink("positions"));
}

void big_reads(void)
{
	int fd = pattern_file("big");
	char *buffer = calloc(1, BIG + 1);
	struct iovec halves[] = { { buffer + 7, BIG - 7 }, { buffer, 8 } };

	CHECK(read(fd, buffer, BIG + 1) == BIG && !memcmp(buffer, pattern(), BIG));
	CHECK(pread(fd, buffer, BIG, 8) == BIG - 8 && !memcmp(buffer, pattern() + 8, BIG - 8));
	CHECK(!lseek(fd, 0, SEEK_SET) && readv(fd, halves, 2) == BIG);
	CHECK(!memcmp(buffer + 7, pattern(), BIG - 7) && !memcmp(buffer, pattern() + BIG - 7, 7));
	CHECK(!close(fd));
	free(buffer);
}

long write_pattern(int fd, long size)
{
	long count = write(fd, pattern(), size);

	return count < 0 ? -errno : count;
}

void read_pattern(int fd, long size)
{
	char *buffer = calloc(1, size);

	CHECK(pread(fd, buffer, size, 0) == size && !memcmp(buffer, pattern(), size));
	free(buffer);
}

static void send_file_to(union pair pair, int file)
{
	struct kgmp_waitgroup done = { 0 };
	off_t offset = 5;

	kgmp_wg_add(&done, 1);
	kgmp_go(expect_pattern, pair.in, 5, BIG, &done);
	CHECK(lseek(file, BIG / 2, SEEK_SET) == BIG / 2);
	CHECK(sendfile(pair.out, file, &offset, BIG / 2 - 5) == BIG / 2 - 5 && offset == BIG / 2);
	CHECK(sendfile(pair.out, file, NULL, BIG) == BIG / 2 && lseek(file, 0, SEEK_CUR) == BIG);
	CHECK(sendfile(pair.out, file, NULL, 1) == 0);
	FAILS(EBADF, sendfile(pair.out, 999, NULL, 1));
	CHECK(!close(pair.out) && !kgmp_wg_wait(&done));
}

void sending_files(void)
{
	int file = pattern_file("sent");

	send_file_to(stream_pair(AF_INET), file);
	send_file_to(stream_pair(AF_UNIX), file);
	send_file_to(pipe_pair(), file);
	CHECK(!close(file));
}

/* What /proc says of an open file depends on who reads it. */
void remote_files(void)
{
	int proc = open("/proc/self/stat", O_RDONLY), zero = open("/dev/zero", O_RDWR);
	int full = open("/dev/full", O_WRONLY), null = open("/dev/null", O_RDWR);
	int directory = open(".", O_RDONLY), path = open("/dev/null", O_PATH);
	char buffer[16] = { 0 };
	struct iovec parts[] = { { buffer, 0 }, { buffer, 3 }, { buffer, 4 } };

	CHECK(read(proc, buffer, 15) == 15 && strtol(buffer, NULL, 10) == getpid());
	CHECK(!lseek(proc, 0, SEEK_SET) && pread(proc, buffer, 4, 1) == 4);
	CHECK(readv(zero, parts, 3) == 7 && !*buffer && writev(zero, parts, 3) == 7);
	CHECK(write(null, pattern(), BIG) == BIG && read(null, buffer, 1) == 0);
	FAILS(ENOSPC, write(full, "x", 1));
	FAILS(EISDIR, read(directory, buffer, 1));
	FAILS(EBADF, read(path, buffer, 1));
	CHECK(!fsync(directory));
	CHECK(!close(proc) && !close(zero) && !close(full) && !close(null));
	CHECK(!close(directory) && !close(path));
}

/* 0 stands for the writer, which must be the owner and not a kernel thread. */
void join_cgroup(void)
{
	int fd = open("cgroup.procs", O_RDWR);
	char members[32] = "", *end;

	CHECK(write(fd, "0", 1) == 1 && pread(fd, members, sizeof(members) - 1, 0) > 0);
	CHECK(strtol(members, &end, 10) == getpid() && !strcmp(end, "\n") && !close(fd));
}

void numbers(int limit)
{
	union pair pair = pipe_pair(), other = pipe_pair();
	char byte;
	int fd;

	CHECK(pair.in == 3 && pair.out == 4 && dup(pair.out) == 7 && dup(pair.out) == 8);
	CHECK(!close(7) && fcntl(pair.out, F_DUPFD, 10) == 10 && dup(pair.out) == 7);
	CHECK(dup2(pair.out, 20) == 20 && dup2(20, 20) == 20);
	CHECK(write(20, "x", 1) == 1 && read(pair.in, &byte, 1) == 1);

	/* The file that dup2 replaces is closed. */
	CHECK(dup2(pair.out, other.out) == other.out && read(other.in, &byte, 1) == 0);
	FAILS(EBADF, dup2(pair.out, limit));
	FAILS(EBADF, dup2(pair.out, -1));
	FAILS(EINVAL, fcntl(pair.out, F_DUPFD, limit));
	FAILS(EINVAL, dup3(pair.out, pair.out, 0));

	while ((fd = dup(pair.out)) >= 0)
		CHECK(fd < limit);
	CHECK(errno == EMFILE);
	FAILS(EMFILE, open("/dev/null", O_RDONLY));
	for (fd = pair.out; fd < limit; fd++)
		CHECK(!close(fd));
	CHECK(read(pair.in, &byte, 1) == 0 && !close(pair.in));
}

void accept_at_the_limit(void)
{
	union address address;
	int listener = bound_socket(AF_INET, SOCK_STREAM, &address);
	int client = connected_socket(SOCK_STREAM, &address), last = -1;

	for (int fd; (fd = dup(client)) >= 0;)
		last = fd;
	FAILS(EMFILE, accept(listener, NULL, NULL));
	CHECK(!close(last) && accept(listener, NULL, NULL) == last);
	while (last >= listener)
		CHECK(!close(last--));
}

static void is_bad(int fd)
{
	char byte = 0;
	struct iovec part = { &byte, 1 };

	FAILS(EBADF, read(fd, &byte, 1));
	FAILS(EBADF, write(fd, &byte, 1));
	FAILS(EBADF, readv(fd, &part, 1));
	FAILS(EBADF, writev(fd, &part, 1));
	FAILS(EBADF, pread(fd, &byte, 1, 0));
	FAILS(EBADF, pwrite(fd, &byte, 1, 0));
	FAILS(EBADF, recv(fd, &byte, 1, 0));
	FAILS(EBADF, send(fd, &byte, 1, 0));
	FAILS(EBADF, accept(fd, NULL, NULL));
	FAILS(EBADF, shutdown(fd, SHUT_RD));
	FAILS(EBADF, lseek(fd, 0, SEEK_SET));
	FAILS(EBADF, fsync(fd));
	FAILS(EBADF, sendfile(fd, 0, NULL, 1));
	FAILS(EBADF, dup(fd));
	FAILS(EBADF, dup2(fd, 9));
	FAILS(EBADF, close(fd));
}

void bad_descriptors(void)
{
	int closed = dup(0);

	CHECK(!close(closed));
	is_bad(closed);
	is_bad(-1);
	is_bad(INT_MAX);
	is_bad(INT_MIN);
	FAILS(EPERM, open("/dev/kgmp", O_RDWR));
}

static void refuses_buffer(int fd, char *buffer, size_t size)
{
	struct iovec part = { buffer, size };

	FAILS(EFAULT, read(fd, buffer, size));
	FAILS(EFAULT, write(fd, buffer, size));
	FAILS(size > SSIZE_MAX ? EINVAL : EFAULT, readv(fd, &part, 1));
	FAILS(size > SSIZE_MAX ? EINVAL : EFAULT, writev(fd, &part, 1));
}

/* None of them waits first, and none moves a byte. @foreign is in the host's own memory. */
void bad_buffers(char *foreign)
{
	union pair tcp = stream_pair(AF_INET), pipe = pipe_pair();
	int fds[] = { tcp.in, pipe.in, pattern_file("file"), open("/dev/zero", O_RDWR) };
	struct iovec part = { pattern(), 1 };

	for (int i = 0; i < 4; i++) {
		refuses_buffer(fds[i], NULL, 1);
		refuses_buffer(fds[i], foreign, 1);
		refuses_buffer(fds[i], pattern(), 1UL << 32);
		refuses_buffer(fds[i], pattern(), SIZE_MAX);
		FAILS(EFAULT, readv(fds[i], (struct iovec *)OUTSIDE, 1));
		FAILS(EINVAL, writev(fds[i], &part, IOV_MAX + 1));
		FAILS(EINVAL, readv(fds[i], &part, -1));
	}
	FAILS(EFAULT, pread(fds[2], OUTSIDE, 1, 0));
	FAILS(EFAULT, recv(tcp.in, OUTSIDE, 1, 0));
	FAILS(EFAULT, sendto(tcp.in, "x", 1, 0, (struct sockaddr *)OUTSIDE, 16));
	FAILS(EAGAIN, recv(tcp.out, pattern(), 1, MSG_DONTWAIT));
	close_pair(tcp);
	close_pair(pipe);
	CHECK(!close(fds[2]) && !close(fds[3]));
}

long read_byte(int fd)
{
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	char bytes[8];

	CHECK(poll(&ready, 1, -1) == 1 && read(fd, bytes, 8) > 0);
	return bytes[0];
}
