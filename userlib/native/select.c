// SPDX-License-Identifier: MIT
/* Select over channels and descriptors. A send or a receive is a select of one case. */
#include <errno.h>
#include <stdlib.h>

#include "chan.h"

/* The module's default. */
#define MAX_CASES 1024

/* The arrays have a slot for each case. @nr_fds is 0 if no case is on a descriptor. */
struct select {
	struct kgmp_case *cases;
	struct waiter *waiters;
	struct pollfd *fds;
	int count, nr_fds;
};

static bool on_chan(const struct kgmp_case *wanted)
{
	return (native_op(wanted) == KGMP_SEND || native_op(wanted) == KGMP_RECV) && wanted->chan;
}

static int prepare(struct select *select)
{
	for (int i = 0; i < select->count; i++) {
		const struct kgmp_case *wanted = &select->cases[i];

		select->waiters[i].queue = NULL;
		select->fds[i] = (struct pollfd){ .fd = -1 };
		if (wanted->op == KGMP_READABLE || wanted->op == KGMP_WRITABLE) {
			select->fds[i].fd = wanted->fd;
			select->fds[i].events = wanted->op == KGMP_READABLE ? POLLIN : POLLOUT;
			select->nr_fds = select->count;
		} else if (native_op(wanted) != KGMP_SEND && native_op(wanted) != KGMP_RECV) {
			return -EINVAL;
		}
	}
	return 0;
}

/* Completes one of the ready cases, each as likely as another. */
static struct kgmp_case *choose(struct select *select)
{
	static unsigned int seed;
	int ready = 0, choice = 0;
	struct kgmp_case *wanted;

	if (select->nr_fds)
		native_poll_now(select->fds, select->nr_fds);
	for (int i = 0; i < select->count; i++) {
		wanted = &select->cases[i];
		if (on_chan(wanted) ? native_chan_ready(wanted) : select->fds[i].revents)
			choice = rand_r(&seed) % ++ready ? choice : i;
	}
	if (!ready)
		return NULL;
	wanted = &select->cases[choice];
	if (on_chan(wanted))
		wanted->status = native_chan_transfer(wanted);
	else
		wanted->status = select->fds[choice].revents & POLLNVAL ? -EBADF : 0;
	return wanted;
}

static struct kgmp_case *closed_case(struct select *select)
{
	int i = 0;

	while (select->fds[i].fd != native_task->closed_fd)
		i++;
	select->cases[i].status = -EBADF;
	return &select->cases[i];
}

static struct kgmp_case *await(struct select *select, int64_t until)
{
	struct task *task = native_task;
	int err;

	task->chosen = NULL;
	for (int i = 0; i < select->count; i++) {
		if (on_chan(&select->cases[i]))
			native_chan_enqueue(&select->waiters[i], &select->cases[i]);
	}
	err = native_park(select->fds, select->nr_fds, until);
	for (int i = 0; i < select->count; i++)
		native_chan_dequeue(&select->waiters[i]);
	if (task->chosen)
		native_chan_observe(task->chosen);
	return task->chosen ?: err ? closed_case(select) : NULL;
}

static int run(struct select *select, int64_t until)
{
	struct kgmp_case *chosen = NULL;

	while (!chosen) {
		int err = native_interrupted();

		if (err)
			return err;
		chosen = choose(select);
		if (!chosen && kgmp_now() >= until)
			return -ETIMEDOUT;
		chosen = chosen ?: await(select, until);
	}
	return chosen - select->cases;
}

int kgmp_select(struct kgmp_case *cases, int n, int64_t timeout)
{
	if (n < 0 || n > MAX_CASES)
		return -EINVAL;

	struct waiter waiters[n + 1];
	struct pollfd fds[n + 1];
	struct select select = { .cases = cases, .waiters = waiters, .fds = fds, .count = n };
	int result = prepare(&select), saved_errno = errno;

	native_lock();
	result = result ?: run(&select, native_after(timeout));
	native_unlock();
	errno = saved_errno;
	return result;
}

static int transfer(struct kgmp_case *only)
{
	if (!only->chan)
		return -EBADF;
	return kgmp_select(only, 1, KGMP_FOREVER) ?: only->status;
}

static int try_transfer(struct kgmp_case *only)
{
	int err;

	native_lock();
	err = native_chan_ready(only) ? native_chan_transfer(only) : -EAGAIN;
	native_unlock();
	return err;
}

static int receive(int (*how)(struct kgmp_case *only), kgmp_chan c, long *value)
{
	struct kgmp_case only = { .op = KGMP_RECV | KGMP_SELECT_PLAIN, .chan = c };
	int err = how(&only);

	if (!err && value)
		*value = only.value;
	return err;
}

#define CASE(operation, c, word) \
	(&(struct kgmp_case){ .op = (operation), .chan = (c), .value = (word) })

int kgmp_send(kgmp_chan c, long value)
{
	return transfer(CASE(KGMP_SEND | KGMP_SELECT_PLAIN, c, value));
}

int kgmp_recv(kgmp_chan c, long *value)
{
	return receive(transfer, c, value);
}

int kgmp_try_send(kgmp_chan c, long value)
{
	return try_transfer(CASE(KGMP_SEND | KGMP_SELECT_PLAIN, c, value));
}

int kgmp_try_recv(kgmp_chan c, long *value)
{
	return value && native_is_null((long)value) ? -EFAULT : receive(try_transfer, c, value);
}

int kgmp_send_value(kgmp_chan c, const void *value)
{
	return transfer(CASE(KGMP_SEND | NATIVE_SELECT_SIZED, c, (long)value));
}

int kgmp_recv_value(kgmp_chan c, void *value)
{
	return transfer(CASE(KGMP_RECV | NATIVE_SELECT_SIZED, c, (long)value));
}
