/* SPDX-License-Identifier: MIT */
/*
 * <kgmp/task.h> on threads, for "kgmp build --native". Each task is a thread. One lock, which
 * native_lock() takes, guards all that they share here: native builds are for finding bugs, and not
 * for speed.
 */
#ifndef KGMP_NATIVE_H
#define KGMP_NATIVE_H

#include <kgmp/task.h>
#include <kgmp/trap_sync.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <time.h>

/**
 * struct task - a thread that runs task code
 * @id: The task's id. It must come first, for native_compare_ids().
 * @thread: The kernel's id for the thread.
 * @deadline: From kgmp_set_deadline().
 * @cancelled: The task has been cancelled.
 * @shielded: Neither the cancel nor the deadline interrupts the task.
 * @wakeup: The task waits on this while it is parked with no descriptor to watch.
 * @outer: The task that the thread was before native_enter(), or NULL.
 * @result: What its function returned, or passed to pthread_exit().
 * @finish: Called last, with @context and @result. It may be NULL.
 * @context: See @finish.
 * @rounds: How many rounds of key destructors its ending thread has begun.
 * @chosen: The case of its select that another task has completed.
 * @scope: The scope that the task is a child of, or NULL.
 * @scope_owner: The id of the task that owns @scope.
 * @scope_cancelled: That owner has been cancelled.
 * @children: Its entry in the list of all scopes' children.
 * @calling: It is in a system call that may block, on @nr_fds descriptors in @fds.
 * @fds: See @calling.
 * @nr_fds: See @calling.
 * @closed_fd: The descriptor in @fds that another task is closing, or -1.
 * @timer: Sends the signal that ends the system call. It is made on first use.
 * @has_timer: @timer has been made.
 * @armed: The timer is set.
 * @callers: Its entry in the list of tasks that have @calling set.
 */
struct task {
	long id;
	pid_t thread;
	int64_t deadline;
	bool cancelled, shielded;
	pthread_cond_t wakeup;
	struct task *outer;

	long result;
	void (*finish)(void *context, long value);
	void *context;
	int rounds;

	struct kgmp_case *chosen;

	struct kgmp_scope_words *scope;
	long scope_owner;
	bool scope_cancelled;

	LIST_ENTRY(task) children;

	bool calling;
	const struct pollfd *fds;
	nfds_t nr_fds;
	int closed_fd;
	timer_t timer;
	bool has_timer, armed;

	LIST_ENTRY(task) callers;
};

/* The C library's own function, where the link puts __wrap_NAME in its place. */
#define REAL(name)                              \
	({                                      \
		__typeof__(name) __real_##name; \
		__real_##name;                  \
	})

/* NULL in a host's thread. */
extern _Thread_local struct task *native_task;

/* task.c */
/* For tsearch(), on structs that start with a long. */
int native_compare_ids(const void *a, const void *b);
/* Makes the calling thread a task, until it leaves. If it is one already, that one is set aside. */
void native_enter(struct task *task);
void native_leave(void);
/* The caller's task, which is from malloc(), leaves and is freed when its thread ends. */
void native_leave_with_thread(void (*finish)(void *context, long value), void *context);
/* Starts a task, and gives its id. If @finish is not NULL, the task calls it last. */
long native_spawn(long fn, const long args[4], void (*finish)(void *context, long value),
		  void *context);
long native_spawn_child(struct kgmp_scope_words *scope, long fn, const long args[4]);
void native_count_tasks(uint64_t *spawned, uint64_t *exited);

/* threads.c: how main's task finishes, after pthread_exit() */
void native_exit_after_threads(void *context, long value);

/* import.c */
struct kgmp_options;

/**
 * struct native_imports - what "kgmp build --native" found
 * @imports: The table that each import jumps through.
 * @libraries: From --library.
 * @has_host: Whether the program calls kgmp_load().
 */
struct native_imports {
	struct kgmp_import *imports;
	const char *const *libraries;
	long has_host;
};

extern const struct native_imports __kgmp_native_imports;

int native_bind_imports(const struct kgmp_options *given);

/* order.c, for ThreadSanitizer */
void native_hide(bool hidden);
/*
 * These tell the sanitizer that what a thread did before native_publish(key) happens before what
 * another does after native_observe(key).
 */
void native_publish(void *key);
void native_observe(void *key);

/* park.c. The functions after the first two need the lock. */
void native_lock(void);
void native_unlock(void);
int native_interrupted(void);
/*
 * Releases the lock until a wake-up, until @until, or until one of @fds is ready.
 * It may return for no reason. Gives -EBADF if a descriptor was closed meanwhile.
 */
int native_park(struct pollfd *fds, nfds_t nr_fds, int64_t until);
void native_wake(struct task *task);
/*
 * Between these two calls, a cancel, the deadline, a wake-up or a close of one of @fds makes the
 * thread's system call fail with EINTR.
 */
void native_begin_call(const struct pollfd *fds, nfds_t nr_fds);
int native_end_call(void);
/* Returns once no task is in a call on @fd. */
void native_evict(int fd);

/* wait.c: KGMP_TRAP_WAIT and the traps that wake it */
int native_wait_on(const uint32_t *word, uint32_t mask, uint32_t expected, unsigned int flags);
/* Needs the lock. */
long native_wake_on(const uint32_t *word, long count);

/* scope.c, all of which needs the lock */
/* Cancels a task, and the scopes that it owns. */
void native_cancel(struct task *task);
void native_scope_add(struct kgmp_scope_words *scope, struct task *child);
void native_scope_cancel(struct kgmp_scope_words *scope, bool spare_late);
void native_scope_leave(struct task *child, int error);

/* forward.c: KGMP_TRAP_FORWARD, and the traps with which its caller copies */
long native_forward(int to, int from, size_t size, unsigned int flags);
long native_write_some(int fd, const void *bytes, size_t size);
long native_pipe_peek(int fd, void *buffer, size_t size);
long native_pipe_skip(int fd, size_t size);

/* unread.c: KGMP_TRAP_UNREAD, and how the calls that read or wait find those bytes */
long native_unread(int fd, const void *bytes, size_t size);
bool native_has_unread(int fd);
/* As recvmsg(); -1 if nothing was put back, with errno left alone. */
long native_take_unread(int fd, struct msghdr *message, int flags);
/* As poll() without a wait. */
int native_poll_now(struct pollfd *fds, nfds_t count);
void native_closing(int fd);

/* Shared with the task library. */
long __kgmp_copy_at(int to, int from, size_t size, off_t *offset);
long __kgmp_splice(int from, off_t *from_offset, int to, off_t *to_offset, size_t size,
		   unsigned int flags);
long __kgmp_export_send(kgmp_chan c, long value, int64_t timeout);
long __kgmp_export_recv(kgmp_chan c, long *value, int64_t timeout);

/* Only a pointer near null is known to be bad. Other bad pointers are left to a sanitizer. */
static inline bool native_is_null(long address)
{
	return (unsigned long)address < 4096;
}

static inline int64_t native_after(int64_t duration)
{
	int64_t now = kgmp_now();

	return duration < KGMP_FOREVER - now ? now + duration : KGMP_FOREVER;
}

static inline struct timespec native_timespec(int64_t time)
{
	time = time > 0 ? time : 0;
	return (struct timespec){ time / KGMP_SECOND, time % KGMP_SECOND };
}

#endif
