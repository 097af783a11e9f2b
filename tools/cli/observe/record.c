// SPDX-License-Identifier: MIT
/* Running a command while kgmp's events are recorded. */
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"
#include "programs.h"
#include "record.h"
#include "support.h"

#define DEFAULT_BUFFER_SIZE (8 << 20)
#define READ_INTERVAL_NS 20000000

static event_fn *consumer;

void record_option(struct recording *recording, int option)
{
	if (option == 'o')
		recording->path = optarg;
	else
		recording->buffer_size = parse_amount("buffer", optarg, 4UL << 30);
}

static void take_event(const struct event *event)
{
	uint32_t runtime = (uint32_t)event->field[FIELD_RUNTIME];

	if (event->kind == EVENT_ATTACH) {
		program_set_name(runtime, event->array);
		return;
	}
	if (runtime)
		program_of(runtime);
	consumer(event);
}

/* If the result goes to stdout, the command's own output goes to stderr. */
static pid_t start_command(const struct recording *recording, const sigset_t *mask)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	pid_t child;
	int err;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	if (recording->out == stdout)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	err = posix_spawnp(&child, *recording->command, &actions, &attributes, recording->command,
			   environ);
	if (err)
		die("cannot run %s: %s", *recording->command, strerror(err));
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return child;
}

static int read_until_exit(pid_t child, const sigset_t *signals)
{
	const struct timespec interval = { .tv_nsec = READ_INTERVAL_NS };
	int status = 0;

	while (!waitpid(child, &status, WNOHANG)) {
		siginfo_t info;
		int signal = sigtimedwait(signals, &info, &interval);

		/* Pass signals on, except a terminal's, which the command has had already. */
		if (signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL)
			kill(child, signal);
		ring_read(take_event);
	}
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int record(struct recording *recording)
{
	static const int handled[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, 0 };
	sigset_t signals, inherited;
	int status;

	sigemptyset(&signals);
	for (const int *signal = handled; *signal; signal++)
		sigaddset(&signals, *signal);
	/* The signals stay blocked, so that a second Ctrl-C cannot cut the output short. */
	sigprocmask(SIG_BLOCK, &signals, &inherited);
	signal(SIGCHLD, SIG_DFL);

	consumer = recording->take;
	programs_init();
	ring_start(recording->kinds | 1U << EVENT_ATTACH,
		   recording->buffer_size ?: DEFAULT_BUFFER_SIZE);
	recording->out = output_open(recording->path);
	status = read_until_exit(start_command(recording, &inherited), &signals);
	recording->lost = ring_finish(take_event);
	if (recording->lost)
		fprintf(stderr, "kgmp: lost %lu events to a full trace buffer: raise --buffer\n",
			recording->lost);
	return status;
}
