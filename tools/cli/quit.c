// SPDX-License-Identifier: MIT
/* Handles SIGQUIT in kgmp run. A signal handler may not print, so it wakes a thread that does. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "quit.h"

static pthread_t watcher;
static sem_t wake_up;
static atomic_bool signalled;
static int exit_status;

static void on_quit(int signal)
{
	int saved_errno = errno;

	(void)signal;
	signalled = true;
	sem_post(&wake_up);
	errno = saved_errno;
}

static void *watch(void *rt)
{
	while (sem_wait(&wake_up))
		;
	if (!signalled)
		return NULL;
	fputs("SIGQUIT: quit\n", stderr);
	kgmp_report(rt, stderr);
	_exit(exit_status);
}

/* An inherited SIG_IGN is overridden, since shells give one to every background command. */
void quit_watch(struct kgmp *rt, int status)
{
	const struct sigaction action = { .sa_handler = on_quit, .sa_flags = SA_RESTART };
	int err;

	exit_status = status;
	sem_init(&wake_up, 0, 0);
	err = pthread_create(&watcher, NULL, watch, rt);
	if (err)
		die("cannot start a thread: %s", strerror(err));
	sigaction(SIGQUIT, &action, NULL);
}

void quit_unwatch(void)
{
	sem_post(&wake_up);
	pthread_join(watcher, NULL);
}
