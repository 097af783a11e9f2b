// SPDX-License-Identifier: GPL-2.0-only
/* Jobs that wait in scopes and for locks, for a host to cancel or to report on. */
#include <kgmp/task.h>
#include <stdbool.h>

static struct kgmp_mutex mutexes[3];
static struct kgmp_rwlock rwlock;
static struct kgmp_once once;
struct kgmp_scope scope;
static _Atomic bool child_ended;

static int stall(void)
{
	return kgmp_recv(kgmp_chan_make(0), NULL);
}

static int stall_and_tell(void)
{
	int err = stall();

	child_ended = true;
	return err;
}

/* Makes no call that a cancel could interrupt until its child has ended. */
long compute_beside_child(void)
{
	kgmp_scope_go(&scope, stall_and_tell);
	while (!child_ended)
		;
	return kgmp_scope_wait(&scope);
}

long wait_for_child(void)
{
	kgmp_scope_go(&scope, stall);
	return kgmp_scope_wait(&scope);
}

void stall_with_children(long priority)
{
	kgmp_set_priority((int)priority);
	kgmp_go(stall);
	kgmp_scope_go(&scope, stall);
	kgmp_set_priority(KGMP_NORMAL);
	kgmp_sleep(KGMP_FOREVER);
}

long make_sized(long size)
{
	return kgmp_chan_make_sized(size, 1);
}

void lock_and_end(long index)
{
	kgmp_lock(&mutexes[index]);
}

/* Takes the first mutex, if there is one, and the second once it has been cancelled. */
void lock_in_turn(long first, long second)
{
	if (first >= 0)
		kgmp_lock(&mutexes[first]);
	stall();
	kgmp_lock(&mutexes[second]);
}

void write_and_stall(void)
{
	kgmp_write_lock(&rwlock);
	stall();
}

static void stall_in_once(void *unused)
{
	(void)unused;
	stall();
}

void run_once(void)
{
	kgmp_once(&once, stall_in_once, NULL);
}
