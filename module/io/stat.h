/* SPDX-License-Identifier: GPL-2.0-only */
/* The attributes of an open file. */
#ifndef _KGMP_IO_STAT_H
#define _KGMP_IO_STAT_H

#include <linux/stat.h>

#include "io/file.h"

#define KGMP_STAT_SIZE offsetofend(struct statx, stx_dev_minor)

/* Fills in the basic fields of @out. -EREMOTE if a server would have to be asked. */
int kgmp_file_stat(const struct kgmp_file *file, struct statx *out);

#endif
