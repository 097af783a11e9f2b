// SPDX-License-Identifier: MIT
/*
 * The owner's signals, for tasks. A claim counts the arrivals of one signal in a semaphore. While
 * a signal has claims its handler is ours, and the last to go puts the old one back. Claims live
 * in static memory, so that a handler never meets one that was freed.
 */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "hostcall.h"
#include "interrupt.h"

/* In the whole process. Each holds a thread, which the pool's reserve allows for. */
#define MAX_CLAIMS 64

struct claim {
	atomic_int signal; /* 0 while it is free */
	const struct kgmp *rt;
	sem_t arrivals;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct claim claims[MAX_CLAIMS];
static struct sigaction unclaimed[NSIG];

static void count_arrival(int signal)
{
	int saved_errno = errno;

	for (struct claim *claim = claims; claim < claims + MAX_CLAIMS; claim++)
		if (claim->signal == signal)
			sem_post(&claim->arrivals);
	errno = saved_errno;
}

static int count_claims(int signal)
{
	int count = 0;

	for (struct claim *claim = claims; claim < claims + MAX_CLAIMS; claim++)
		count += claim->signal == signal;
	return count;
}

/* A handler that returned from a fault in the host would only meet the fault again. */
static bool tasks_may_handle(long signal)
{
	switch (signal) {
	case SIGKILL:
	case SIGSTOP:
	case SIGSEGV:
	case SIGBUS:
	case SIGILL:
	case SIGFPE:
		return false;
	default:
		return signal > 0 && signal < NSIG && signal != interrupt_signal();
	}
}

static long claim_take(const struct kgmp *rt, int signal)
{
	struct sigaction action = { .sa_handler = count_arrival, .sa_flags = SA_RESTART };
	struct claim *claim = claims;

	while (claim->signal)
		if (++claim == claims + MAX_CLAIMS)
			return -ENOSPC;
	claim->rt = rt;
	sem_init(&claim->arrivals, 0, 0);
	claim->signal = signal;
	if (count_claims(signal) == 1 && sigaction(signal, &action, &unclaimed[signal])) {
		claim->signal = 0;
		return -errno;
	}
	return claim - claims;
}

/* Returns how many claims its signal has left. */
static int claim_drop(struct claim *claim)
{
	int signal = claim->signal, others = count_claims(signal) - 1;

	if (!others)
		sigaction(signal, &unclaimed[signal], NULL);
	claim->signal = 0;
	return others;
}

static struct claim *claim_find(const struct kgmp *rt, long number)
{
	if (number < 0 || number >= MAX_CLAIMS || !claims[number].signal || claims[number].rt != rt)
		return NULL;
	return &claims[number];
}

long serve_signal_claim(const struct hostcall *call)
{
	long result;

	if (!tasks_may_handle(call->args[0]))
		return -EINVAL;
	pthread_mutex_lock(&lock);
	result = claim_take(call->rt, (int)call->args[0]);
	pthread_mutex_unlock(&lock);
	return result;
}

long serve_signal_wait(const struct hostcall *call)
{
	struct claim *claim;

	pthread_mutex_lock(&lock);
	claim = claim_find(call->rt, call->args[0]);
	pthread_mutex_unlock(&lock);
	return claim ? or_errno(sem_wait(&claim->arrivals)) : -EINVAL;
}

long serve_signal_release(const struct hostcall *call)
{
	struct claim *claim;
	long result;

	pthread_mutex_lock(&lock);
	claim = claim_find(call->rt, call->args[0]);
	result = claim ? claim_drop(claim) : -EINVAL;
	pthread_mutex_unlock(&lock);
	return result;
}

void signals_release_all(const struct kgmp *rt)
{
	pthread_mutex_lock(&lock);
	for (long number = 0; number < MAX_CLAIMS; number++)
		if (claim_find(rt, number))
			claim_drop(&claims[number]);
	pthread_mutex_unlock(&lock);
}

/* A claim comes first: the new action then waits until the claim is gone. */
long serve_signal_ignore(const struct hostcall *call)
{
	struct sigaction action = { .sa_handler = call->args[1] ? SIG_IGN : SIG_DFL }, old;
	int signal = (int)call->args[0];
	long err = 0;

	if (!tasks_may_handle(call->args[0]))
		return -EINVAL;
	pthread_mutex_lock(&lock);
	if (count_claims(signal)) {
		old = unclaimed[signal];
		unclaimed[signal] = action;
	} else {
		err = or_errno(sigaction(signal, &action, &old));
	}
	pthread_mutex_unlock(&lock);
	return err ?: old.sa_handler == SIG_IGN;
}

long serve_signal_is_ignored(const struct hostcall *call)
{
	int signal = (int)call->args[0];
	struct sigaction action;
	long err;

	pthread_mutex_lock(&lock);
	err = or_errno(sigaction(signal, NULL, &action));
	if (!err && count_claims(signal))
		action = unclaimed[signal];
	pthread_mutex_unlock(&lock);
	return err ?: action.sa_handler == SIG_IGN;
}

/* Not raise(), which would aim at this thread, where every signal is blocked. */
long serve_raise(const struct hostcall *call)
{
	return or_errno(kill(getpid(), (int)call->args[0]));
}
