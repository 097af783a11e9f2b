/* SPDX-License-Identifier: MIT */
/*
 * Tasks, scopes, channels and locks. Times are nanoseconds, and errors are negative errno values.
 *
 * A call marked "interruptible" gives -ECANCELED once its task is cancelled, and -ETIMEDOUT once
 * the task's deadline has passed. It has then done nothing.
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
 * long kgmp_go(fn, ...): runs fn(...) as a new task, and drops what it returns. It takes up to
 * four integers or pointers, checked as in a call. Gives the task's id, -EAGAIN at the limit on
 * tasks, or -ENOMEM.
 */
#define kgmp_go(...) __KGMP_GO(__KGMP_SPAWN_ALONE, 0, __VA_ARGS__)

long kgmp_self(void);
int kgmp_maxprocs(void);
void kgmp_yield(void);
/* Interruptible. */
int kgmp_sleep(int64_t duration);
/* CLOCK_MONOTONIC. */
int64_t kgmp_now(void);
/* Ends the runtime, with a stack trace. */
_Noreturn void kgmp_panic(const char *why);

enum {
	KGMP_LOW = -1,
	KGMP_NORMAL,
	KGMP_HIGH
};

/* The caller's, within its runtime. The tasks that it starts from now on inherit it. 0 or -EINVAL. */
int kgmp_set_priority(int priority);

/* Interrupts a task for the rest of its life, and cancels its scopes. -ESRCH if it has ended. */
int kgmp_cancel(long task);
/* Interrupts the caller from @when on, by kgmp_now(), or KGMP_FOREVER. Returns the previous one. */
int64_t kgmp_set_deadline(int64_t when);
/* While on, neither a cancel nor the deadline interrupts the caller. Returns the old setting. */
int kgmp_shield(int on);
/* 0, -ECANCELED or -ETIMEDOUT: for loops that make no interruptible call. */
int kgmp_interrupted(void);

/*
 * Tasks that end together. It is ready to use when all zero, and its fields are the library's. The
 * task that gives it a child when it has none owns it, and a cancel of that task cancels it.
 */
struct kgmp_scope {
	uint64_t state;
	uint32_t waiters, reserved;
};

/*
 * long kgmp_scope_go(scope, fn, ...): as kgmp_go(), for a child that inherits the caller's cancel
 * and deadline. fn returns an int: 0, or an error, which cancels the scope.
 */
#define kgmp_scope_go(scope, ...) __KGMP_GO(__KGMP_SPAWN_CHILD, scope, __VA_ARGS__)
/* Cancels its children, their own scopes, and the children that it gets until the next wait. */
void kgmp_scope_cancel(struct kgmp_scope *scope);
/*
 * Returns once every child has, with the first error or 0, and leaves @scope as new. An
 * interruption does not end the wait, but cancels the scope.
 */
int kgmp_scope_wait(struct kgmp_scope *scope);

/* A handle that was freed gives -EBADF, and one of the wrong kind for a call -EINVAL. */
typedef long kgmp_chan;

/* Carries longs: numbers or pointers. With a @capacity of 0, each send waits for its receive. */
kgmp_chan kgmp_chan_make(unsigned int capacity);
/* Interruptible. -EPIPE once @c is closed. */
int kgmp_send(kgmp_chan c, long value);
/* Interruptible. -EPIPE once @c is closed and drained. @value may be NULL. */
int kgmp_recv(kgmp_chan c, long *value);
/* These give -EAGAIN where the two above would wait, and are never interrupted. */
int kgmp_try_send(kgmp_chan c, long value);
int kgmp_try_recv(kgmp_chan c, long *value);

/* Carries copies of values of @size bytes, from 1 byte to 1 MiB. */
kgmp_chan kgmp_chan_make_sized(size_t size, unsigned int capacity);
/* As kgmp_send() and kgmp_recv(), for such a channel. -EFAULT for a bad pointer. */
int kgmp_send_value(kgmp_chan c, const void *value);
int kgmp_recv_value(kgmp_chan c, void *value);

/* -EPIPE if @c is closed already. */
int kgmp_chan_close(kgmp_chan c);
/* Closes @c if it is open, and drops the values in it. */
int kgmp_chan_free(kgmp_chan c);
/* From now on the owner's signal @signo arrives on @c. */
int kgmp_notify(kgmp_chan c, int signo);

enum {
	KGMP_SEND = 1,
	KGMP_RECV,
	KGMP_READABLE,
	KGMP_WRITABLE
};

/**
 * struct kgmp_case - one thing that a select may do
 * @op: KGMP_SEND or KGMP_RECV on @chan; KGMP_READABLE or KGMP_WRITABLE on @fd.
 * @fd: A negative one disables the case.
 * @chan: 0 disables the case.
 * @value: What to send, or what was received. For a sized channel, the address of that.
 * @status: Set in the chosen case alone: 0, -EPIPE, -EBADF or -EFAULT.
 */
struct kgmp_case {
	int op, fd;
	kgmp_chan chan;
	long value;
	int status;
};

/*
 * Does one of the cases that are ready, each as likely as the next, and returns its index. If none
 * is, waits up to @timeout for one, and then gives -ETIMEDOUT. Interruptible.
 */
int kgmp_select(struct kgmp_case *cases, int n, int64_t timeout);

/* The objects below are ready to use when all zero. Their fields are the library's. */

struct kgmp_mutex {
	uint32_t state, granted;
};

/* Never interrupted, and never starves. Any task may unlock. */
void kgmp_lock(struct kgmp_mutex *mutex);
/* Interruptible, unless the mutex is free. */
int kgmp_lock_interruptible(struct kgmp_mutex *mutex);
/* 0, or -EBUSY. */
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

/* Interruptible. Holds @mutex again on every return, which may come without a signal. */
int kgmp_cond_wait(struct kgmp_cond *cond, struct kgmp_mutex *mutex);
void kgmp_cond_signal(struct kgmp_cond *cond);
void kgmp_cond_broadcast(struct kgmp_cond *cond);

struct kgmp_waitgroup {
	uint64_t state;
};

/* A count below zero is a panic. */
void kgmp_wg_add(struct kgmp_waitgroup *wg, long n);
void kgmp_wg_done(struct kgmp_waitgroup *wg);
/* Waits for the count to reach zero. Interruptible, unless it is zero already. */
int kgmp_wg_wait(struct kgmp_waitgroup *wg);

struct kgmp_once {
	uint32_t state;
};

/* The first caller runs fn(arg). No caller returns before that has. Never interrupted. */
void kgmp_once(struct kgmp_once *once, void (*fn)(void *arg), void *arg);

/* The runtime's memory, by kind. @size is that of the caller's struct. 0 or -EFAULT. */
int kgmp_memory_stats(struct kgmp_memory_stats *stats, size_t size);

/* "127.0.0.1:80", "[::1]:80" or "unix:/path". Both give a descriptor, with TCP_NODELAY set. */
int kgmp_listen(const char *address);
/* Takes host names too. Interruptible. */
int kgmp_dial(const char *address);

/*
 * Moves bytes until @from ends or @limit have moved; SIZE_MAX is no limit. Interruptible. After an
 * error too, *@moved is how many @to has taken, and @from still has the rest. @moved may be NULL.
 */
int kgmp_forward(int to, int from, size_t limit, size_t *moved);

#endif
