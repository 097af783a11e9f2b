// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: caller [--private] IMAGE SECONDS
 *
 * Runs the rounds of tasks/mixed.c by kgmp_call(), while another thread makes short calls.
 */
#include <err.h>
#include <kgmp/kgmp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct kgmp *rt;
static atomic_bool done;

static long call(const char *function, long argument)
{
	struct kgmp_job job = { .fn = kgmp_function(rt, function), .args = { argument } };
	struct kgmp_result result;
	int error = kgmp_call(rt, &job, &result) ?: result.status;

	if (error) {
		kgmp_report(rt, stderr);
		errx(1, "%s: %s", function, strerror(-error));
	}
	return result.value;
}

static void *make_short_calls(void *unused)
{
	for (long number = 0; !done; number++) {
		if (call("twice", number) != 2 * number)
			errx(1, "a call gave another's value");
		usleep(10000);
	}
	return unused;
}

int main(int argc, char **argv)
{
	struct kgmp_options options = { .size = sizeof(options) };
	pthread_t thread;
	time_t end;
	int error;

	if (argc != 3 && (argc != 4 || strcmp(argv[1], "--private") != 0))
		errx(2, "usage: caller [--private] IMAGE SECONDS");
	options.flags = argc == 4 ? KGMP_PRIVATE : 0;
	error = -kgmp_load_file(&rt, argv[argc - 2], &options) ?:
			pthread_create(&thread, NULL, make_short_calls, NULL);
	if (error)
		errx(1, "cannot start: %s", strerror(error));
	end = time(NULL) + atol(argv[argc - 1]);
	do {
		call("play_round", 0);
		puts("");
		fflush(stdout);
	} while (time(NULL) < end);
	done = true;
	pthread_join(thread, NULL);
	kgmp_unload(rt);
	return 0;
}
