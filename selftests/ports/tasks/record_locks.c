// SPDX-License-Identifier: GPL-2.0-only
/* Record locks. The locks of an open file description stand in for another process's. */
#include "show.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>

#define BYTES 8
#define STEPS 150

static const int modes[] = { O_RDONLY, O_WRONLY, O_RDWR };
static const char *path;
static int other;

static int lock(int fd, int command, int type, off_t start, off_t length)
{
	return fcntl(fd, command,
		     &(struct flock){ .l_type = (short)type, .l_start = start, .l_len = length });
}

/* A digit for each byte: how it is locked, as others see it. */
static long survey(void)
{
	long digits = 0;

	for (off_t byte = 0; byte < BYTES; byte++) {
		struct flock found = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };

		assert(!fcntl(other, F_OFD_GETLK, &found));
		digits = digits * 10 + found.l_type + 1;
	}
	return digits;
}

static int roll(int sides)
{
	static unsigned int seed = 1;

	seed = seed * 1103515245 + 12345;
	return (int)(seed >> 16) % sides;
}

static void try_at_random(void)
{
	int fds[3];

	for (int i = 0; i < 3; i++) {
		fds[i] = open(path, modes[i]);
		lseek(fds[i], i + 1, SEEK_SET);
	}
	for (int step = 0; step < STEPS; step++) {
		int which = roll(2) ? 0 : roll(3);
		struct flock request = {};

		request.l_type = (short)roll(3);
		request.l_whence = (short)roll(3);
		request.l_start = roll(BYTES) - 1;
		request.l_len = roll(6) - 2;
		if (roll(12))
			SHOW_ERRNO(fcntl(fds[which], F_SETLK, &request));
		else
			close(dup(fds[which]));
		SHOW(survey());
	}
	for (int i = 0; i < 3; i++)
		close(fds[i]);
}

/* The second descriptor takes over read locks that have been cut up. */
static void try_two_descriptors(void)
{
	int reader = open(path, O_RDONLY), writer = open(path, O_RDWR);

	SHOW_ERRNO(lock(reader, F_SETLK, F_RDLCK, 0, 0));
	SHOW_ERRNO(lock(reader, F_SETLK, F_UNLCK, 2, 2));
	SHOW_ERRNO(lock(writer, F_SETLK, F_WRLCK, 5, 1));
	SHOW(survey());
	SHOW_ERRNO(dup2(STDIN_FILENO, reader));
	SHOW(survey());
	close(reader);
	close(writer);
}

static void *await_lock(void *fd)
{
	return (void *)(long)lock(*(int *)fd, F_SETLKW, F_WRLCK, 1, 3);
}

static void try_conflicts(int fd)
{
	struct flock found = { .l_type = F_RDLCK, .l_start = 1 };
	pthread_t waiter;
	void *result;

	SHOW_ERRNO(lock(other, F_OFD_SETLK, F_WRLCK, 3, 2));
	SHOW_ERRNO(lock(fd, F_SETLK, F_RDLCK, 0, 4));
	SHOW_ERRNO(lock(fd, F_SETLK, F_WRLCK, 0, 2));
	SHOW_ERRNO(fcntl(fd, F_GETLK, &found));
	SHOW(found.l_type * 100L + found.l_start * 10 + found.l_len);
	SHOW_ERRNO(lockf(fd, F_TEST, 3));
	SHOW_ERRNO(lockf(fd, F_TEST, 4));
	SHOW_ERRNO(lockf(fd, F_TLOCK, 4));
#ifdef __KGMP__
	kgmp_set_deadline(kgmp_now() + 5 * KGMP_MILLISECOND);
	assert(lock(fd, F_SETLKW, F_WRLCK, 3, 1) && errno == ETIMEDOUT);
	assert(!lock(fd, F_SETLKW, F_WRLCK, 7, 1) && !lock(fd, F_SETLKW, F_UNLCK, 7, 1));
	kgmp_set_deadline(KGMP_FOREVER);
#endif
	pthread_create(&waiter, NULL, await_lock, &fd);
	usleep(20000);
	SHOW(pthread_tryjoin_np(waiter, &result));
	SHOW_ERRNO(lockf(fd, F_ULOCK, 1));
	lock(other, F_OFD_SETLKW, F_UNLCK, 0, 0);
	SHOW(pthread_join(waiter, &result) ?: (long)result);
	SHOW(survey());
}

/* A daemon closes or replaces whatever it did not open itself. */
static void try_tidying_descriptors(int fd)
{
	int spare = dup(STDIN_FILENO);

	close(STDIN_FILENO);
	SHOW_ERRNO(lock(fd, F_SETLK, F_WRLCK, 0, 2));
	SHOW(dup(spare));
	SHOW_ERRNO(dup2(-1, fd));
	for (int number = STDERR_FILENO + 1; number < 300; number++)
		if (number != fd && number != other)
			assert(dup2(STDIN_FILENO, number) == number);
	SHOW(survey());
	for (int number = STDERR_FILENO + 1; number < 1024; number++)
		if (number != fd && number != other)
			close(number);
	SHOW(survey());
	close(dup(fd));
	SHOW(survey());
}

static void *await_last_byte(void *fd)
{
	return (void *)(long)lock(*(int *)fd, F_SETLKW, F_WRLCK, BYTES - 1, 1);
}

/* A close drops the locks under two waiters. The first gets its own while the second still waits. */
static void try_close_under_waiters(int fd)
{
	pthread_t first, second;
	void *result;

	SHOW_ERRNO(lock(other, F_OFD_SETLK, F_WRLCK, 0, 0));
	pthread_create(&first, NULL, await_lock, &fd);
	pthread_create(&second, NULL, await_last_byte, &fd);
	usleep(200000);
	close(dup(fd));
	lock(other, F_OFD_SETLK, F_UNLCK, 0, BYTES - 1);
	SHOW(pthread_join(first, &result) ?: (long)result);
	lock(other, F_OFD_SETLK, F_UNLCK, 0, 0);
	SHOW(pthread_join(second, &result) ?: (long)result);
	SHOW(survey());
	close(dup(fd));
}

int main(int argc, char **argv)
{
	int fd;

	assert(argc == 2);
	path = argv[1];
	other = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
	assert(write(other, "abcd", 4) == 4);
	try_two_descriptors();
	try_at_random();
	fd = open(path, O_RDWR);
	try_tidying_descriptors(fd);
	try_close_under_waiters(fd);
	try_conflicts(fd);
	SHOW_ERRNO(lock(-1, F_SETLK, F_RDLCK, 0, 0));
	SHOW_ERRNO(lock(fd, F_SETLK, 9, 0, 0));
	SHOW_ERRNO(lock(fd, F_GETLK, F_UNLCK, 0, 0));
	SHOW_ERRNO(lock(fd, F_SETLK, F_RDLCK, LONG_MAX, 2));
	SHOW_ERRNO(lock(fd, F_SETLK, F_RDLCK, LONG_MAX, 1));
	SHOW_ERRNO(lock(fd, F_SETLK, F_RDLCK, 0, LONG_MIN));
	SHOW_ERRNO(fcntl(fd, F_SETLK, NULL));
	return 0;
}
