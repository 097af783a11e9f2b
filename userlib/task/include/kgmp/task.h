/* SPDX-License-Identifier: MIT */
/*
 * Tasks, scopes, channels and locks. Times are nanoseconds, and errors are negative errno values.
 *
 * A task is a C function that runs like a thread, but which the kgmp module schedules. A runtime is
 * one loaded program with all its tasks, and its owner is the process that loaded it.
 *
 * A task is interrupted once it has been cancelled or its deadline has passed. A call marked
 * "interruptible" then does nothing, and gives -ECANCELED or -ETIMEDOUT.
 */
#ifndef KGMP_TASK_H
#define KGMP_TASK_H

#include <kgmp/go.h>
#include <kgmp/import.h>
#include <kgmp/memory.h>
#include <stddef.h>
#include <stdint.h>

#ifndef KGMP_SECOND
#define KGMP_MICROSECOND INT64_C(1000)
#define KGMP_MILLISECOND INT64_C(1000000)
#define KGMP_SECOND INT64_C(1000000000)
#define KGMP_FOREVER INT64_MAX
#endif

/*
 * long kgmp_go(fn, ...): runs fn(...) as a new task, and drops what fn returns. It passes up to
 * four integers or pointers, which the compiler checks as in a call. Returns the task's id, -EAGAIN
 * at the limit on tasks, or -ENOMEM.
 */
#define kgmp_go(...) __KGMP_GO(__KGMP_SPAWN_ALONE, 0, __VA_ARGS__)

/* Returns the caller's id. Ids are positive and never reused. */
long kgmp_self(void);
/* Returns how many tasks can run at once. The number can change at any time. */
int kgmp_maxprocs(void);
/* Lets the other runnable tasks run first. */
void kgmp_yield(void);
/* Sleeps for at least @duration. Interruptible. */
int kgmp_sleep(int64_t duration);
/* Returns the time of CLOCK_MONOTONIC. */
int64_t kgmp_now(void);
/* Ends the runtime, and reports @why with the caller's stack. */
_Noreturn void kgmp_panic(const char *why);

enum {
	KGMP_LOW = -1,
	KGMP_NORMAL,
	KGMP_HIGH
};

/*
 * Sets the caller's priority among the tasks of its runtime. Tasks that it starts from now on
 * inherit the priority. Returns 0 or -EINVAL.
 */
int kgmp_set_priority(int priority);

/*
 * Interrupts a task for the rest of its life, and cancels the scopes that it owns. Gives -ESRCH if
 * the task has ended.
 */
int kgmp_cancel(long task);
/*
 * Interrupts the caller once kgmp_now() reaches @when; KGMP_FOREVER means never. Returns the
 * previous deadline.
 */
int64_t kgmp_set_deadline(int64_t when);
/* While on, neither a cancel nor the deadline interrupts the caller. Returns the old setting. */
int kgmp_shield(int on);
/* Returns 0, -ECANCELED or -ETIMEDOUT. This is for loops that make no interruptible call. */
int kgmp_interrupted(void);

/*
 * A scope is a set of tasks, its children, that are waited for together and cancelled together. It
 * is ready to use when all zero, and its fields are private.
 *
 * The task that spawns a child into an empty scope owns the scope. Cancelling that task cancels the
 * scope too.
 */
struct kgmp_scope {
	uint64_t state;
	uint32_t waiters, reserved;
};

/*
 * long kgmp_scope_go(scope, fn, ...): like kgmp_go(), but the new task is a child of the scope, and
 * inherits the caller's cancel and deadline. fn returns an int. Any value but 0 is an error, and
 * cancels the scope.
 */
#define kgmp_scope_go(scope, ...) __KGMP_GO(__KGMP_SPAWN_CHILD, scope, __VA_ARGS__)
/*
 * Cancels the scope's children and the scopes that they own. Children that are added before the
 * next kgmp_scope_wait() returns are cancelled too.
 */
void kgmp_scope_cancel(struct kgmp_scope *scope);
/*
 * Waits until every child has returned, and leaves @scope as new. Returns the children's first
 * error, or 0. If the caller is interrupted, this cancels the scope and goes on waiting.
 */
int kgmp_scope_wait(struct kgmp_scope *scope);

/*
 * The handle of a channel, which is a queue that carries values from task to task. A plain channel
 * carries longs, and a sized one carries copies of objects. A call gives -EBADF for a channel that
 * was freed, and -EINVAL for one of the wrong kind.
 */
typedef long kgmp_chan;

/* Makes a plain channel that buffers @capacity values. With 0, each send waits for its receive. */
kgmp_chan kgmp_chan_make(unsigned int capacity);
/* Waits for a receiver or for room in the buffer. Interruptible. -EPIPE once @c is closed. */
int kgmp_send(kgmp_chan c, long value);
/* Waits for a value. Interruptible. -EPIPE once @c is closed and empty. @value may be NULL. */
int kgmp_recv(kgmp_chan c, long *value);
/* These give -EAGAIN where the two above would wait, and are never interrupted. */
int kgmp_try_send(kgmp_chan c, long value);
int kgmp_try_recv(kgmp_chan c, long *value);

/* Makes a sized channel, for values of @size bytes: from 1 byte to 1 MiB. */
kgmp_chan kgmp_chan_make_sized(size_t size, unsigned int capacity);
/* Like kgmp_send() and kgmp_recv(), for a sized channel. -EFAULT for a bad pointer. */
int kgmp_send_value(kgmp_chan c, const void *value);
int kgmp_recv_value(kgmp_chan c, void *value);

/* Ends all sending on @c. Buffered values can still be received. -EPIPE if @c is closed already. */
int kgmp_chan_close(kgmp_chan c);
/* Closes @c if it is open, drops the values in it, and frees it. */
int kgmp_chan_free(kgmp_chan c);
/* From now on, each signal @signo that the owner gets is sent on @c as its number. */
int kgmp_notify(kgmp_chan c, int signo);

enum {
	KGMP_SEND = 1,
	KGMP_RECV,
	KGMP_READABLE,
	KGMP_WRITABLE
};

/**
 * struct kgmp_case - one of the operations among which kgmp_select() chooses
 * @op: KGMP_SEND or KGMP_RECV on @chan; KGMP_READABLE or KGMP_WRITABLE on @fd.
 * @fd: The descriptor. A negative one disables the case.
 * @chan: The channel. 0 disables the case.
 * @value: The value to send, or the value received. For a sized channel, the value's address.
 * @status: Is set only in the chosen case: 0, -EPIPE, -EBADF or -EFAULT.
 */
struct kgmp_case {
	int op, fd;
	kgmp_chan chan;
	long value;
	int status;
};

/*
 * Carries out exactly one case, and returns its index. Among the cases that need not wait, it
 * chooses at random. If all would wait, it waits up to @timeout for one, and then gives -ETIMEDOUT.
 * Interruptible.
 */
int kgmp_select(struct kgmp_case *cases, int n, int64_t timeout);

/* The objects below are ready to use when all zero. Their fields are private. */

struct kgmp_mutex {
	uint32_t state, granted;
};

/* Never interrupted, and no waiter starves. A task may unlock a mutex that another has locked. */
void kgmp_lock(struct kgmp_mutex *mutex);
/* Interruptible, unless the mutex is free. */
int kgmp_lock_interruptible(struct kgmp_mutex *mutex);
/* Returns 0, or -EBUSY if the mutex is locked. */
int kgmp_trylock(struct kgmp_mutex *mutex);
void kgmp_unlock(struct kgmp_mutex *mutex);

struct kgmp_rwlock {
	uint64_t state;
	struct kgmp_mutex writers;
};

/* Never interrupted. Readers and writers take turns, so a reader must not lock a second time. */
void kgmp_read_lock(struct kgmp_rwlock *lock);
void kgmp_read_unlock(struct kgmp_rwlock *lock);
void kgmp_write_lock(struct kgmp_rwlock *lock);
void kgmp_write_unlock(struct kgmp_rwlock *lock);

struct kgmp_cond {
	uint32_t signals, waiters;
};

/* Interruptible. It may return without a signal. The caller holds @mutex again on any return. */
int kgmp_cond_wait(struct kgmp_cond *cond, struct kgmp_mutex *mutex);
void kgmp_cond_signal(struct kgmp_cond *cond);
void kgmp_cond_broadcast(struct kgmp_cond *cond);

/* A wait group counts unfinished work, so that tasks can wait until all of it is done. */
struct kgmp_waitgroup {
	uint64_t state;
};

/* These add @n to the count, or subtract 1. A count below zero is a panic. */
void kgmp_wg_add(struct kgmp_waitgroup *wg, long n);
void kgmp_wg_done(struct kgmp_waitgroup *wg);
/* Waits for the count to reach zero. Interruptible, unless it is zero already. */
int kgmp_wg_wait(struct kgmp_waitgroup *wg);

struct kgmp_once {
	uint32_t state;
};

/* The first caller runs fn(arg), and the others wait until fn has returned. Never interrupted. */
void kgmp_once(struct kgmp_once *once, void (*fn)(void *arg), void *arg);

/* Reads how much memory the runtime uses, by kind. @size is sizeof(*@stats). 0 or -EFAULT. */
int kgmp_memory_stats(struct kgmp_memory_stats *stats, size_t size);

/*
 * Returns a socket that listens on @address, such as "127.0.0.1:80", "[::1]:80", "localhost:http"
 * or "unix:/path". A TCP socket has TCP_NODELAY set.
 */
int kgmp_listen(const char *address);
/* Returns a socket that is connected to @address, and is otherwise as above. Interruptible. */
int kgmp_dial(const char *address);

/*
 * Moves bytes from one descriptor to another, until @from ends or @limit bytes have moved. SIZE_MAX
 * is no limit. Interruptible. Even after an error, *@moved is the number of bytes that @to has
 * taken, and @from still has the rest. @moved may be NULL.
 */
int kgmp_forward(int to, int from, size_t limit, size_t *moved);

#endif
