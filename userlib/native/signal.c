// SPDX-License-Identifier: MIT
/*
 * Signals behave as they do for tasks in the kernel: they arrive on a channel, and SIGPIPE ends the
 * program only for stdout and stderr.
 */
#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "native.h"

#define MAX_CLAIMS 64

/* One kgmp_notify(). Static, so that the handler never meets one that was freed. */
static struct claim {
	_Atomic int signal;
	sem_t arrivals;
} claims[MAX_CLAIMS];

static struct sigaction unclaimed[NSIG];

static bool is_claimed(int signo)
{
	for (int i = 0; i < MAX_CLAIMS; i++) {
		if (claims[i].signal == signo)
			return true;
	}
	return false;
}

static void post_arrival(int signo)
{
	for (int i = 0; i < MAX_CLAIMS; i++) {
		if (claims[i].signal == signo)
			sem_post(&claims[i].arrivals);
	}
}

static int take_claim(int signo)
{
	struct sigaction action = { .sa_handler = post_arrival, .sa_flags = SA_RESTART };
	bool first = !is_claimed(signo);

	for (int i = 0; i < MAX_CLAIMS; i++) {
		if (claims[i].signal)
			continue;
		sem_init(&claims[i].arrivals, 0, 0);
		claims[i].signal = signo;
		if (!first || !sigaction(signo, &action, &unclaimed[signo]))
			return i;
		claims[i].signal = 0;
		return -EINVAL;
	}
	return -ENOSPC;
}

/* Returns whether that was the signal's last claim. */
static bool drop_claim(struct claim *claim, int signo)
{
	bool last;

	native_lock();
	claim->signal = 0;
	last = !is_claimed(signo);
	if (last)
		sigaction(signo, &unclaimed[signo], NULL);
	native_unlock();
	return last;
}

/* If a signal finds all its channels closed, it is raised again with its previous action. */
static void forward(kgmp_chan chan, long signo, struct claim *claim)
{
	while (sem_wait(&claim->arrivals) || !kgmp_send(chan, signo))
		;
	if (drop_claim(claim, signo))
		kill(getpid(), signo);
}

int kgmp_notify(kgmp_chan chan, int signo)
{
	long task;
	int index;

	if (chan <= 0)
		return -EBADF;
	if (signo <= 0 || signo >= NSIG || signo == SIGURG)
		return -EINVAL;
	native_lock();
	index = take_claim(signo);
	native_unlock();
	if (index < 0)
		return index;
	task = kgmp_go(forward, chan, (long)signo, &claims[index]);
	if (task > 0)
		return 0;
	drop_claim(&claims[index], signo);
	return task;
}

static void end_if_output_is_gone(int signo)
{
	struct pollfd outputs[] = { { .fd = STDOUT_FILENO }, { .fd = STDERR_FILENO } };
	int saved_errno = errno;

	ppoll(outputs, 2, &(struct timespec){}, NULL);
	if ((outputs[0].revents | outputs[1].revents) & (POLLERR | POLLHUP)) {
		signal(signo, SIG_DFL);
		raise(signo);
	}
	errno = saved_errno;
}

__attribute__((constructor)) static void survive_broken_sockets(void)
{
	struct sigaction action = { .sa_handler = end_if_output_is_gone }, inherited;

	sigaction(SIGPIPE, NULL, &inherited);
	if (inherited.sa_handler == SIG_DFL)
		sigaction(SIGPIPE, &action, NULL);
}
