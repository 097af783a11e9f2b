// SPDX-License-Identifier: GPL-2.0-only
/* The file of /dev/kgmp. Its release, or its owner's exit or exec, ends its runtime. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>

#include "dev/device.h"
#include "dev/ioctl.h"
#include "runtime/runtime.h"

static int kgmp_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return nonseekable_open(inode, file);
}

static __poll_t kgmp_poll(struct file *file, poll_table *table)
{
	struct kgmp_runtime *rt = kgmp_file_runtime(file);
	__poll_t events = 0;

	if (!rt)
		return EPOLLERR;
	poll_wait(file, &rt->results.collectors, table);
	/* Pairs with the barrier in kgmp_job_finish(). */
	smp_mb();
	if (completion_done(&rt->ended))
		events |= EPOLLHUP;
	if (kgmp_results_waiting(&rt->results) || READ_ONCE(rt->deadlock.found))
		events |= EPOLLIN | EPOLLRDNORM;
	return events;
}

/* Whether the caller is the owner, and has exited or replaced its program. */
static bool owner_is_leaving(const struct kgmp_runtime *rt)
{
	if (task_tgid(current) != rt->owner)
		return false;
	if (current->flags & PF_EXITING)
		return !atomic_read(&current->signal->live);
	/* An exec may close descriptors before it swaps the mm. */
	return current->in_execve || current->mm != rt->mm;
}

/* The release would be too late: a forked child can delay it until the owner has been reaped. */
static int kgmp_flush(struct file *file, fl_owner_t id)
{
	struct kgmp_runtime *rt = kgmp_file_runtime(file);

	if (rt && owner_is_leaving(rt))
		kgmp_runtime_shut_down(rt);
	return 0;
}

static int kgmp_release(struct inode *inode, struct file *file)
{
	struct kgmp_runtime *rt = kgmp_file_runtime(file);

	if (rt) {
		kgmp_runtime_shut_down(rt);
		kgmp_runtime_put(rt);
	}
	return 0;
}

const struct file_operations kgmp_device_operations = {
	.owner = THIS_MODULE,
	.open = kgmp_open,
	.poll = kgmp_poll,
	.unlocked_ioctl = kgmp_ioctl,
	.flush = kgmp_flush,
	.release = kgmp_release,
};

/* Root only: on the shared scheduler, tasks' CPU time escapes the owner's cgroup. */
static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "kgmp",
	.fops = &kgmp_device_operations,
	.mode = 0600,
};

int kgmp_device_init(void)
{
	return misc_register(&device);
}

void kgmp_device_exit(void)
{
	misc_deregister(&device);
}
