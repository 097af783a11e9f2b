// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's objects under a limit on memory, and after the spare ones have been freed. */
#include <errno.h>
#include <fcntl.h>
#include <kgmp/trap.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../../../userlib/task/sync/ring.h"
#include "../../lib/case.h"
#include "objects.h"

#define CROWD 3000
#define WIDE 1024
#define FAR_FD 1000
/* What a kind may still hold with nothing in use. */
#define WORKING_SET (96 << 10)

static struct kgmp_memory_stats stats;
static long handles[CROWD];
static struct kgmp_case wide_select[WIDE];
static struct pollfd wide_poll[WIDE];

static __attribute__((noinline)) struct kgmp_memory_use *look(enum kgmp_memory_kind kind)
{
	CHECK_EQ(kgmp_memory_stats(&stats, sizeof(stats)), 0);
	CHECK(stats.total.held - stats.kinds[KGMP_MEMORY_IDLE].held <= (stats.limit ?: ~0ULL));
	return &stats.kinds[kind];
}

static void trim(void)
{
	CHECK(__kgmp_trap(KGMP_TRAP_TRIM) >= 0);
}

static int await_close(kgmp_chan gate)
{
	return kgmp_recv(gate, NULL) != -EPIPE;
}

static __attribute__((noinline)) void release(kgmp_chan gate, struct kgmp_scope *scope)
{
	CHECK_EQ(kgmp_chan_close(gate), 0);
	CHECK_EQ(kgmp_scope_wait(scope), 0);
	CHECK_EQ(kgmp_chan_free(gate), 0);
}

static __attribute__((noinline)) void free_chans(int count)
{
	while (count--)
		CHECK_EQ(kgmp_chan_free(handles[count]), 0);
}

/* Takes all that the limit leaves, as channels. Returns how many. */
static __attribute__((noinline)) int take_the_rest(void)
{
	int count = 0;

	for (size_t size = 1 << 19; size >= 64; size /= 2) {
		while ((handles[count] = kgmp_chan_make_sized(size - 32, 0)) > 0)
			count++;
		CHECK_EQ(handles[count], -ENOMEM);
	}
	return count;
}

static void the_statistics_add_up(void)
{
	uint64_t before = look(KGMP_MEMORY_CHANNELS)->used, used = 0, held = 0;
	kgmp_chan c = MAKE(1 << 17);

	CHECK(look(KGMP_MEMORY_CHANNELS)->used - before >= 1 << 20);
	CHECK(stats.kinds[KGMP_MEMORY_CHANNELS].used - before < (1 << 20) + WORKING_SET);
	CHECK_EQ(stats.limit, OBJECTS_MEMORY);
	for (int kind = 0; kind < KGMP_MEMORY_KINDS_MAX; kind++) {
		const struct kgmp_memory_use *use = &stats.kinds[kind];

		CHECK(use->used <= use->held && use->held <= use->peak);
		used += use->used;
		held += use->held;
	}
	CHECK_EQ(stats.total.used, used);
	CHECK_EQ(stats.total.held, held);
	CHECK(stats.kinds[KGMP_MEMORY_GLOBALS].used >= sizeof(handles));
	CHECK(stats.kinds[KGMP_MEMORY_STACKS].used && stats.kinds[KGMP_MEMORY_TASKS].used);
	CHECK_EQ(kgmp_chan_free(c), 0);
	CHECK(look(KGMP_MEMORY_CHANNELS)->held < WORKING_SET);
	CHECK(stats.kinds[KGMP_MEMORY_CHANNELS].peak >= 1 << 20 && stats.total.peak >= held);
}

static void the_struct_of_statistics_can_grow(void)
{
	static struct {
		struct kgmp_memory_stats known;
		long later;
	} larger = { .later = 1 };

	CHECK_EQ(kgmp_memory_stats(&larger.known, sizeof(larger)), 0);
	CHECK(larger.known.total.held && !larger.later);
	stats = (struct kgmp_memory_stats){};
	CHECK_EQ(kgmp_memory_stats(&stats, sizeof(stats.limit)), 0);
	CHECK(stats.limit && !stats.total.used);
	CHECK_EQ(kgmp_memory_stats(NULL, sizeof(stats)), -EFAULT);
}

/* Dead tasks wait in the pool, and must not keep a channel from the memory that they had. */
static void tasks_stop_at_the_limit_and_then_make_way(void)
{
	struct kgmp_scope scope = {};
	kgmp_chan gate = MAKE(0);
	long id, count = 0;

	while ((id = kgmp_scope_go(&scope, await_close, gate)) > 0)
		count++;
	CHECK_EQ(id, -ENOMEM);
	CHECK(count > 1000 && look(KGMP_MEMORY_TASKS)->used > count * 256ULL);
	release(gate, &scope);
	CHECK_EQ(kgmp_chan_free(MAKE(OBJECTS_MEMORY / 2 / sizeof(long))), 0);
}

static __attribute__((noinline)) int select_widely(kgmp_chan c)
{
	for (int i = 0; i < WIDE; i++)
		wide_select[i] = (struct kgmp_case){ KGMP_RECV, .chan = c };
	return kgmp_select(wide_select, WIDE, 1);
}

static __attribute__((noinline)) int poll_widely(void)
{
	for (int i = 0; i < WIDE; i++)
		wide_poll[i].fd = -1;
	return poll(wide_poll, WIDE, 1) < 0 ? -errno : 0;
}

static void calls_fail_at_the_limit_and_work_below_it(void)
{
	kgmp_chan c = MAKE(0);
	int count;

	CHECK_EQ(poll_widely(), 0);
	count = take_the_rest();
	CHECK_EQ(kgmp_chan_make(100000), -ENOMEM);
	CHECK_EQ(select_widely(c), -ENOMEM);
	CHECK_EQ(poll_widely(), -ENOMEM);
	free_chans(count);
	CHECK_EQ(select_widely(c), -ETIMEDOUT);
	CHECK_EQ(poll_widely(), 0);
	CHECK_EQ(look(KGMP_MEMORY_SELECTS)->used, 0);
	CHECK(stats.kinds[KGMP_MEMORY_SELECTS].peak >= WIDE * 48);
	CHECK_EQ(kgmp_chan_free(c), 0);
}

static __attribute__((noinline)) int or_errno(int result)
{
	return result < 0 ? -errno : result;
}

static void a_connection_waits_until_there_is_room_for_it(void)
{
	int listener = kgmp_listen("unix:/tmp/objects"), client = kgmp_dial("unix:/tmp/objects");
	int spare = dup(client), count, server;
	uint64_t before = look(KGMP_MEMORY_DESCRIPTORS)->used;
	char byte = 0;

	CHECK(listener >= 0 && client >= 0 && spare >= 0 && !unlink("/tmp/objects"));
	CHECK_EQ(write(client, "x", 1), 1);
	count = take_the_rest();
	CHECK_EQ(or_errno(accept(listener, NULL, NULL)), -ENOMEM);
	CHECK_EQ(or_errno(dup(client)), -ENOMEM);
	CHECK_EQ(or_errno(dup2(client, spare + 1)), -ENOMEM);
	CHECK_EQ(or_errno(dup2(listener, spare)), spare);
	CHECK_EQ(look(KGMP_MEMORY_DESCRIPTORS)->used, before);
	CHECK_EQ(close(spare), 0);
	server = or_errno(accept(listener, NULL, NULL));
	free_chans(count);
	CHECK_EQ(server, spare);
	CHECK(read(server, &byte, 1) == 1 && byte == 'x');
	CHECK(!close(server) && !close(client) && !close(listener));
	CHECK(look(KGMP_MEMORY_DESCRIPTORS)->used < before);
}

static void ids_stay_stale_when_their_tasks_are_freed(void)
{
	struct kgmp_scope scope = {};
	const int count = 1200;
	kgmp_chan gate;

	/* The ids that are kept are those of the pooled tasks' third lives. */
	for (int life = 0; life < 3; life++) {
		gate = MAKE(0);
		for (int i = 0; i < count; i++)
			handles[i] = CHILD(&scope, await_close, gate);
		release(gate, &scope);
	}
	trim();
	CHECK(look(KGMP_MEMORY_TASKS)->held < 2 * WORKING_SET);
	for (int life = 0; life < 3; life++) {
		gate = MAKE(0);
		for (int i = 0; i < count; i++)
			CHILD(&scope, await_close, gate);
		for (int i = 0; i < count; i++)
			CHECK_EQ(kgmp_cancel(handles[i]), -ESRCH);
		release(gate, &scope);
	}
}

static void handles_stay_stale_when_their_slots_are_freed(void)
{
	static kgmp_chan old[CROWD];

	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < CROWD; i++)
			handles[i] = MAKE(0);
		for (int i = 0; i < CROWD; i++) {
			CHECK_EQ(kgmp_chan_close(old[i]), -EBADF);
			old[i] = handles[i];
		}
		CHECK(look(KGMP_MEMORY_CHANNELS)->used >= CROWD * 64);
		free_chans(CROWD);
		trim();
		CHECK(look(KGMP_MEMORY_CHANNELS)->held < WORKING_SET);
		CHECK_EQ(kgmp_chan_close(old[CROWD - 1]), -EBADF);
	}
}

static void a_page_of_descriptors_goes_with_its_last(void)
{
	uint64_t before = look(KGMP_MEMORY_DESCRIPTORS)->held;

	CHECK_EQ(dup2(STDIN_FILENO, FAR_FD), FAR_FD);
	CHECK_EQ(fcntl(STDIN_FILENO, F_DUPFD, FAR_FD), FAR_FD + 1);
	CHECK_EQ(close(FAR_FD), 0);
	trim();
	CHECK_EQ(close(FAR_FD + 1), 0);
	trim();
	CHECK_EQ(look(KGMP_MEMORY_DESCRIPTORS)->held, before);
	CHECK_EQ(or_errno(close(FAR_FD + 1)), -EBADF);
}

/* Blocks of the size of a ring with that many @slots, in which every bit is set. */
static __attribute__((noinline)) void take_blocks(int count, size_t slots)
{
	size_t size = sizeof(struct ring) + slots * sizeof(long);

	for (int i = 0; i < count; i++)
		memset((void *)(handles[i] = checked((long)malloc(size))), -1, size);
}

static __attribute__((noinline)) void check_and_free_blocks(int count)
{
	while (count--) {
		struct ring *block = (struct ring *)handles[count];

		CHECK(block->state == ~0ULL);
		free(block);
	}
}

static void rings_go_back_to_the_heap(void)
{
	const int count = 500;
	uint64_t with_rings;

	for (int i = 0; i < count; i++)
		handles[i] = MAKE(256);
	with_rings = look(KGMP_MEMORY_HEAP)->held;
	CHECK(with_rings > count * 256 * sizeof(long));
	free_chans(count);
	take_blocks(count * 3 / 4, 256);
	CHECK(look(KGMP_MEMORY_HEAP)->held <= with_rings);
	check_and_free_blocks(count * 3 / 4);
}

/* It plays a sender that was stopped between claiming a slot and filling it. */
static void a_ring_outlasts_its_stopped_sender(void)
{
	kgmp_chan c = MAKE(KGMP_CHAN_RING_SLOTS_MAX);
	struct ring *ring = ring_of(c);

	fetch_add(&ring->state, KGMP_CHAN_RING_WRITING);
	CHECK_EQ(kgmp_chan_free(c), 0);
	take_blocks(12, KGMP_CHAN_RING_SLOTS_MAX);
	CHECK_EQ(ring->mask, KGMP_CHAN_RING_SLOTS_MAX - 1);
	CHECK(fetch_add(&ring->state, 1 - KGMP_CHAN_RING_WRITING) & KGMP_CHAN_RING_HELD);
	check_and_free_blocks(12);
}

/* The task library never does this, but a program can. */
static void a_ring_may_lose_its_pages(void)
{
	const long size = 2 * KGMP_POOL_PAGE;
	long pages = __kgmp_trap(KGMP_TRAP_PAGES_GET, size, KGMP_MEMORY_HEAP), value;
	kgmp_chan c;

	CHECK(pages > 0);
	*(uint64_t *)pages = KGMP_CHAN_RING_HELD;
	c = checked(__kgmp_trap(KGMP_TRAP_CHAN_MAKE_RING, 512, pages, 512, __kgmp_ring_permits));
	CHECK_EQ(__kgmp_trap(KGMP_TRAP_PAGES_PUT, size, KGMP_MEMORY_HEAP, pages), 0);
	trim();
	for (int i = 0; i < 1024; i++) {
		int err = i & 1 ? kgmp_try_recv(c, &value) : kgmp_try_send(c, i);

		CHECK(!err || err == -EAGAIN);
	}
	CHECK_EQ(kgmp_chan_free(c), 0);
}

static int answer(kgmp_chan c, long value)
{
	struct kgmp_case send = { KGMP_SEND, .chan = c, .value = value };

	return kgmp_select(&send, 1, KGMP_FOREVER) ?: send.status;
}

/* Makes a crowd of each kind and lets it go, so that there is always something to free. */
static int churn(int fd, long rounds)
{
	kgmp_chan chans[150];

	while (rounds--) {
		struct kgmp_scope scope = {};

		CHECK_EQ(dup2(STDIN_FILENO, fd), fd);
		for (int i = 0; i < LENGTH(chans); i++) {
			chans[i] = MAKE(i % 4 ? 0 : 200);
			CHILD(&scope, answer, chans[i], rounds + i);
		}
		kgmp_yield();
		for (int i = 0; i < LENGTH(chans); i++) {
			CHECK_EQ(take(chans[i]), rounds + i);
			CHECK_EQ(kgmp_chan_free(chans[i]), 0);
		}
		CHECK_EQ(kgmp_scope_wait(&scope), 0);
		CHECK_EQ(close(fd), 0);
	}
	return 0;
}

static int keep_trimming(void)
{
	while (!kgmp_sleep(KGMP_MILLISECOND))
		trim();
	return 0;
}

static void objects_come_and_go_while_the_spare_ones_are_freed(void)
{
	struct kgmp_scope workers = {}, trimmer = {};

	CHILD(&trimmer, keep_trimming);
	for (int i = 0; i < 4; i++)
		CHILD(&workers, churn, FAR_FD + i, 5 + SCALED(20));
	CHECK_EQ(kgmp_scope_wait(&workers), 0);
	kgmp_scope_cancel(&trimmer);
	CHECK_EQ(kgmp_scope_wait(&trimmer), 0);
	CHECK_EQ(look(KGMP_MEMORY_SELECTS)->used, 0);
}

static int select_on(kgmp_chan gate)
{
	struct kgmp_case cases[4] = { [0 ... 3] = { KGMP_RECV, .chan = gate } };

	return kgmp_select(cases, LENGTH(cases), KGMP_FOREVER) < 0;
}

/* A job for ../peak.c, which has no limit. */
void pass_a_peak(void)
{
	struct kgmp_scope scope = {};
	kgmp_chan gate = MAKE(0);

	for (int i = 0; i < CROWD; i++) {
		handles[i] = MAKE(0);
		CHILD(&scope, select_on, gate);
	}
	CHECK_EQ(dup2(STDIN_FILENO, FAR_FD), FAR_FD);
	while (look(KGMP_MEMORY_SELECTS)->used < CROWD * 256)
		kgmp_yield();
	release(gate, &scope);
	free_chans(CROWD);
	CHECK_EQ(close(FAR_FD), 0);
}

const struct test_case cases[] = {
	CASE(the_statistics_add_up),
	CASE(the_struct_of_statistics_can_grow),
	CASE(tasks_stop_at_the_limit_and_then_make_way),
	CASE(calls_fail_at_the_limit_and_work_below_it),
	CASE(a_connection_waits_until_there_is_room_for_it),
	CASE(ids_stay_stale_when_their_tasks_are_freed),
	CASE(handles_stay_stale_when_their_slots_are_freed),
	CASE(a_page_of_descriptors_goes_with_its_last),
	CASE(rings_go_back_to_the_heap),
	CASE(a_ring_outlasts_its_stopped_sender),
	CASE(a_ring_may_lose_its_pages),
	CASE(objects_come_and_go_while_the_spare_ones_are_freed),
	{},
};
