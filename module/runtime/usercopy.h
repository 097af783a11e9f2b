/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules for structs that grow, which <kgmp/ioctl.h> states. */
#ifndef _KGMP_RUNTIME_USERCOPY_H
#define _KGMP_RUNTIME_USERCOPY_H

#include <linux/uaccess.h>

/* @first_size is that of the element in the release that introduced it. */
static inline bool kgmp_array_is_valid(u32 count, u32 stride, size_t first_size)
{
	return count <= INT_MAX && stride >= first_size && stride <= PAGE_SIZE;
}

/* Copies a struct out, cut to the caller's size or padded with zeros. Meant for small structs. */
static inline int kgmp_copy_struct_out(void __user *to, size_t user_size, const void *from,
				       size_t size)
{
	if (user_size > size && clear_user(to + size, user_size - size))
		return -EFAULT;
	size = min(size, user_size);
	if (!user_write_access_begin(to, size))
		return -EFAULT;
	unsafe_copy_to_user(to, from, size, fault);
	user_write_access_end();
	return 0;

fault:
	user_write_access_end();
	return -EFAULT;
}

/* Tests whether kgmp_copy_struct_out() would work, by storing as little as possible. */
static inline int kgmp_probe_struct_out(void __user *to, size_t user_size, const void *from,
					size_t size)
{
	const u8 *bytes = from;
	u8 __user *first = to;

	if (unlikely(user_size != size || !size))
		return kgmp_copy_struct_out(to, user_size, from, size);
	/* No struct of ours is larger than a page. */
	return put_user(bytes[0], first) ?: put_user(bytes[size - 1], first + size - 1);
}

#endif
