/* SPDX-License-Identifier: MIT */
/*
 * libkgmp lets a host program load a task program into the kernel, give it jobs, and collect their
 * results.
 *
 * An image is a task program as "kgmp build" has compiled it. Loading one makes a runtime, whose
 * memory, the arena, is mapped at the same addresses in the host. A job is a task that the host
 * starts. A P is one of the scheduler's slots for running a task: there are as many Ps as tasks
 * that can run at once.
 *
 * Times are nanoseconds and errors are negative errno values. Any thread may make any call at any
 * time, except that kgmp_unload() must be the last. struct kgmp_job, struct kgmp_result and struct
 * kgmp_stats are in <kgmp/ioctl.h>.
 */
#ifndef KGMP_KGMP_H
#define KGMP_KGMP_H

#include <kgmp/ioctl.h>
#include <kgmp/memory.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef KGMP_SECOND
#define KGMP_MICROSECOND INT64_C(1000)
#define KGMP_MILLISECOND INT64_C(1000000)
#define KGMP_SECOND INT64_C(1000000000)
#define KGMP_FOREVER INT64_MAX
#endif

/* A runtime: one loaded image with its tasks, channels and descriptors. */
struct kgmp;

typedef long kgmp_chan;

/*
 * kgmp_wait() gives -EDEADLK once every task waits and nothing can wake one. With this flag the
 * host promises that it will not wake a task itself.
 */
#define KGMP_DETECT_DEADLOCK (1U << 0)
/* Tasks get /dev/null as descriptors 0, 1 and 2, in place of the host's. */
#define KGMP_NO_STDIO (1U << 1)
/*
 * The runtime gets a private scheduler: its tasks run on threads of this process, and so under the
 * process's cgroups, priority and credentials.
 */
#define KGMP_PRIVATE (1U << 2)

/**
 * struct kgmp_import - a host function that tasks may declare with KGMP_IMPORT, and call
 * @name: The name under which tasks declare the function.
 * @function: The function, cast from its real type. The tasks' declaration must match that type.
 */
struct kgmp_import {
	const char *name;
	void (*function)(void);
};

/**
 * struct kgmp_options - how to load. In every field but @size, 0 picks the default.
 * @size: sizeof(struct kgmp_options), which lets the struct grow.
 * @max_memory: The most bytes that the arena and the runtime's kernel objects may take together, up
 *	to 4 GiB. By default only the arena is limited, to 4 GiB.
 * @max_tasks: The most tasks alive, counting jobs whose results have not been collected.
 * @max_blocking: The most tasks in blocking file calls at once. Others wait their turn.
 * @log: Receives one line, without a newline, on why the load failed and what to do.
 * @log_size: The size of @log. KGMP_LOG_SIZE holds any line.
 * @max_stack: The most bytes in one task's stack.
 * @max_chans: The most channels.
 * @max_chan_capacity: The most values in one channel's buffer.
 * @max_select_cases: The most cases in one select, or descriptors in one poll.
 * @max_fds: The most descriptors. The process's RLIMIT_NOFILE caps this too.
 * @flags: KGMP_DETECT_DEADLOCK, KGMP_NO_STDIO, KGMP_PRIVATE.
 * @procs: With KGMP_PRIVATE, how many tasks run at once: at most one for each CPU of the machine.
 *	The default follows the process's CPU affinity and its cgroup's cpu.max.
 * @pad: Must be 0.
 * @confine: A function in which to drop privileges. The load calls it as soon as it needs no more
 *	privileges, and before it starts any thread or task or passes any descriptor. If it returns
 *	a negative errno, the load fails.
 * @confine_arg: The argument of @confine.
 * @imports: Functions that the program may import. A NULL name ends the array.
 * @libraries: The libraries in which to look for all other imports, in order. These are names for
 *	dlopen(), and NULL ends the array.
 */
struct kgmp_options {
	size_t size;
	size_t max_memory;
	uint32_t max_tasks;
	uint32_t max_blocking;
	char *log;
	size_t log_size;
	size_t max_stack;
	uint32_t max_chans;
	uint32_t max_chan_capacity;
	uint32_t max_select_cases;
	uint32_t max_fds;
	uint64_t flags;
	uint32_t procs;
	uint32_t pad;
	int (*confine)(void *arg);
	void *confine_arg;
	const struct kgmp_import *imports;
	const char *const *libraries;
};

#define KGMP_LOG_SIZE 512

/**
 * struct kgmp_status - whether and why a runtime ended
 * @ending: enum kgmp_ending. KGMP_ENDING_NONE while it runs.
 * @code: The status given to exit(), or a panic's enum kgmp_cause.
 * @task: The task that exited or panicked.
 * @text: A panic's text, as the task gave it.
 */
struct kgmp_status {
	int ending;
	int code;
	long task;
	char text[KGMP_PANIC_TEXT_SIZE];
};

/* Loads an image that "kgmp build" made. The image is copied. @options may be NULL. */
int kgmp_load(struct kgmp **rt, const void *image, size_t size, const struct kgmp_options *options);
/* The same, for an image in a file. */
int kgmp_load_file(struct kgmp **rt, const char *path, const struct kgmp_options *options);
/*
 * Ends every task, and waits until all have ended. Threads in kgmp_wait() return. The arena and the
 * results that have not been collected stay until kgmp_unload().
 */
int kgmp_shutdown(struct kgmp *rt);
/* Shuts down, then frees the runtime and its memory. @rt may be NULL. */
void kgmp_unload(struct kgmp *rt);

/* Returns the number of a non-static function of the program, for kgmp_job.fn; or -ENOENT. */
long kgmp_function(struct kgmp *rt, const char *name);
/* Returns the address of a non-static variable of the program; or NULL. */
void *kgmp_global(struct kgmp *rt, const char *name);

/* These use the tasks' heap, so the host and the tasks may each free what the other allocated. */
void *kgmp_malloc(struct kgmp *rt, size_t size);
void kgmp_free(struct kgmp *rt, void *memory);

/* Copies one of the host's descriptors into the runtime. Returns the tasks' number for it. */
int kgmp_dup_in(struct kgmp *rt, int fd);

/*
 * Starts jobs, in order, and sets their ids. Never blocks. Returns how many were accepted, or
 * -EAGAIN if max_tasks left room for none. Each accepted job yields exactly one result.
 */
int kgmp_submit(struct kgmp *rt, struct kgmp_job *jobs, int n);
/*
 * Collects up to @max results, waiting up to @timeout for the first. Returns how many, which is 0
 * after the timeout. Gives -ESHUTDOWN once the runtime has ended and no result is left, -EINTR for
 * a signal, and -EDEADLK as KGMP_DETECT_DEADLOCK says.
 */
int kgmp_wait(struct kgmp *rt, struct kgmp_result *results, int max, int64_t timeout);
/*
 * Runs one job and waits for its result, which kgmp_wait() does not see. On a private scheduler
 * with an idle P, the job runs on the calling thread until it first waits. Signals do not end the
 * call.
 */
int kgmp_call(struct kgmp *rt, struct kgmp_job *job, struct kgmp_result *result);
/*
 * Returns a descriptor for poll() or epoll. It is readable while there are results to collect, and
 * hangs up once the runtime has ended.
 */
int kgmp_fd(struct kgmp *rt);

/*
 * These work like kgmp_cancel(), kgmp_chan_make() and so on in <kgmp/task.h>. A send or a receive
 * gives -ETIMEDOUT after @timeout, and -EINTR for a signal.
 */
int kgmp_host_cancel(struct kgmp *rt, long task);
kgmp_chan kgmp_host_chan_make(struct kgmp *rt, unsigned int capacity);
int kgmp_host_chan_close(struct kgmp *rt, kgmp_chan c);
int kgmp_host_chan_free(struct kgmp *rt, kgmp_chan c);
int kgmp_host_send(struct kgmp *rt, kgmp_chan c, long value, int64_t timeout);
int kgmp_host_recv(struct kgmp *rt, kgmp_chan c, long *value, int64_t timeout);

/* These read the runtime's counters, or one P's share of them. @size is sizeof(*@stats). */
int kgmp_stats(struct kgmp *rt, struct kgmp_stats *stats, size_t size);
int kgmp_proc_stats(struct kgmp *rt, int proc, struct kgmp_stats *stats, size_t size);
/* Reads how much memory the runtime uses, by kind: see <kgmp/memory.h>. */
int kgmp_host_memory_stats(struct kgmp *rt, struct kgmp_memory_stats *stats, size_t size);

/* Tells whether the runtime has ended, and why. @size is sizeof(*@status). */
int kgmp_status(struct kgmp *rt, struct kgmp_status *status, size_t size);
/*
 * After a panic, prints its cause and the task's stack. While the runtime runs, prints each task's
 * stack and what the task waits for.
 */
int kgmp_report(struct kgmp *rt, FILE *out);

#ifdef __cplusplus
}
#endif

#endif
