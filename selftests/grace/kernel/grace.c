// SPDX-License-Identifier: GPL-2.0-only
/* Loading this takes a Tasks RCU grace period, as attaching a tracer does. */
#include <linux/module.h>
#include <linux/rcupdate.h>

static int __init grace_init(void)
{
	synchronize_rcu_tasks();
	return 0;
}
module_init(grace_init);

static void __exit grace_exit(void)
{
}
module_exit(grace_exit);

MODULE_DESCRIPTION("Waits for a Tasks RCU grace period, for kgmp's tests");
MODULE_LICENSE("GPL");
