// SPDX-License-Identifier: GPL-2.0-only
/*
 * The scheduler's cases, which go/sched.go mirrors. Each does @n operations with @width tasks
 * where it has a use for that, and returns a checksum.
 */
#include "team.h"

#define FAN_OUT 10
#define BUFFER 128
#define SELECT_CASES 4

static void chain_link(long left, long sum)
{
	if (left)
		kgmp_go(chain_link, left - 1, sum + left - 1);
	else
		finish(sum);
}

long chain(long n)
{
	expect(1);
	kgmp_go(chain_link, n, 0);
	return collect();
}

struct join {
	struct kgmp_waitgroup children;
	long sum;
};

static void tree_node(struct join *parent, long first, long leaves)
{
	long sum = first;

	if (leaves > 1) {
		struct join join = {};
		long share = leaves / FAN_OUT;

		kgmp_wg_add(&join.children, FAN_OUT);
		for (long i = 0; i < FAN_OUT; i++)
			kgmp_go(tree_node, &join, first + i * share, share);
		kgmp_wg_wait(&join.children);
		sum = join.sum;
	}
	__atomic_fetch_add(&parent->sum, sum, __ATOMIC_RELAXED);
	kgmp_wg_done(&parent->children);
}

long tree(long n)
{
	struct join root = {};

	kgmp_wg_add(&root.children, 1);
	tree_node(&root, 0, n);
	return root.sum;
}

static void yielder(long first, long n, long stride)
{
	long sum = 0;

	for (long i = first; i < n; i += stride) {
		kgmp_yield();
		sum += i;
	}
	finish(sum);
}

long yield(long n, long width)
{
	expect(width);
	for (long i = 0; i < width; i++)
		kgmp_go(yielder, i, n, width);
	return collect();
}

static void reflect(kgmp_chan in, kgmp_chan out)
{
	long value;

	while (!kgmp_recv(in, &value))
		kgmp_send(out, value);
}

long pingpong(long n)
{
	kgmp_chan ping = kgmp_chan_make(0), pong = kgmp_chan_make(0);
	long sum = 0, value;

	kgmp_go(reflect, ping, pong);
	for (long i = 0; i < n; i++) {
		kgmp_send(ping, i);
		kgmp_recv(pong, &value);
		sum += value;
	}
	kgmp_chan_close(ping);
	return sum;
}

static void produce(kgmp_chan out, long first, long n, long stride)
{
	for (long i = first; i < n; i += stride)
		kgmp_send(out, i);
}

long buffered(long n)
{
	kgmp_chan queue = kgmp_chan_make(BUFFER);
	long sum = 0, value;

	kgmp_go(produce, queue, 0, n, 1);
	for (long i = 0; i < n; i++) {
		kgmp_recv(queue, &value);
		sum += value;
	}
	return sum;
}

long select4(long n)
{
	struct kgmp_case cases[SELECT_CASES];
	long sum = 0;

	for (long i = 0; i < SELECT_CASES; i++) {
		cases[i] = (struct kgmp_case){ .op = KGMP_RECV, .chan = kgmp_chan_make(0) };
		kgmp_go(produce, cases[i].chan, i, n, SELECT_CASES);
	}
	for (long i = 0; i < n; i++)
		sum += cases[kgmp_select(cases, SELECT_CASES, KGMP_FOREVER)].value;
	return sum;
}

/* On one CPU a lock is contended only if its holder stops, so the holder sometimes yields. */
#define YIELD_EVERY 16

static struct kgmp_mutex lock;
static long guarded;

static void locker(long first, long n, long stride)
{
	for (long i = first, turn = 0; i < n; i += stride, turn++) {
		kgmp_lock(&lock);
		guarded += i;
		if (turn % YIELD_EVERY == 0)
			kgmp_yield();
		kgmp_unlock(&lock);
	}
	finish(0);
}

long mutex(long n, long width)
{
	guarded = 0;
	expect(width);
	for (long i = 0; i < width; i++)
		kgmp_go(locker, i, n, width);
	collect();
	return guarded;
}

static long fibonacci(long n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void cruncher(long depth)
{
	finish(fibonacci(depth));
}

long crunch(long n, long depth)
{
	expect(n);
	for (long i = 0; i < n; i++)
		kgmp_go(cruncher, depth);
	return collect();
}

/* The job that programs/submit.c and programs/call.c run. */
long identity(long value)
{
	return value;
}
