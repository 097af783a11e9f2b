/* SPDX-License-Identifier: MIT */
/*
 * libkgmp: load a task program into the kernel, give it jobs, collect their results.
 *
 * Times are nanoseconds and errors are negative errno values. Any thread may make any call at
 * any time, except that kgmp_unload() must be the last. struct kgmp_job, struct kgmp_result and
 * struct kgmp_stats are in <kgmp/ioctl.h>.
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

/* kgmp_wait() gives -EDEADLK once no task can wake. The host promises to wake none. */
#define KGMP_DETECT_DEADLOCK (1U << 0)
/* Tasks get /dev/null as descriptors 0, 1 and 2, in place of the host's. */
#define KGMP_NO_STDIO (1U << 1)
/* Tasks run on threads of this process, and so under its cgroups, priority and credentials. */
#define KGMP_PRIVATE (1U << 2)

/**
 * struct kgmp_import - a function of the host's that tasks may declare with KGMP_IMPORT
 * @name: The tasks' name for it.
 * @function: Cast from its real type, which their declaration must match.
 */
struct kgmp_import {
	const char *name;
	void (*function)(void);
};

/**
 * struct kgmp_options - how to load. In every field but @size, 0 picks the default.
 * @size: sizeof(struct kgmp_options), which lets the struct grow.
 * @max_memory: Bytes of the arena and of the kernel's objects together, at most 4 GiB. By default
 *	only the arena is limited, to that.
 * @max_tasks: Tasks alive, counting jobs whose results have not been collected.
 * @max_blocking: Tasks in blocking file calls at once. Others wait their turn.
 * @log: Receives one line, without a newline, on why the load failed and what to do.
 * @log_size: Its size. KGMP_LOG_SIZE holds any line.
 * @max_stack: Bytes of one task's stack.
 * @max_chans: Channels.
 * @max_chan_capacity: Values in one channel's buffer.
 * @max_select_cases: Cases in one select, or descriptors in one poll.
 * @max_fds: Descriptors. The process's RLIMIT_NOFILE caps it.
 * @flags: KGMP_DETECT_DEADLOCK, KGMP_NO_STDIO, KGMP_PRIVATE.
 * @procs: With KGMP_PRIVATE, how many tasks run at once: at most one for each CPU of the machine.
 *	The default follows the process's CPU affinity and its cgroup's cpu.max.
 * @pad: 0.
 * @confine: The place to drop privileges. The load calls it once it needs none, before it starts
 *	any thread or task or passes any descriptor. A negative errno from it fails the load.
 * @confine_arg: Its argument.
 * @imports: Functions that the program may import. A NULL name ends the array.
 * @libraries: Where to look for its other imports, in order: names for dlopen(), and then NULL.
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
/* Ends every task and waits for that. Memory and results stay; threads in kgmp_wait() return. */
int kgmp_shutdown(struct kgmp *rt);
/* Shuts down, then frees the runtime and its memory. @rt may be NULL. */
void kgmp_unload(struct kgmp *rt);

/* A non-static function of the program, for kgmp_job.fn; or -ENOENT. */
long kgmp_function(struct kgmp *rt, const char *name);
/* The address of a non-static variable of the program; or NULL. */
void *kgmp_global(struct kgmp *rt, const char *name);

/* The tasks' own malloc() and free(): either side may free what the other allocated. */
void *kgmp_malloc(struct kgmp *rt, size_t size);
void kgmp_free(struct kgmp *rt, void *memory);

/* Copies one of the host's descriptors into the runtime. Returns the tasks' number for it. */
int kgmp_dup_in(struct kgmp *rt, int fd);

/*
 * Starts jobs, in order, and sets their ids. Never blocks. Returns how many were accepted, each
 * of which yields exactly one result; -EAGAIN if max_tasks left room for none.
 */
int kgmp_submit(struct kgmp *rt, struct kgmp_job *jobs, int n);
/*
 * Collects up to @max results, waiting up to @timeout for the first. Returns how many, which is 0
 * after the timeout; -ESHUTDOWN once the runtime has ended and none is left; -EINTR; -EDEADLK.
 */
int kgmp_wait(struct kgmp *rt, struct kgmp_result *results, int max, int64_t timeout);
/*
 * Runs one job and waits for its result, which kgmp_wait() does not see. On a private scheduler
 * with a P to spare, it runs on this thread until it first waits. Signals do not end the call.
 */
int kgmp_call(struct kgmp *rt, struct kgmp_job *job, struct kgmp_result *result);
/* For poll() or epoll: readable while results wait, hung up once the runtime has ended. */
int kgmp_fd(struct kgmp *rt);

/* As the tasks' calls of the same names. The last two give -ETIMEDOUT, or -EINTR for a signal. */
int kgmp_host_cancel(struct kgmp *rt, long task);
kgmp_chan kgmp_host_chan_make(struct kgmp *rt, unsigned int capacity);
int kgmp_host_chan_close(struct kgmp *rt, kgmp_chan c);
int kgmp_host_chan_free(struct kgmp *rt, kgmp_chan c);
int kgmp_host_send(struct kgmp *rt, kgmp_chan c, long value, int64_t timeout);
int kgmp_host_recv(struct kgmp *rt, kgmp_chan c, long *value, int64_t timeout);

/* The runtime's counters, and one P's share of them. @size is that of the caller's struct. */
int kgmp_stats(struct kgmp *rt, struct kgmp_stats *stats, size_t size);
int kgmp_proc_stats(struct kgmp *rt, int proc, struct kgmp_stats *stats, size_t size);
/* Its memory, by kind: see <kgmp/memory.h>. */
int kgmp_host_memory_stats(struct kgmp *rt, struct kgmp_memory_stats *stats, size_t size);

int kgmp_status(struct kgmp *rt, struct kgmp_status *status, size_t size);
/* Prints a panic's cause and stack; or, while the runtime runs, what each task waits for, where. */
int kgmp_report(struct kgmp *rt, FILE *out);

#ifdef __cplusplus
}
#endif

#endif
