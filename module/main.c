// SPDX-License-Identifier: GPL-2.0-only
/*
 * kgmp runs many small tasks on a few threads. This file loads and unloads the module. The whole
 * source uses these terms, and docs/architecture.md shows how the parts fit together:
 *
 *	G		A task, as the scheduler sees it.
 *	M		A thread that runs Gs.
 *	P		The right to run Gs, with the queues that feed it. An M needs a P to run
 *			Gs, so the number of Ps is the number of tasks that run at once.
 *	runtime		One loaded program, with its tasks, channels and descriptors.
 *	owner		The process that loaded a runtime. Its user-space code is the host.
 *	arena		A runtime's memory. The owner maps it at the addresses that tasks use.
 *	step		One call of the runtime's BPF program, which resumes a task and runs it
 *			until it needs the module. To sched/, a step is one call of a G's step
 *			function, which may call the program many times.
 *	trap		The request that the program returns: spawn, send, read and so on.
 *	host call	A trap that one of the owner's threads serves in user space.
 *	job		A task that the host submits, and whose result it collects.
 *	group		What the scheduler sees of a runtime, or of another module's Gs.
 *	to park		To stop running a G until something wakes it. Its M runs other Gs.
 *	observers	debugfs, the tracepoints, and the ioctls that list tasks.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <kgmp/memory.h>
#include <linux/module.h>

#include "debug/debugfs.h"
#include "dev/device.h"
#include "runtime/task.h"
#include "sched/shared.h"

static int __init check_machine(void)
{
	/* Tasks count memory in pages of one size, on every machine. */
	if (PAGE_SIZE != KGMP_POOL_PAGE) {
		pr_err("this kernel has pages of %lu KiB: boot one with pages of %d KiB\n",
		       PAGE_SIZE >> 10, KGMP_POOL_PAGE >> 10);
		return -EOPNOTSUPP;
	}
#ifdef CONFIG_ARM64
	/* Without them an atomic operation is a loop, which a task's stores could keep going. */
	if (!cpus_have_cap(ARM64_HAS_LSE_ATOMICS)) {
		pr_err("this processor or kernel lacks the LSE atomics of Armv8.1\n");
		return -EOPNOTSUPP;
	}
#endif
	return 0;
}

static int __init kgmp_init(void)
{
	int err = check_machine() ?: kgmp_shared_init();

	if (err)
		return err;
	err = kgmp_task_cache_init();
	if (err)
		goto exit_sched;
	err = kgmp_file_cache_init();
	if (err)
		goto exit_task_cache;
	err = kgmp_runtimes_init();
	if (err)
		goto exit_file_cache;
	err = kgmp_device_init();
	if (err)
		goto exit_runtimes;
	kgmp_debugfs_init();
	return 0;

exit_runtimes:
	kgmp_runtimes_exit();
exit_file_cache:
	kgmp_file_cache_exit();
exit_task_cache:
	kgmp_task_cache_exit();
exit_sched:
	kgmp_shared_exit();
	return err;
}

static void __exit kgmp_exit(void)
{
	kgmp_debugfs_exit();
	kgmp_device_exit();
	kgmp_runtimes_exit();
	kgmp_file_cache_exit();
	kgmp_task_cache_exit();
	kgmp_shared_exit();
}

module_init(kgmp_init);
module_exit(kgmp_exit);

MODULE_DESCRIPTION("A G-M-P scheduler for verified C tasks");
MODULE_LICENSE("GPL");
