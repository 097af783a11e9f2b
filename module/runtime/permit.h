/* SPDX-License-Identifier: GPL-2.0-only */
/* The permits by which tasks send and receive without a trap: see <kgmp/chan_ring.h>. */
#ifndef _KGMP_RUNTIME_PERMIT_H
#define _KGMP_RUNTIME_PERMIT_H

#include "runtime/task.h"

/* Gives -EFAULT, or -EINVAL if the runtime has its permits at another address. */
int kgmp_permits_locate(struct kgmp_runtime *rt, u64 address);

/* Both are for the running task. One that is cancelled or has a deadline is granted nothing. */
void kgmp_permit_grant(struct kgmp_task *self);
void kgmp_permit_revoke(struct kgmp_task *self);

/* Revokes the permit of a task that is about to be cancelled, for the rest of its life. */
void kgmp_permit_bar(struct kgmp_g *g, s64 id);

#endif
