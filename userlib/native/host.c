// SPDX-License-Identifier: MIT
/*
 * <kgmp/kgmp.h>, for a host program that is built together with its tasks. The
 * executable is the image, so there is one runtime and nothing to load.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <kgmp/kgmp.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "native.h"

struct job {
	struct kgmp_result result;

	STAILQ_ENTRY(job) link;
};

/* @ready is an eventfd that is readable while @finished has a job. */
struct kgmp {
	STAILQ_HEAD(, job) finished;
	int ready;
};

static struct kgmp runtime = { .finished = STAILQ_HEAD_INITIALIZER(runtime.finished), .ready = -1 };

int kgmp_load(struct kgmp **rt, const void *image, size_t size, const struct kgmp_options *options)
{
	int err = native_bind_imports(options);

	*rt = NULL;
	if (err)
		return err;
	/* main() is a host's and not a task, so its I/O calls must behave as the system's do. */
	if (native_task && gettid() == getpid())
		native_leave();
	if (runtime.ready < 0)
		runtime.ready = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	*rt = &runtime;
	return runtime.ready < 0 ? -errno : 0;
}

int kgmp_load_file(struct kgmp **rt, const char *path, const struct kgmp_options *options)
{
	return kgmp_load(rt, NULL, 0, options);
}

/* A thread cannot be ended safely from outside, so the tasks last until the process exits. */
void kgmp_unload(struct kgmp *rt)
{
}

long kgmp_function(struct kgmp *rt, const char *name)
{
	return (long)kgmp_global(rt, name) ?: -ENOENT;
}

void *kgmp_global(struct kgmp *rt, const char *name)
{
	return dlsym(RTLD_DEFAULT, name);
}

void *kgmp_malloc(struct kgmp *rt, size_t size)
{
	return malloc(size);
}

void kgmp_free(struct kgmp *rt, void *memory)
{
	free(memory);
}

int kgmp_dup_in(struct kgmp *rt, int fd)
{
	fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? -errno : fd;
}

static void finish_job(void *context, long value)
{
	struct job *job = context;

	job->result.value = value;
	native_publish(job);
	native_lock();
	job->result.status = native_task->cancelled ? -ECANCELED : 0;
	STAILQ_INSERT_TAIL(&runtime.finished, job, link);
	eventfd_write(runtime.ready, 1);
	native_unlock();
}

static long start_job(const struct kgmp_job *wanted)
{
	struct job *job = calloc(1, sizeof(*job));
	long id;

	if (!job)
		return -ENOMEM;
	job->result.tag = wanted->tag;
	id = native_spawn(wanted->fn, wanted->args, finish_job, job);
	if (id < 0)
		free(job);
	return id;
}

int kgmp_submit(struct kgmp *rt, struct kgmp_job *jobs, int n)
{
	for (int i = 0; i < n; i++) {
		long id = start_job(&jobs[i]);

		if (id < 0)
			return i ?: id;
		jobs[i].id = id;
	}
	return n;
}

struct call {
	struct kgmp_result *result;
	sem_t done;
};

static void finish_call(void *context, long value)
{
	struct call *call = context;

	native_lock();
	call->result->value = value;
	call->result->status = native_task->cancelled ? -ECANCELED : 0;
	native_unlock();
	sem_post(&call->done);
}

int kgmp_call(struct kgmp *rt, struct kgmp_job *job, struct kgmp_result *result)
{
	struct call call = { .result = result };
	long id;

	*result = (struct kgmp_result){ .tag = job->tag };
	sem_init(&call.done, 0, 0);
	id = job->fn > 0 ? native_spawn(job->fn, job->args, finish_call, &call) : -EINVAL;
	if (id < 0)
		return (int)id;
	job->id = id;
	while (sem_wait(&call.done))
		;
	return 0;
}

static int collect(struct kgmp *rt, struct kgmp_result *results, int max)
{
	struct job *job;
	int count = 0;

	native_lock();
	while (count < max && (job = STAILQ_FIRST(&rt->finished))) {
		STAILQ_REMOVE_HEAD(&rt->finished, link);
		native_observe(job);
		results[count++] = job->result;
		free(job);
	}
	if (count && STAILQ_EMPTY(&rt->finished))
		eventfd_read(rt->ready, &(eventfd_t){ 0 });
	native_unlock();
	return count;
}

int kgmp_wait(struct kgmp *rt, struct kgmp_result *results, int max, int64_t timeout)
{
	struct pollfd ready = { .fd = rt->ready, .events = POLLIN };
	int64_t until = native_after(timeout);
	int count;

	while (!(count = collect(rt, results, max)) && max > 0 && kgmp_now() < until) {
		struct timespec left = native_timespec(until - kgmp_now());

		if (ppoll(&ready, 1, &left, NULL) < 0)
			return -errno;
	}
	return count;
}

int kgmp_fd(struct kgmp *rt)
{
	return rt->ready;
}

int kgmp_host_cancel(struct kgmp *rt, long task)
{
	return kgmp_cancel(task);
}

kgmp_chan kgmp_host_chan_make(struct kgmp *rt, unsigned int capacity)
{
	return kgmp_chan_make(capacity);
}

int kgmp_host_chan_close(struct kgmp *rt, kgmp_chan c)
{
	return kgmp_chan_close(c);
}

int kgmp_host_chan_free(struct kgmp *rt, kgmp_chan c)
{
	return kgmp_chan_free(c);
}

int kgmp_host_send(struct kgmp *rt, kgmp_chan c, long value, int64_t timeout)
{
	struct task task;
	int err;

	native_enter(&task);
	err = __kgmp_export_send(c, value, timeout);
	native_leave();
	return err;
}

int kgmp_host_recv(struct kgmp *rt, kgmp_chan c, long *value, int64_t timeout)
{
	struct task task;
	long received = 0;
	int err;

	native_enter(&task);
	err = __kgmp_export_recv(c, &received, timeout);
	native_leave();
	if (!err && value)
		*value = received;
	return err;
}

/* All threads count as one P. */
int kgmp_proc_stats(struct kgmp *rt, int proc, struct kgmp_stats *stats, size_t size)
{
	struct kgmp_stats all = { .maxprocs = 1, .nr_procs = 1 };
	uint64_t spawned, exited;

	if (proc != 0 && proc != KGMP_ALL_PROCS)
		return -EINVAL;
	native_count_tasks(&spawned, &exited);
	all.spawned = spawned;
	all.runs = spawned;
	all.exited = exited;
	memset(stats, 0, size);
	memcpy(stats, &all, MIN(size, sizeof(all)));
	return 0;
}

int kgmp_stats(struct kgmp *rt, struct kgmp_stats *stats, size_t size)
{
	return kgmp_proc_stats(rt, KGMP_ALL_PROCS, stats, size);
}

/* A panic or an exit ends the whole process, so the runtime is always running here. */
int kgmp_status(struct kgmp *rt, struct kgmp_status *status, size_t size)
{
	memset(status, 0, size);
	return 0;
}

int kgmp_report(struct kgmp *rt, FILE *out)
{
	return -EOPNOTSUPP;
}
