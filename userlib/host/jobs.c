// SPDX-License-Identifier: MIT
/* The calls that are one look-up or one ioctl each: jobs, names, descriptors, counters. */
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "runtime.h"

long kgmp_function(struct kgmp *rt, const char *name)
{
	return kgmp_image_function(&rt->image, name);
}

void *kgmp_global(struct kgmp *rt, const char *name)
{
	long offset = kgmp_image_global(&rt->image, name);

	return offset < 0 ? NULL : (char *)rt->arena.start + offset;
}

int kgmp_dup_in(struct kgmp *rt, int fd)
{
	struct kgmp_ioc_dup dup = { .fd = fd };

	return runtime_ioctl(rt, KGMP_IOC_DUP_IN, &dup);
}

int kgmp_submit(struct kgmp *rt, struct kgmp_job *jobs, int n)
{
	struct kgmp_ioc_submit submit = { .jobs = (uintptr_t)jobs, .stride = sizeof(*jobs) };

	if (n <= 0)
		return n ? -EINVAL : 0;
	/*
	 * An unchecked error from kgmp_function() stops here. In the runtime it would be a panic.
	 */
	while (submit.count < (uint32_t)n && jobs[submit.count].fn > 0)
		submit.count++;
	return submit.count ? runtime_ioctl(rt, KGMP_IOC_SUBMIT, &submit) : -EINVAL;
}

int kgmp_call(struct kgmp *rt, struct kgmp_job *job, struct kgmp_result *result)
{
	struct kgmp_ioc_call call = { .fn = job->fn,
				      .flags = KGMP_CALL_RESUMABLE | KGMP_CALL_HERE };
	int err;

	memcpy(call.args, job->args, sizeof(call.args));
	do {
		err = runtime_ioctl(rt, KGMP_IOC_CALL, &call);
	} while (err == -EINTR);
	if (err && err != -ESHUTDOWN && err != -ENOTRECOVERABLE)
		return err;
	job->id = call.task;
	*result = (struct kgmp_result){ .tag = job->tag,
					.value = call.value,
					.status = err ?: call.status };
	return 0;
}

static int64_t deadline_after(int64_t timeout)
{
	struct timespec now;
	int64_t deadline;

	if (timeout <= 0 || timeout == KGMP_FOREVER)
		return MAX(timeout, 0);
	clock_gettime(CLOCK_MONOTONIC, &now);
	if (__builtin_add_overflow(now.tv_sec * KGMP_SECOND + now.tv_nsec, timeout, &deadline))
		return KGMP_FOREVER;
	return deadline;
}

int kgmp_wait(struct kgmp *rt, struct kgmp_result *results, int max, int64_t timeout)
{
	struct kgmp_ioc_wait wait = {
		.results = (uintptr_t)results,
		.count = (uint32_t)max,
		.stride = sizeof(*results),
		.deadline = deadline_after(timeout),
	};
	int count;

	if (max <= 0)
		return -EINVAL;
	count = runtime_ioctl(rt, KGMP_IOC_WAIT, &wait);
	atomic_store_explicit(&rt->deadlocked, count == -EDEADLK, memory_order_relaxed);
	return count;
}

int kgmp_fd(struct kgmp *rt)
{
	return rt->fd;
}

int kgmp_host_cancel(struct kgmp *rt, long task)
{
	struct kgmp_ioc_cancel cancel = { .task = task };

	return runtime_ioctl(rt, KGMP_IOC_CANCEL, &cancel);
}

int kgmp_proc_stats(struct kgmp *rt, int proc, struct kgmp_stats *stats, size_t size)
{
	struct kgmp_ioc_stats request = {
		.stats = (uintptr_t)stats,
		.size = (uint32_t)MIN(size, UINT32_MAX),
		.proc = proc,
	};

	return runtime_ioctl(rt, KGMP_IOC_STATS, &request);
}

int kgmp_stats(struct kgmp *rt, struct kgmp_stats *stats, size_t size)
{
	return kgmp_proc_stats(rt, KGMP_ALL_PROCS, stats, size);
}

int kgmp_host_memory_stats(struct kgmp *rt, struct kgmp_memory_stats *stats, size_t size)
{
	struct kgmp_ioc_memory_stats request = {
		.stats = (uintptr_t)stats,
		.size = (uint32_t)MIN(size, UINT32_MAX),
	};

	return runtime_ioctl(rt, KGMP_IOC_MEMORY_STATS, &request);
}

int kgmp_status(struct kgmp *rt, struct kgmp_status *status, size_t size)
{
	struct kgmp_ioc_status answer = {};
	struct kgmp_status full;
	int err = runtime_ioctl(rt, KGMP_IOC_STATUS, &answer);

	if (err)
		return err;
	full.ending = (int)answer.ending;
	full.code = answer.code;
	full.task = answer.task.id;
	memcpy(full.text, answer.text, sizeof(full.text));
	memset(status, 0, size);
	memcpy(status, &full, MIN(size, sizeof(full)));
	return 0;
}
