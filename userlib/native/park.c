// SPDX-License-Identifier: MIT
/*
 * How a thread waits, and how another ends its wait.
 *
 * Only a signal ends a blocked system call, and one that lands just before the
 * call begins is lost, so a timer repeats it until the thread is out. The
 * signal is SIGURG, at which gdb does not stop.
 */
#include <errno.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "native.h"

#define REPEAT KGMP_MILLISECOND

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t evicted = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, task) callers;

void native_lock(void)
{
	native_hide(true);
	pthread_mutex_lock(&lock);
}

void native_unlock(void)
{
	pthread_mutex_unlock(&lock);
	native_hide(false);
}

static void return_from_call(int signal)
{
	(void)signal;
}

static void signal_from(struct task *task, int64_t when)
{
	struct itimerspec times = { native_timespec(REPEAT), native_timespec(MAX(when, 1)) };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG };
	struct sigaction action = { .sa_handler = return_from_call };

	event._sigev_un._tid = task->thread;
	if (!task->has_timer && (sigaction(SIGURG, &action, NULL) ||
				 timer_create(CLOCK_MONOTONIC, &event, &task->timer)))
		kgmp_panic("cannot make a timer to interrupt a task: raise ulimit -i");
	task->has_timer = true;
	task->armed = true;
	timer_settime(task->timer, TIMER_ABSTIME, &times, NULL);
}

static int64_t own_deadline(void)
{
	return native_task->shielded ? KGMP_FOREVER : native_task->deadline;
}

int native_interrupted(void)
{
	if (native_task->cancelled && !native_task->shielded) {
		native_observe(&native_task->cancelled);
		return -ECANCELED;
	}
	return own_deadline() <= kgmp_now() ? -ETIMEDOUT : 0;
}

void native_begin_call(const struct pollfd *fds, nfds_t nr_fds)
{
	struct task *task = native_task;

	task->calling = true;
	task->fds = fds;
	task->nr_fds = nr_fds;
	task->closed_fd = -1;
	LIST_INSERT_HEAD(&callers, task, callers);
	if (own_deadline() != KGMP_FOREVER)
		signal_from(task, own_deadline());
}

int native_end_call(void)
{
	struct task *task = native_task;

	task->calling = false;
	LIST_REMOVE(task, callers);
	if (task->armed)
		timer_settime(task->timer, 0, &(struct itimerspec){}, NULL);
	task->armed = false;
	if (task->closed_fd < 0)
		return 0;
	native_publish(&callers);
	pthread_cond_broadcast(&evicted);
	return -EBADF;
}

int native_park(struct pollfd *fds, nfds_t nr_fds, int64_t until)
{
	struct timespec time;

	if (!nr_fds) {
		time = native_timespec(MIN(until, own_deadline()));
		pthread_cond_clockwait(&native_task->wakeup, &lock, CLOCK_MONOTONIC, &time);
		return 0;
	}
	time = native_timespec(until - kgmp_now());
	native_begin_call(fds, nr_fds);
	native_unlock();
	ppoll(fds, nr_fds, &time, NULL);
	native_lock();
	return native_end_call();
}

void native_wake(struct task *task)
{
	if (task->calling)
		signal_from(task, kgmp_now());
	else
		pthread_cond_signal(&task->wakeup);
}

static bool wake_callers_of(int fd)
{
	struct task *task;
	bool found = false;

	LIST_FOREACH(task, &callers, callers) {
		for (nfds_t i = 0; i < task->nr_fds; i++) {
			if (task->fds[i].fd != fd)
				continue;
			task->closed_fd = fd;
			native_wake(task);
			found = true;
		}
	}
	return found;
}

void native_evict(int fd)
{
	while (fd >= 0 && wake_callers_of(fd)) {
		pthread_cond_wait(&evicted, &lock);
		native_observe(&callers);
	}
}
