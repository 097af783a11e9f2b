// SPDX-License-Identifier: GPL-2.0-only
/* Jobs that each need memory or CPU time of one kind. They return 0 or a negative errno. */
#include <errno.h>
#include <kgmp/task.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../../lib/page_jobs.h"

long laps, constructed;

__attribute__((constructor)) static void construct(void)
{
	constructed = kgmp_self();
}

static void sleep_for_ever(void)
{
	kgmp_sleep(KGMP_FOREVER);
}

void run_laps(void)
{
	for (;;)
		__atomic_fetch_add(&laps, 1, __ATOMIC_RELAXED);
}

long spawn_sleepers(long count)
{
	long id = 0;

	while (count-- && id >= 0)
		id = kgmp_go(sleep_for_ever);
	return id < 0 ? id : 0;
}

long make_chans(long count, long capacity)
{
	kgmp_chan c = 0;

	while (count-- && c >= 0)
		c = kgmp_chan_make(capacity);
	return c < 0 ? c : 0;
}

long select_on_many(void)
{
	struct kgmp_case cases[32] = {};
	kgmp_chan c = kgmp_chan_make(0);
	int result;

	if (c < 0)
		return c;
	for (int i = 0; i < 32; i++)
		cases[i] = (struct kgmp_case){ KGMP_RECV, .chan = c };
	result = kgmp_select(cases, 32, KGMP_MILLISECOND);
	return result == -ETIMEDOUT ? 0 : result;
}

static int sleep_briefly(void)
{
	return kgmp_sleep(1);
}

/* A scope, the other kinds of channel, a poll, and descriptors on new pages of their table. */
long use_the_rest(void)
{
	struct pollfd entry = { .fd = -1 };
	struct kgmp_scope scope = {};
	long result = kgmp_scope_go(&scope, sleep_briefly);

	kgmp_scope_wait(&scope);
	if (result > 0)
		result = kgmp_chan_make_sized(100, 4);
	if (result > 0)
		result = kgmp_chan_make(4);
	if (result < 0)
		return result;
	if (poll(&entry, 1, 0) < 0 || dup2(STDIN_FILENO, 600) < 0 || dup(STDIN_FILENO) < 0)
		return -errno;
	return 0;
}

long accept_one(int listener)
{
	return accept(listener, NULL, NULL) < 0 ? -errno : 0;
}

long descend(long depth)
{
	volatile long zero = 0;

	return depth ? descend(depth - 1) + zero : 0;
}
