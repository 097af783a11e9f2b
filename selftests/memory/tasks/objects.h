/* SPDX-License-Identifier: GPL-2.0-only */
/* The limit that objects.c is loaded with. */
#ifndef SELFTESTS_MEMORY_OBJECTS_H
#define SELFTESTS_MEMORY_OBJECTS_H

#define OBJECTS_MEMORY (8 << 20)

#endif
