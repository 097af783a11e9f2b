// SPDX-License-Identifier: MIT
/*
 * The host's memory and channel calls. The host has no allocator and no channel code: each call
 * runs a function of the task library as a task, and waits for it.
 */
#include "runtime.h"

static const char *const export_names[EXPORT_COUNT] = {
	[EXPORT_MALLOC] = KGMP_EXPORT_PREFIX "malloc",
	[EXPORT_FREE] = KGMP_EXPORT_PREFIX "free",
	[EXPORT_CHAN_MAKE] = KGMP_EXPORT_PREFIX "chan_make",
	[EXPORT_CHAN_CLOSE] = KGMP_EXPORT_PREFIX "chan_close",
	[EXPORT_CHAN_FREE] = KGMP_EXPORT_PREFIX "chan_free",
	[EXPORT_SEND] = KGMP_EXPORT_PREFIX "send",
	[EXPORT_RECV] = KGMP_EXPORT_PREFIX "recv",
};

void exports_find(struct kgmp *rt)
{
	for (int i = 0; i < EXPORT_COUNT; i++)
		rt->exports[i] = kgmp_function(rt, export_names[i]);
}

/*
 * Returns the function's result, or the error that kept it from running. If the function @waits, a
 * signal to the calling thread cancels it.
 */
static long run(struct kgmp *rt, bool waits, long fn, long a0, long a1, long a2)
{
	struct kgmp_ioc_call request = { .fn = fn,
					 .args = { a0, a1, a2 },
					 .flags = KGMP_CALL_RESUMABLE };
	long result;

	if (fn < 0)
		return -ENOSYS;
	while ((result = runtime_ioctl(rt, KGMP_IOC_CALL, &request)) == -EINTR) {
		if (waits)
			kgmp_host_cancel(rt, request.task);
	}
	result = result ?: request.value;
	return result == -ECANCELED ? -EINTR : result;
}

static long call(struct kgmp *rt, long fn, long argument)
{
	return run(rt, false, fn, argument, 0, 0);
}

/*
 * Fails only if the constructors could not start. One that panics or exits ends the runtime, as any
 * task would.
 */
int exports_run_constructors(struct kgmp *rt)
{
	return call(rt, kgmp_function(rt, KGMP_EXPORT_INIT), 0) == -ENOMEM ? -ENOMEM : 0;
}

void *kgmp_malloc(struct kgmp *rt, size_t size)
{
	long address = call(rt, rt->exports[EXPORT_MALLOC], (long)size);

	if (arena_holds(&rt->arena, (uint64_t)address, size))
		return (void *)address;
	errno = address < 0 && address > -4096 ? (int)-address : ENOMEM;
	return NULL;
}

void kgmp_free(struct kgmp *rt, void *memory)
{
	/*
	 * Tasks ignore an address's high 32 bits, so a stray pointer could free one of their
	 * blocks.
	 */
	if (arena_holds(&rt->arena, (uintptr_t)memory, 0))
		call(rt, rt->exports[EXPORT_FREE], (long)memory);
}

kgmp_chan kgmp_host_chan_make(struct kgmp *rt, unsigned int capacity)
{
	return call(rt, rt->exports[EXPORT_CHAN_MAKE], capacity);
}

int kgmp_host_chan_close(struct kgmp *rt, kgmp_chan c)
{
	return (int)call(rt, rt->exports[EXPORT_CHAN_CLOSE], c);
}

int kgmp_host_chan_free(struct kgmp *rt, kgmp_chan c)
{
	return (int)call(rt, rt->exports[EXPORT_CHAN_FREE], c);
}

int kgmp_host_send(struct kgmp *rt, kgmp_chan c, long value, int64_t timeout)
{
	return (int)run(rt, true, rt->exports[EXPORT_SEND], c, value, timeout);
}

static long *swap_spare_cell(struct kgmp *rt, long *cell)
{
	return (long *)atomic_exchange(&rt->spare_cell, (uintptr_t)cell);
}

/* A call has only one result, which here is the status. So the value comes back in the arena. */
int kgmp_host_recv(struct kgmp *rt, kgmp_chan c, long *value, int64_t timeout)
{
	long *cell = swap_spare_cell(rt, NULL) ?: kgmp_malloc(rt, sizeof(*cell));
	int err;

	if (!cell)
		return -errno;
	err = (int)run(rt, true, rt->exports[EXPORT_RECV], c, (long)cell, timeout);
	if (!err && value)
		*value = *cell;
	kgmp_free(rt, swap_spare_cell(rt, cell));
	return err;
}
