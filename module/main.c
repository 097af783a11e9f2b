// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <kgmp/memory.h>
#include <linux/module.h>

#include "debug/debugfs.h"
#include "dev/device.h"
#include "runtime/task.h"
#include "sched/shared.h"

static int __init kgmp_init(void)
{
	int err;

	/* Tasks count memory in pages of one size, on every machine. */
	if (PAGE_SIZE != KGMP_POOL_PAGE) {
		pr_err("this kernel has pages of %lu KiB: boot one with pages of %d KiB\n",
		       PAGE_SIZE >> 10, KGMP_POOL_PAGE >> 10);
		return -EOPNOTSUPP;
	}
	err = kgmp_shared_init();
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
