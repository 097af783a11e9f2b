// SPDX-License-Identifier: GPL-2.0-only
/* Each case counts on something that arm64 does otherwise than x86-64. */
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../lib/case.h"

/* The kernel sets it on every file that open() gives. */
#define LARGE_FILE 0100000

static void open_flags_keep_their_meaning(void)
{
	int fd = open("/tmp/alike", O_RDWR | O_CREAT | O_EXCL, 0600);

	CHECK(fd >= 0 && !symlink("alike", "/tmp/alike-link"));
	FAILS(ENOTDIR, open("/tmp/alike", O_RDONLY | O_DIRECTORY));
	FAILS(ELOOP, open("/tmp/alike-link", O_RDONLY | O_NOFOLLOW));
	CHECK(!close(open("/tmp/alike-link", O_RDONLY | LARGE_FILE)));
	CHECK(!close(open("/tmp", O_RDWR | O_TMPFILE, 0600)));
	CHECK(!close(fd) && !unlink("/tmp/alike") && !unlink("/tmp/alike-link"));
}

static void reported_flags_are_the_tasks_own(void)
{
	int fd = open("/tmp", O_RDONLY | O_DIRECTORY | O_NOFOLLOW);

	CHECK_EQ(fcntl(fd, F_GETFL), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | LARGE_FILE);
	CHECK(!close(fd));
}

/* On a pipe, O_DIRECT makes each write a packet. */
static void pipes_take_o_direct(void)
{
	char bytes[8];
	int ends[2];

	CHECK(!pipe2(ends, O_DIRECT));
	CHECK_EQ(fcntl(ends[1], F_GETFL), O_WRONLY | O_DIRECT);
	CHECK(!fcntl(ends[1], F_SETFL, 0));
	CHECK_EQ(fcntl(ends[1], F_GETFL), O_WRONLY);
	CHECK(!fcntl(ends[1], F_SETFL, O_DIRECT));
	CHECK(write(ends[1], "one", 3) == 3 && write(ends[1], "four", 4) == 4);
	CHECK_EQ(read(ends[0], bytes, sizeof(bytes)), 3);
	CHECK(!close(ends[0]) && !close(ends[1]));
}

static void stat_fills_each_field(void)
{
	const struct timespec times[2] = { { 11, 12 }, { 13, 14 } };
	int fd = open("/tmp/stat", O_RDWR | O_CREAT | O_EXCL, 0600);
	struct stat by_name, by_fd;

	CHECK(write(fd, "12345", 5) == 5 && !link("/tmp/stat", "/tmp/stat-2"));
	CHECK(!fchown(fd, 7, 8) && !futimens(fd, times));
	CHECK(!stat("/tmp/stat", &by_name) && !fstat(fd, &by_fd));
	CHECK(!memcmp(&by_name, &by_fd, sizeof(by_fd)));
	CHECK_EQ(by_fd.st_mode, S_IFREG | 0600);
	CHECK(by_fd.st_nlink == 2 && by_fd.st_uid == 7 && by_fd.st_gid == 8);
	CHECK(by_fd.st_size == 5 && by_fd.st_blksize == 4096);
	CHECK(by_fd.st_atim.tv_nsec == 12 && by_fd.st_mtim.tv_sec == 13);
	CHECK(!close(fd) && !unlink("/tmp/stat") && !unlink("/tmp/stat-2"));
}

static void char_is_signed(void)
{
	static const volatile char byte = '\xff';

	CHECK(CHAR_MIN < 0 && byte == -1);
}

struct __attribute__((packed)) awkward {
	char first;
	uint32_t odd;
	char gap[5000];
	char far;
};

static __attribute__((noinline)) void store_constants(volatile struct awkward *at)
{
	at->first = 1;
	at->odd = 2;
	at->far = 3;
	((volatile uint64_t *)at)[-1] = 4;
}

static void constants_are_stored_at_any_offset(void)
{
	uint64_t *block = calloc(1, sizeof(*block) + sizeof(struct awkward));
	struct awkward *at = (struct awkward *)(block + 1);

	store_constants(at);
	CHECK(at->first == 1 && at->odd == 2 && at->far == 3 && *block == 4);
	free(block);
}

/* C leaves the result open, and on arm64 the processor faults. The kernel must not oops. */
static void a_misaligned_atomic_harms_nothing_else(void)
{
	static uint64_t words[4] __attribute__((aligned(32))) = { 1, 0, 0, 2 };
	uint64_t *volatile across = (uint64_t *)((char *)words + 12);

	__atomic_exchange_n(across, 5, __ATOMIC_SEQ_CST);
	CHECK(peek(words[0]) == 1 && peek(words[3]) == 2);
}

const struct test_case cases[] = {
	CASE(open_flags_keep_their_meaning),
	CASE(reported_flags_are_the_tasks_own),
	CASE(pipes_take_o_direct),
	CASE(stat_fills_each_field),
	CASE(char_is_signed),
	CASE(constants_are_stored_at_any_offset),
	CASE(a_misaligned_atomic_harms_nothing_else),
	{},
};
