// SPDX-License-Identifier: GPL-2.0-only
/* The table of ioctls, the copying of their arguments, and the shortest handlers. */
#include <linux/file.h>
#include <linux/nospec.h>

#include "dev/inspect.h"
#include "dev/ioctl.h"
#include "runtime/task.h"
#include "runtime/usage.h"
#include "runtime/usercopy.h"
#include "sched/private.h"
#include "trap/table.h"

static long attach(struct file *file, struct kgmp_ioc_attach *in)
{
	struct kgmp_why why = {};
	struct kgmp_runtime *rt;

	if (READ_ONCE(file->private_data))
		rt = kgmp_refuse(&why, ERR_PTR(-EBUSY), "this file has a runtime; open another");
	else
		rt = kgmp_runtime_create(in, kgmp_task_step, &why);
	if (IS_ERR(rt)) {
		size_t length = min_t(size_t, strlen(why.text), in->why_size - 1);

		why.text[length] = '\0';
		if (in->why && in->why_size &&
		    copy_to_user(u64_to_user_ptr(in->why), why.text, length + 1))
			return -EFAULT;
		return PTR_ERR(rt);
	}
	in->id = rt->group.id;
	/* Pairs with the acquire in kgmp_file_runtime(). */
	if (cmpxchg(&file->private_data, NULL, rt)) {
		kgmp_runtime_put(rt);
		return -EBUSY;
	}
	return 0;
}

static long grow(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_ioc_grow *in = arg;
	s64 address = in->size ? kgmp_supply_zeroed(rt, in->size, KGMP_MEMORY_GLOBALS) : -EINVAL;

	if (address < 0)
		return address;
	in->address = address;
	return 0;
}

static long dup_in(struct kgmp_runtime *rt, void *arg)
{
	const struct kgmp_ioc_dup *dup = arg;
	struct file *file = fget_raw(dup->fd);
	int fd;

	if (!file)
		return -EBADF;
	fd = kgmp_fd_add(&rt->fds, dup->min, file, NULL);
	fput(file);
	return fd;
}

static long dup_out(struct kgmp_runtime *rt, void *arg)
{
	const struct kgmp_ioc_dup *dup = arg;
	struct kgmp_file *file;
	int fd;

	if (dup->min)
		return -EINVAL;
	file = kgmp_fd_get(&rt->fds, dup->fd);
	if (!file)
		return -EBADF;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd >= 0)
		fd_install(fd, get_file(file->file));
	kgmp_file_put(file);
	return fd;
}

static long cancel(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_ioc_cancel *in = arg;

	return kgmp_task_cancel(rt, in->task);
}

static long read_status(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_ioc_status *out = arg;

	guard(spinlock)(&rt->status_lock);
	*out = rt->status;
	return 0;
}

static long read_stats(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_ioc_stats *in = arg;
	struct kgmp_group_counts counts;
	struct kgmp_stats stats;

	if (in->size > PAGE_SIZE || in->proc < KGMP_ALL_PROCS || in->proc >= (int)nr_cpu_ids)
		return -EINVAL;
	kgmp_group_read_counts(&rt->group, in->proc, &counts);
	stats = (struct kgmp_stats){
		.spawned = counts.spawned,
		.exited = counts.exited,
		.runs = counts.runs,
		.stolen = counts.stolen,
		.preempted = counts.preempted,
		.cpu_ns = counts.cpu_ns,
		.arena_bytes = kgmp_arena_present_bytes(&rt->arena),
		.stack_bytes = kgmp_budget_held(&rt->group.budget, KGMP_MEMORY_STACKS),
		.maxprocs = kgmp_group_procs(&rt->group),
		.nr_procs = nr_cpu_ids,
	};
	return kgmp_copy_struct_out(u64_to_user_ptr(in->stats), in->size, &stats, sizeof(stats));
}

static long read_memory_stats(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_ioc_memory_stats *in = arg;
	struct kgmp_memory_stats stats;

	if (in->size > PAGE_SIZE || in->pad)
		return -EINVAL;
	kgmp_usage_read(rt, &stats);
	return kgmp_copy_struct_out(u64_to_user_ptr(in->stats), in->size, &stats, sizeof(stats));
}

static long shut_down(struct kgmp_runtime *rt, void *arg)
{
	return kgmp_runtime_shut_down(rt);
}

static long monitor(struct kgmp_runtime *rt, void *arg)
{
	struct kgmp_ioc_monitor *in = arg;

	if (in->pad || !kgmp_group_is_private(&rt->group))
		return -EINVAL;
	if (in->procs > num_possible_cpus())
		return -ERANGE;
	return kgmp_private_monitor(rt->group.sched, in->procs);
}

#define IOCTL(command, handler) [_IOC_NR(command)] = { command, handler }
#define INSPECTION(command, handler) [_IOC_NR(command)] = { command, NULL, handler }

static const struct ioctl {
	unsigned int command;
	long (*handler)(struct kgmp_runtime *rt, void *arg); /* none for the attach */
	long (*inspect)(void *arg); /* instead, for those that need no runtime of their own */
} ioctls[] = {
	IOCTL(KGMP_IOC_ATTACH, NULL),
	IOCTL(KGMP_IOC_GROW, grow),
	IOCTL(KGMP_IOC_SUBMIT, kgmp_ioctl_submit),
	IOCTL(KGMP_IOC_WAIT, kgmp_ioctl_wait),
	IOCTL(KGMP_IOC_CALL, kgmp_ioctl_call),
	IOCTL(KGMP_IOC_REQUEST, kgmp_ioctl_request),
	IOCTL(KGMP_IOC_REPLY, kgmp_ioctl_reply),
	IOCTL(KGMP_IOC_DUP_IN, dup_in),
	IOCTL(KGMP_IOC_DUP_OUT, dup_out),
	IOCTL(KGMP_IOC_CANCEL, cancel),
	IOCTL(KGMP_IOC_TASKS, kgmp_ioctl_tasks),
	IOCTL(KGMP_IOC_STATUS, read_status),
	IOCTL(KGMP_IOC_STATS, read_stats),
	IOCTL(KGMP_IOC_MEMORY_STATS, read_memory_stats),
	IOCTL(KGMP_IOC_SHUTDOWN, shut_down),
	INSPECTION(KGMP_IOC_INSPECT, kgmp_ioctl_inspect),
	INSPECTION(KGMP_IOC_INSPECT_TASKS, kgmp_ioctl_inspect_tasks),
	IOCTL(KGMP_IOC_WORK, kgmp_ioctl_work),
	IOCTL(KGMP_IOC_MONITOR, monitor),
};

/* The size is left out of the match: it is how a struct says which release it is from. */
static const struct ioctl *find_ioctl(unsigned int command)
{
	unsigned int nr = _IOC_NR(command);
	const struct ioctl *ioctl;

	if (nr >= ARRAY_SIZE(ioctls) || _IOC_TYPE(command) != KGMP_IOC_MAGIC)
		return NULL;
	ioctl = &ioctls[array_index_nospec(nr, ARRAY_SIZE(ioctls))];
	return (ioctl->command ^ command) & ~IOCSIZE_MASK ? NULL : ioctl;
}

static long dispatch(struct file *file, const struct ioctl *ioctl, void *arg)
{
	struct kgmp_runtime *rt = kgmp_file_runtime(file);

	if (ioctl->inspect)
		return capable(CAP_SYS_PTRACE) ? ioctl->inspect(arg) : -EPERM;
	if (!ioctl->handler)
		return attach(file, arg);
	if (!rt)
		return -ENXIO;
	/* A forked child, or one that was passed the descriptor, has no arena. */
	if (current->mm != rt->mm)
		return -EPERM;
	return ioctl->handler(rt, arg);
}

long kgmp_ioctl(struct file *file, unsigned int command, unsigned long user_arg)
{
	const struct ioctl *ioctl = find_ioctl(command);
	void __user *user = (void __user *)user_arg;
	size_t size, user_size = _IOC_SIZE(command);
	struct kgmp_ioc_status largest __uninitialized; /* all that is used is filled below */
	void *arg = &largest;
	long result;

	if (!ioctl)
		return -ENOTTY;
	size = min_t(size_t, _IOC_SIZE(ioctl->command), sizeof(largest));
	if (command & IOC_IN) {
		result = copy_struct_from_user(arg, size, user, user_size);
		if (result)
			return result;
	} else {
		memset(arg, 0, size);
	}
	/* Finds a bad address before anything is done whose outcome would be lost. */
	if ((command & IOC_OUT) && kgmp_probe_struct_out(user, user_size, arg, size))
		return -EFAULT;
	result = dispatch(file, ioctl, arg);
	/* An ioctl that is to restart has left in its argument where to go on. */
	if ((result >= 0 || result == -ERESTARTNOHAND) && (command & IOC_OUT) &&
	    kgmp_copy_struct_out(user, user_size, arg, size))
		return -EFAULT;
	return result;
}
