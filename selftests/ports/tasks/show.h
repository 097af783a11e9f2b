/* SPDX-License-Identifier: GPL-2.0-only */
/* For programs whose output as tasks is compared with their output as a process. */
#ifndef KGMP_PORTS_SHOW_H
#define KGMP_PORTS_SHOW_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <assert.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __KGMP__
#include <kgmp/task.h>
#endif

#define SHOW(value) show(__LINE__, #value, (long)(value))
/* For a call that gives -1 and sets errno. */
#define SHOW_ERRNO(call) show(__LINE__, #call, (call) < 0 ? errno : 0)

static __attribute__((noinline)) void show(int line, const char *text, long value)
{
	printf("%d: %s: %ld\n", line, text, value);
}

#endif
