// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/eventfd.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "careless.h"
#include "dice.h"
#include "raw.h"

#define MAX_MS 64

static int runtime;
static pthread_t sysmon;
static atomic_long host_calls;

/* Spoils the M's next call, or dawdles before it. */
static void misbehave(struct kgmp_ioc_work *work)
{
	switch (roll(32)) {
	case 0:
		work->m = roll(8); /* a new M while the old one holds a P, or another thread's */
		break;
	case 1:
		work->id = roll(2) ? 0 : work->id + roll(4);
		break;
	case 2 ... 3:
		usleep(roll(5000));
		break;
	case 4 ... 5:
		work->flags = KGMP_WORK_MOVE_FD;
		work->result = roll(4) ? eventfd(0, 0) : -1;
		break;
	default:
		work->result = (int)roll(UINT32_MAX);
	}
}

/* It may exit at any time, with a P and in the middle of a host call. */
static void *m_main(void *seed)
{
	struct kgmp_ioc_work work = {};
	int next = 0;

	seed_dice((long)seed);
	while (next != -ESHUTDOWN && next != -EAGAIN && roll(100)) {
		if (next == -ESRCH)
			work = (struct kgmp_ioc_work){};
		else if (work.m)
			misbehave(&work);
		next = raw_ioctl(runtime, KGMP_IOC_WORK, &work);
		host_calls += next == KGMP_WORK_CALL;
	}
	return NULL;
}

static void *sysmon_main(void *seed)
{
	struct kgmp_ioc_monitor monitor = {};
	pthread_t ms[MAX_MS];
	int chore, count = 0;

	seed_dice((long)seed);
	while ((chore = raw_ioctl(runtime, KGMP_IOC_MONITOR, &monitor)) != -ESHUTDOWN) {
		if (chore == -EBUSY)
			usleep(1000);
		if (chore == KGMP_CHORE_MAKE_M && count < MAX_MS)
			count += !pthread_create(&ms[count], NULL, m_main,
						 (void *)(long)roll(UINT32_MAX));
		if (count)
			pthread_kill(ms[roll(count)], SIGUSR1);
		monitor.procs = roll(get_nprocs() + 2);
	}
	while (count--)
		pthread_join(ms[count], NULL);
	return NULL;
}

void careless_start(int device, long seed)
{
	runtime = device;
	if (pthread_create(&sysmon, NULL, sysmon_main, (void *)seed))
		errx(1, "cannot start a thread");
}

void careless_join(void)
{
	pthread_join(sysmon, NULL);
}

long careless_host_calls(void)
{
	return host_calls;
}
