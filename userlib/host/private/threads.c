// SPDX-License-Identifier: MIT
/*
 * The threads of a private scheduler. An M is a thread that runs tasks. It does so inside
 * KGMP_IOC_WORK, and returns from that ioctl to make its tasks' host calls. One more thread,
 * sysmon, starts Ms when the module asks for them.
 */
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "../crew.h"
#include "../hostcall/hostcall.h"
#include "../hostcall/interrupt.h"
#include "procs.h"
#include "threads.h"

#define EVERY_CALL UINT64_MAX

/**
 * struct m - one M
 * @link: In the list of Ms.
 * @thread: Its thread.
 * @gate: Admits every host call. Its interrupted field is 0, or the id of a call to interrupt. Ids
 *	only grow, so a stale one affects no later call.
 * @interrupt: Signals the thread repeatedly while @gate names a call.
 */
struct m {
	LIST_ENTRY(m) link;
	pid_t thread;
	struct hostcall_gate gate;
	struct interrupt interrupt;
};

/**
 * struct threads - a runtime's Ms and its sysmon
 * @rt: The runtime.
 * @follow_limits: As for threads_start().
 * @lock: Guards the fields below, and writes to each struct m.
 * @crew: All the threads.
 * @ms: The threads that are Ms.
 * @cpus: The process's CPU affinity, which every M is given.
 */
struct threads {
	struct kgmp *rt;
	bool follow_limits;
	pthread_mutex_t lock;
	struct crew crew;
	LIST_HEAD(, m) ms;
	struct cpus cpus;
};

static void interrupt_call(struct m *m, uint64_t id)
{
	uint64_t before = m->gate.interrupted;

	if (id > before)
		m->gate.interrupted = id;
	if (!before)
		interrupt_start(&m->interrupt, m->thread);
}

/*
 * The M has finished every call up to @id, so it stops the signals if they were for one of those.
 */
static void settle_interrupt(struct threads *threads, struct m *m, uint64_t id)
{
	pthread_mutex_lock(&threads->lock);
	if (m->gate.interrupted <= id) {
		interrupt_stop(&m->interrupt);
		m->gate.interrupted = 0;
	}
	pthread_mutex_unlock(&threads->lock);
}

static void work(struct threads *threads, struct m *m)
{
	struct kgmp_ioc_work work = {};
	uint64_t last_call = 0;
	int next;

	do {
		next = runtime_ioctl(threads->rt, KGMP_IOC_WORK, &work);
		if (next == KGMP_WORK_CALL) {
			last_call = work.id;
			hostcall_serve_on_m(threads->rt, &work, &m->gate);
		}
		if (m->gate.interrupted)
			settle_interrupt(threads, m, last_call);
	} while (next == KGMP_WORK_CALL || next == KGMP_WORK_AGAIN);
}

static void *m_main(void *arg)
{
	struct m m = { .thread = gettid() };
	struct threads *threads = arg;

	pthread_setname_np(pthread_self(), "kgmp-m");
	pthread_mutex_lock(&threads->lock);
	LIST_INSERT_HEAD(&threads->ms, &m, link);
	sched_setaffinity(0, sizeof(threads->cpus), threads->cpus.sets);
	pthread_mutex_unlock(&threads->lock);

	work(threads, &m);

	pthread_mutex_lock(&threads->lock);
	interrupt_stop(&m.interrupt);
	LIST_REMOVE(&m, link);
	crew_leave(&threads->crew);
	pthread_mutex_unlock(&threads->lock);
	return NULL;
}

static int start_thread(struct threads *threads, void *(*main)(void *arg))
{
	int err;

	pthread_mutex_lock(&threads->lock);
	err = crew_start(&threads->crew, main, threads);
	pthread_mutex_unlock(&threads->lock);
	return err;
}

/* "taskset -p" moves only the process's first thread, but the user means to move its tasks too. */
static void follow_affinity(struct threads *threads)
{
	struct cpus cpus;
	struct m *m;

	if (cpus_of_process(&cpus) || CPU_EQUAL_S(sizeof(cpus), cpus.sets, threads->cpus.sets))
		return;
	pthread_mutex_lock(&threads->lock);
	threads->cpus = cpus;
	LIST_FOREACH(m, &threads->ms, link)
		sched_setaffinity(m->thread, sizeof(cpus), cpus.sets);
	pthread_mutex_unlock(&threads->lock);
}

static void *sysmon_main(void *arg)
{
	struct kgmp_ioc_monitor monitor = {};
	struct threads *threads = arg;
	int chore;

	pthread_setname_np(pthread_self(), "kgmp-sysmon");
	while ((chore = runtime_ioctl(threads->rt, KGMP_IOC_MONITOR, &monitor)) >= 0) {
		/* If the thread cannot start, the module asks again. */
		if (chore == KGMP_CHORE_MAKE_M) {
			start_thread(threads, m_main);
		} else if (chore == KGMP_CHORE_REVIEW) {
			follow_affinity(threads);
			monitor.procs = threads->follow_limits ? procs_allowed() : 0;
		}
	}
	pthread_mutex_lock(&threads->lock);
	crew_leave(&threads->crew);
	pthread_mutex_unlock(&threads->lock);
	return NULL;
}

int threads_start(struct kgmp *rt, bool follow_limits)
{
	struct threads *threads = malloc(sizeof(*threads));

	if (!threads)
		return -ENOMEM;
	*threads = (struct threads){
		.rt = rt,
		.follow_limits = follow_limits,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.crew = CREW_INITIALIZER,
	};
	rt->threads = threads;
	cpus_of_process(&threads->cpus);
	/* The first M starts here, so that the load fails if the process cannot have one. */
	return start_thread(threads, m_main) ?: start_thread(threads, sysmon_main);
}

/* If @thread is 0, this interrupts the calls of every M. */
void threads_interrupt(struct threads *threads, pid_t thread, uint64_t id)
{
	struct m *m;

	if (!threads)
		return;
	pthread_mutex_lock(&threads->lock);
	LIST_FOREACH(m, &threads->ms, link) {
		if (!thread || m->thread == thread)
			interrupt_call(m, id);
	}
	pthread_mutex_unlock(&threads->lock);
}

void threads_end_calls(struct threads *threads)
{
	threads_interrupt(threads, 0, EVERY_CALL);
}

void threads_join(struct threads *threads)
{
	if (!threads)
		return;
	pthread_mutex_lock(&threads->lock);
	crew_join(&threads->crew, &threads->lock);
	pthread_mutex_unlock(&threads->lock);
}

void threads_free(struct threads *threads)
{
	free(threads);
}
