// SPDX-License-Identifier: MIT
/* Serves one request by its row: checks pointers, borrows descriptors, makes the call. */
#include <fcntl.h>
#include <unistd.h>

#include "hostcall.h"

static long borrow_fd(struct kgmp *rt, uint64_t fd)
{
	struct kgmp_ioc_dup dup = { .fd = (int)fd };

	return runtime_ioctl(rt, KGMP_IOC_DUP_OUT, &dup);
}

/* A path needs only its start checked: the page after the arena stops the kernel reading on. */
static bool pointer_is_valid(const struct arena *arena, const struct hostcall_row *row,
			     const __u64 *args, int i)
{
	switch (row->args[i]) {
	case ARG_PATH:
		return arena_holds(arena, args[i], 1);
	case ARG_PATH_OR_NULL:
		return !args[i] || arena_holds(arena, args[i], 1);
	case ARG_BUFFER:
		return !args[i + 1] || arena_holds(arena, args[i], args[i + 1]);
	case ARG_STRUCT:
		return arena_holds(arena, args[i], row->size);
	case ARG_STRUCT_OR_NULL:
		return !args[i] || arena_holds(arena, args[i], row->size);
	default:
		return true;
	}
}

static bool is_borrowed(enum hostcall_arg kind, long value)
{
	return kind == ARG_FD || (kind == ARG_DIR && (int)value != AT_FDCWD);
}

static void return_fds(const struct hostcall *call, const struct hostcall_row *row, int count)
{
	for (int i = 0; i < count; i++)
		if (is_borrowed(row->args[i], call->args[i]))
			close((int)call->args[i]);
}

static long take_args(struct hostcall *call, const struct hostcall_row *row, const __u64 *args)
{
	for (int i = 0; i < HOSTCALL_ARGS; i++) {
		long value = (long)args[i], err = 0;

		if (is_borrowed(row->args[i], value)) {
			value = borrow_fd(call->rt, args[i]);
			err = value < 0 ? value : 0;
		} else if (!pointer_is_valid(&call->rt->arena, row, args, i)) {
			err = -EFAULT;
		}
		if (err) {
			return_fds(call, row, i);
			return err;
		}
		call->args[i] = value;
	}
	return 0;
}

static long make_call(const struct hostcall *call, const struct hostcall_row *row)
{
	const long *args = call->args;

	if (row->serve)
		return row->serve(call);
	return or_errno(syscall(row->syscall, args[0], args[1], args[2], args[3], args[4]));
}

bool hostcall_is_instant(const struct kgmp_ioc_request *request)
{
	const struct hostcall_row *row = hostcall_row(request->call);

	return !row || row->instant;
}

/*
 * The reply; or, if threads are @crowded and this call could hold one for ever, HOSTCALL_DEFERRED.
 * A signal ends the call once *@interrupted is its id, or a later one.
 */
long hostcall_serve(struct kgmp *rt, const struct kgmp_ioc_request *request, bool crowded,
		    const _Atomic uint64_t *interrupted)
{
	const struct hostcall_row *row = hostcall_row(request->call);
	struct hostcall call = { .rt = rt };
	long result;

	if (!row)
		return -ENOSYS;
	result = take_args(&call, row, request->args);
	if (result)
		return result;
	if (crowded && row->may_wait && row->may_wait(&call)) {
		result = HOSTCALL_DEFERRED;
	} else {
		do {
			result = make_call(&call, row);
		} while (result == -EINTR && !(interrupted && *interrupted >= request->id));
	}
	return_fds(&call, row, HOSTCALL_ARGS);
	return result;
}

/* Moves what a call has just opened into the runtime, or passes on its errno. */
long hostcall_give_fd(const struct hostcall *call, long fd)
{
	long task_fd;

	if (fd < 0)
		return -errno;
	task_fd = kgmp_dup_in(call->rt, (int)fd);
	close((int)fd);
	return task_fd;
}

/* The host cannot close a task's descriptor: if only one end fits, the task closes it. */
long hostcall_give_pair(const struct hostcall *call, const int fds[2], int *task_fds)
{
	long err = 0;

	for (int i = 0; i < 2; i++) {
		long fd = hostcall_give_fd(call, fds[i]);

		if (fd < 0)
			err = fd;
		else
			task_fds[i] = (int)fd;
	}
	return err;
}
