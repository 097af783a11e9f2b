// SPDX-License-Identifier: MIT
/* Serves one request by its row: checks pointers, borrows descriptors, makes the call. */
#include <fcntl.h>
#include <unistd.h>

#include "hostcall.h"

/* The caller closes it. */
long hostcall_borrow_fd(struct kgmp *rt, uint64_t fd)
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
			value = hostcall_borrow_fd(call->rt, args[i]);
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

	hostcall_reach_wire(call, row);
	if (row->serve)
		return row->serve(call);
	return or_errno(syscall(row->syscall, args[0], args[1], args[2], args[3], args[4]));
}

bool hostcall_is_instant(const struct kgmp_ioc_request *request)
{
	const struct hostcall_row *row = hostcall_row(request->call);

	return !row || row->instant;
}

/* The file system comes first, because @may_wait can itself be stuck on it. */
static bool may_begin(const struct hostcall *call, const struct hostcall_row *row,
		      struct hostcall_gate *gate)
{
	dev_t disk;

	if (row->is_lookup)
		return !gate->enter || !row->may_wait(call) || gate->enter(gate, KIND_LOOKUP);
	if (!gate->crowded)
		return true;
	if (row->kind)
		return gate->enter(gate, row->kind(call));
	disk = hostcall_disk(call, row);
	if (disk && !gate->enter(gate, disk))
		return false;
	return !row->may_wait || !row->may_wait(call) || gate->enter(gate, KIND_WAIT);
}

static long serve(struct kgmp *rt, const struct hostcall_row *row, const __u64 *args, uint64_t id,
		  struct hostcall_gate *gate)
{
	struct hostcall call = { .rt = rt };
	long result = row ? take_args(&call, row, args) : -ENOSYS;

	if (result)
		return result;
	if (!may_begin(&call, row, gate)) {
		result = HOSTCALL_DEFERRED;
	} else {
		do {
			result = make_call(&call, row);
		} while (result == -EINTR && gate->interrupted < id);
	}
	return_fds(&call, row, HOSTCALL_ARGS);
	return result;
}

/* Gives the task's number for @fd, which the host has no more even after a failure. */
long hostcall_move_fd(struct kgmp *rt, int fd)
{
	long task_fd = kgmp_dup_in(rt, fd);

	close(fd);
	return task_fd;
}

/* The reply; or, if the gate does not let it begin, HOSTCALL_DEFERRED. */
long hostcall_serve(struct kgmp *rt, const struct kgmp_ioc_request *request,
		    struct hostcall_gate *gate)
{
	const struct hostcall_row *row = hostcall_row(request->call);
	long result = serve(rt, row, request->args, request->id, gate);

	return result >= 0 && row->makes_fd ? hostcall_move_fd(rt, (int)result) : result;
}

/* Leaves the reply in @work. */
void hostcall_serve_on_m(struct kgmp *rt, struct kgmp_ioc_work *work, struct hostcall_gate *gate)
{
	const struct hostcall_row *row = hostcall_row(work->call);

	work->result = serve(rt, row, work->args, work->id, gate);
	work->flags = work->result >= 0 && row->makes_fd ? KGMP_WORK_MOVE_FD : 0;
}

/* The host cannot close a task's descriptor: if only one end fits, the task closes it. */
long hostcall_give_pair(const struct hostcall *call, const int fds[2], int *task_fds)
{
	long err = 0;

	for (int i = 0; i < 2; i++) {
		long fd = hostcall_move_fd(call->rt, fds[i]);

		if (fd < 0)
			err = fd;
		else
			task_fds[i] = (int)fd;
	}
	return err;
}
