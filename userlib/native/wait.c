// SPDX-License-Identifier: MIT
/* Waiting on an address, which the task library's locks are made of. */
#include <errno.h>
#include <kgmp/trap_sync.h>

#include "native.h"

/* A waiting task. The waker sets @word to NULL. */
struct sleeper {
	const uint32_t *word;
	struct task *task;

	TAILQ_ENTRY(sleeper) link;
};

static TAILQ_HEAD(, sleeper) sleepers = TAILQ_HEAD_INITIALIZER(sleepers);

static int sleep_on(const uint32_t *word, bool at_front)
{
	struct sleeper self = { .word = word, .task = native_task };
	int err = 0;

	if (at_front)
		TAILQ_INSERT_HEAD(&sleepers, &self, link);
	else
		TAILQ_INSERT_TAIL(&sleepers, &self, link);
	while (self.word && !(err = native_interrupted()))
		native_park(NULL, 0, KGMP_FOREVER);
	TAILQ_REMOVE(&sleepers, &self, link);
	return err;
}

static int wait_as_task(const uint32_t *word, uint32_t mask, uint32_t expected, unsigned int flags)
{
	bool shielded = native_task->shielded;
	int err;

	if (native_is_null((long)word))
		return -EFAULT;
	native_lock();
	native_task->shielded |= !(flags & KGMP_WAIT_INTERRUPTIBLE);
	err = native_interrupted();
	if (!err && (__atomic_load_n(word, __ATOMIC_RELAXED) & mask) != expected)
		err = -EAGAIN;
	err = err ?: sleep_on(word, flags & KGMP_WAIT_AT_FRONT);
	native_task->shielded = shielded;
	native_unlock();
	return err;
}

/* A thread that is no task may take a lock too, and becomes a task while it waits. */
int native_wait_on(const uint32_t *word, uint32_t mask, uint32_t expected, unsigned int flags)
{
	struct task task;
	int err;

	if (native_task)
		return wait_as_task(word, mask, expected, flags);
	native_enter(&task);
	err = wait_as_task(word, mask, expected, flags);
	native_leave();
	return err;
}

long native_wake_on(const uint32_t *word, long count)
{
	struct sleeper *sleeper;
	long woken = 0;

	TAILQ_FOREACH(sleeper, &sleepers, link) {
		if (woken == count)
			break;
		if (sleeper->word != word)
			continue;
		sleeper->word = NULL;
		native_wake(sleeper->task);
		woken++;
	}
	return woken;
}
