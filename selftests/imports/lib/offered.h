/* SPDX-License-Identifier: GPL-2.0-only */
/* What the host offers to tasks/calls.c. */
#ifndef SELFTESTS_IMPORTS_OFFERED_H
#define SELFTESTS_IMPORTS_OFFERED_H

#include <kgmp/kgmp.h>

extern const struct kgmp_import offered_functions[];
extern const char *const offered_libraries[];

#endif
