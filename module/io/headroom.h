/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeping kthreads away from a memory cgroup's limit. */
#ifndef _KGMP_IO_HEADROOM_H
#define _KGMP_IO_HEADROOM_H

#include <linux/types.h>

bool kgmp_has_headroom(size_t size);

#endif
