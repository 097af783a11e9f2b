/* SPDX-License-Identifier: GPL-2.0-only */
/* The ioctls. */
#ifndef _KGMP_DEV_IOCTL_H
#define _KGMP_DEV_IOCTL_H

#include <linux/fs.h>

long kgmp_ioctl(struct file *file, unsigned int command, unsigned long user_arg);

/* NULL until the attach. */
static inline struct kgmp_runtime *kgmp_file_runtime(struct file *file)
{
	/* Pairs with the cmpxchg in attach(). */
	return smp_load_acquire(&file->private_data);
}

#endif
