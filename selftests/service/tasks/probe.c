// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reports what tasks see of their confinement. It keeps as many tasks busy as its argument says,
 * and answers each line of its input with one line.
 */
#include <errno.h>
#include <fcntl.h>
#include <kgmp/task.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_long rounds;
static uid_t first_uid;

__attribute__((constructor)) static void note_first_uid(void)
{
	first_uid = geteuid();
}

static void work(void)
{
	for (;;) {
		for (volatile int i = 0; i < 1000; i++)
			;
		rounds++;
	}
}

static const char *try_to_open(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT, 0600);

	return fd < 0 || close(fd) ? strerror(errno) : "opened";
}

static void answer(const char *question)
{
	if (!strcmp(question, "rounds"))
		printf("%ld\n", (long)rounds);
	else if (!strcmp(question, "procs"))
		printf("%d\n", kgmp_maxprocs());
	else if (!strcmp(question, "ids"))
		printf("%u %u %u %u\n", getuid(), geteuid(), getgid(), getegid());
	else if (!strcmp(question, "first uid"))
		printf("%u\n", first_uid);
	else if (*question == '/')
		puts(try_to_open(question));
	else
		puts(getenv(question) ?: "unset");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	char line[256];

	for (long busy = argc > 1 ? strtol(argv[1], NULL, 10) : 0; busy > 0; busy--)
		kgmp_go(work);
	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		answer(line);
	}
	return 0;
}
