// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: mixed SECONDS
 *
 * Rounds of every kind of work at once, each with an exact total. Allocations may
 * fail at any time, so all that needs memory is tried until it works.
 */
#include <errno.h>
#include <fcntl.h>
#include <kgmp/task.h>
#include <malloc.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define LEAVES 512
#define WORKERS 8
#define ITEMS 64
#define DEPTH 2000
#define BUSY_TASKS 3
#define RECORD_WORDS 40
#define SCOPE_DEPTH 4
#define BLOCKS 13

#define SUM_BELOW(n) ((long)(n) * ((n) - 1) / 2)

#define persist(call)                                \
	({                                           \
		long result;                         \
		while ((result = (call)) == -ENOMEM) \
			kgmp_yield();                \
		if (result < 0)                      \
			kgmp_panic(#call);           \
		result;                              \
	})

#define go(...) (kgmp_wg_add(&working, 1), persist(kgmp_go(__VA_ARGS__)))

static struct kgmp_waitgroup working;
static struct kgmp_mutex mutex;
static long locked_total;
static atomic_long total;
static atomic_bool enough_computed;

static void finish(long amount)
{
	total += amount;
	kgmp_wg_done(&working);
}

static long posix(long result)
{
	if (result >= 0)
		return result;
	/* Linux says ENFILE when it has no memory for a socket. */
	return errno == ENOBUFS || errno == EAGAIN || errno == ENFILE ? -ENOMEM : -errno;
}

static void tree(long first, long count)
{
	if (count > 1) {
		go(tree, first, count / 2);
		go(tree, first + count / 2, count / 2);
	}
	finish(count > 1 ? 0 : first);
}

static void produce(kgmp_chan c)
{
	for (long item = 0; item < ITEMS; item++)
		persist(kgmp_send(c, item));
	finish(0);
}

static void consume(kgmp_chan a, kgmp_chan b)
{
	struct kgmp_case cases[] = { { KGMP_RECV, .chan = a }, { KGMP_RECV, .chan = b } };
	long sum = 0;

	for (int left = 2 * ITEMS; left;) {
		int chosen = kgmp_select(cases, 2, 200 * KGMP_MICROSECOND);

		if (chosen >= 0) {
			sum += cases[chosen].value;
			left--;
		}
	}
	finish(sum);
}

static void send_records(kgmp_chan c)
{
	long record[RECORD_WORDS];

	for (long item = 0; item < ITEMS; item++) {
		for (int i = 0; i < RECORD_WORDS; i++)
			record[i] = item;
		persist(kgmp_send_value(c, record));
	}
	finish(0);
}

static void receive_records(kgmp_chan c)
{
	long record[RECORD_WORDS], sum = 0;

	for (int left = ITEMS; left; left--) {
		persist(kgmp_recv_value(c, record));
		for (int i = 1; i < RECORD_WORDS; i++) {
			if (record[i] != record[0])
				kgmp_panic("a value was torn");
		}
		sum += record[0];
	}
	finish(sum);
}

/* A binary tree of scopes. One leaf fails, and that must end the sleep of all the others. */
static int branch(int depth, bool fails, atomic_long *leaves_done)
{
	struct kgmp_scope scope = {};
	int error;

	if (!depth) {
		error = fails ? -EDOM : kgmp_sleep(KGMP_FOREVER);
		++*leaves_done;
		return error;
	}
	persist(kgmp_scope_go(&scope, branch, depth - 1, false, leaves_done));
	persist(kgmp_scope_go(&scope, branch, depth - 1, fails, leaves_done));
	return kgmp_scope_wait(&scope);
}

static void use_scopes(void)
{
	atomic_long leaves_done = 0;

	if (branch(SCOPE_DEPTH, true, &leaves_done) != -EDOM)
		kgmp_panic("a scope lost its first error");
	finish(leaves_done);
}

static void contend(int priority)
{
	persist(kgmp_set_priority(priority));
	for (int i = 0; i < ITEMS / 4; i++) {
		long seen;

		kgmp_lock(&mutex);
		seen = locked_total;
		kgmp_yield();
		locked_total = seen + 1;
		kgmp_unlock(&mutex);
	}
	finish(0);
}

static long descend(long depth)
{
	volatile long here = depth;

	if (!depth)
		return kgmp_sleep(KGMP_MILLISECOND);
	return descend(depth - 1) + here;
}

static void recurse(void)
{
	finish(descend(DEPTH - 1));
}

static void await_cancel(void)
{
	finish(kgmp_sleep(KGMP_FOREVER) == -ECANCELED);
}

static void spin_until_cancel(void)
{
	while (!kgmp_interrupted())
		;
	finish(1);
}

/* Makes no trap, so only preemption lets others run. Its registers must survive that. */
static void compute(int priority)
{
	unsigned long count = 0, sum = 0;

	persist(kgmp_set_priority(priority));
	while (!enough_computed)
		sum += 2 * count++ + 1;
	finish(sum == count * count);
}

static void converse(int fd)
{
	long sum = 0, heard;

	for (long item = 0; item < ITEMS; item++) {
		persist(posix(write(fd, &item, sizeof(item))));
		persist(posix(read(fd, &heard, sizeof(heard))));
		sum += heard;
	}
	finish(sum);
}

/* A failed allocation can drop a connection half-way, so each try has a listener of its own. */
static void connect_pair(int *near, int *far)
{
	do {
		struct sockaddr_in address = { .sin_family = AF_INET };
		int listener = socket(AF_INET, SOCK_STREAM, 0);
		struct sockaddr *name = (struct sockaddr *)&address;
		socklen_t size = sizeof(address);

		address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		*near = socket(AF_INET, SOCK_STREAM, 0);
		*far = -1;
		if (!bind(listener, name, size) && !listen(listener, 1) &&
		    !getsockname(listener, name, &size) && !connect(*near, name, size))
			*far = accept(listener, NULL, NULL);
		close(listener);
		if (*far < 0)
			close(*near);
	} while (*far < 0);
}

static void send_bytes(int fd)
{
	for (char item = 0; item < ITEMS; item++) {
		persist(posix(write(fd, &item, 1)));
		kgmp_yield();
	}
	finish(close(fd));
}

static void relay(int to, int from)
{
	persist(kgmp_forward(to, from, SIZE_MAX, NULL));
	finish(close(to) + close(from));
}

static void receive_by_relay(void)
{
	int sender, relay_in, relay_out, receiver;
	long sum = 0, count;
	char bytes[ITEMS];

	connect_pair(&sender, &relay_in);
	connect_pair(&relay_out, &receiver);
	go(send_bytes, sender);
	go(relay, relay_out, relay_in);
	while ((count = persist(posix(read(receiver, bytes, sizeof(bytes)))))) {
		while (count)
			sum += bytes[--count];
	}
	finish(sum + close(receiver));
}

static void use_file(int fd, long slot)
{
	long back = -1;

	persist(posix(pwrite(fd, &slot, sizeof(slot), slot * 4096)));
	persist(posix(fsync(fd)));
	persist(posix(pread(fd, &back, sizeof(back), slot * 4096)));
	finish(back);
}

static long *allocate(long words)
{
	long *block;

	while (!(block = malloc(words * sizeof(long))))
		kgmp_yield();
	return block;
}

/* Blocks of many sizes, of which each must keep its contents while its neighbours' pages go. */
static void churn(long seed)
{
	long *blocks[BLOCKS], words[BLOCKS], whole = 0;

	for (int i = 0; i < BLOCKS; i++) {
		words[i] = 1 + (seed + 1) * 7919 * (i + 1) % (16L << i);
		blocks[i] = allocate(words[i]);
		for (long at = 0; at < words[i]; at += 61)
			blocks[i][at] = (long)&blocks[i][at];
	}
	for (int turn = 0; turn < BLOCKS; turn++) {
		long i = (turn * 5 + seed) % BLOCKS, at = 0;

		while (at < words[i] && blocks[i][at] == (long)&blocks[i][at])
			at += 61;
		whole += at >= words[i];
		free(blocks[i]);
		if (turn == seed % BLOCKS)
			malloc_trim(0);
		kgmp_yield();
	}
	finish(whole);
}

/* A short job for a host. Some end without a stop, and others after one. */
long twice(long number)
{
	if (number % 3 == 1)
		kgmp_yield();
	if (number % 3 == 2)
		kgmp_sleep(100 * KGMP_MICROSECOND);
	return 2 * number;
}

void play_round(void)
{
	const long expected = SUM_BELOW(LEAVES) + (2 * WORKERS + 5) * SUM_BELOW(ITEMS) +
			      SUM_BELOW(DEPTH) + SUM_BELOW(WORKERS) + 2 + BUSY_TASKS +
			      (1 << SCOPE_DEPTH) + 2 * BLOCKS;
	static long churns;
	kgmp_chan a = persist(kgmp_chan_make(0)), b = persist(kgmp_chan_make(16));
	kgmp_chan records = persist(kgmp_chan_make_sized(RECORD_WORDS * sizeof(long), 2));
	int file = persist(posix(open("/tmp", O_TMPFILE | O_RDWR, 0600)));
	long sleeper = go(await_cancel), spinner = go(spin_until_cancel);
	int pair[2];

	persist(posix(socketpair(AF_UNIX, SOCK_STREAM, 0, pair)));
	enough_computed = false;
	for (int i = 0; i < BUSY_TASKS; i++)
		go(compute, KGMP_LOW + i);
	go(tree, 0, LEAVES);
	go(recurse);
	go(use_scopes);
	for (int i = 0; i < 2; i++) {
		go(send_records, records);
		go(receive_records, records);
		go(churn, churns + i);
	}
	go(converse, pair[0]);
	go(converse, pair[1]);
	go(receive_by_relay);
	for (int i = 0; i < WORKERS; i++) {
		go(produce, a);
		go(produce, b);
		go(consume, a, b);
		go(contend, KGMP_LOW + i % 3);
		go(use_file, file, i);
	}
	kgmp_sleep(50 * KGMP_MILLISECOND);
	enough_computed = true;
	persist(kgmp_cancel(sleeper));
	persist(kgmp_cancel(spinner));
	persist(kgmp_wg_wait(&working));
	if (atomic_exchange(&total, 0) != expected || locked_total != WORKERS * ITEMS / 4)
		kgmp_panic("a task was lost or repeated");
	locked_total = 0;
	churns += 2;
	if (kgmp_chan_free(a) || kgmp_chan_free(b) || kgmp_chan_free(records) || close(pair[0]) ||
	    close(pair[1]) || close(file))
		kgmp_panic("cannot clean up");
}

int main(int argc, char **argv)
{
	int64_t end = kgmp_now() + (argc > 1 ? atol(argv[1]) : 0) * KGMP_SECOND;

	do {
		play_round();
		persist(posix(write(STDOUT_FILENO, "\n", 1)));
	} while (kgmp_now() < end);
	return 0;
}
