/* SPDX-License-Identifier: MIT */
/* What runs before a runtime ends. Each does nothing unless the program has linked its part. */
#ifndef KGMP_LIBC_EXIT_H
#define KGMP_LIBC_EXIT_H

#include <stdbool.h>

/* Runs what atexit() was given. */
void __funcs_on_exit(void);

/* Writes what streams have buffered. Unless @wait, it leaves those that another task is using. */
void __kgmp_flush_streams(bool wait);

/* The id of the task that runs main(), or 0. */
extern long __kgmp_main_task;

#endif
