/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between the supported kernels. The code is written for the newest. */
#ifndef _KGMP_COMPAT_H
#define _KGMP_COMPAT_H

#include <linux/cred.h>
#include <linux/hrtimer.h>
#include <linux/uaccess.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#error "kgmp needs Linux 6.12 or later"
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)

#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		struct hrtimer *__timer = (timer);  \
		hrtimer_init(__timer, clock, mode); \
		__timer->function = (callback);     \
	} while (0)

#define kgmp_prog_has_private_stack(prog) false

#else

#define kgmp_prog_has_private_stack(prog) ((prog)->aux->priv_stack_ptr)

#endif

/* For a caller that holds a reference to the new credentials. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 14, 0)

/* override_creds() would take another reference, in a cache line that all the owner's Ms share. */
#define kgmp_override_creds(new) rcu_replace_pointer(current->cred, new, true)
#define kgmp_revert_creds(old) rcu_assign_pointer(current->cred, old)

#else

#define kgmp_override_creds override_creds
#define kgmp_revert_creds revert_creds

#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 17, 0)
#define system_dfl_wq system_unbound_wq
#endif

/* For a unix socket that has its struct socket, under RCU. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)

#define kgmp_asks_for_sender(sock, sk) \
	(READ_ONCE((sock)->flags) & (BIT(SOCK_PASSCRED) | BIT(SOCK_PASSPIDFD)))

#else

#define kgmp_asks_for_sender(sock, sk) ((sk)->sk_scm_credentials || (sk)->sk_scm_pidfd)

#endif

#endif
