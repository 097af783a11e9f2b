/* SPDX-License-Identifier: GPL-2.0-only */
/* The files of the debugfs directory, by the source that makes them. */
#ifndef _KGMP_DEBUG_FILES_H
#define _KGMP_DEBUG_FILES_H

#include <linux/debugfs.h>

/* groups.c */
void kgmp_group_files_create(struct dentry *directory);

/* memory.c */
void kgmp_memory_file_create(struct dentry *directory);

/* latency.c */
void kgmp_latency_create(struct dentry *directory);
/* Turning it on also empties the histogram. */
int kgmp_latency_measure(bool on);

#endif
