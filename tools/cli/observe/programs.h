/* SPDX-License-Identifier: MIT */
/* The programs behind the runtimes that a recording meets. */
#ifndef KGMP_OBSERVE_PROGRAMS_H
#define KGMP_OBSERVE_PROGRAMS_H

#include "image.h"

struct program {
	uint32_t runtime;
	char name[16]; /* of its process, or of another module's group */
	bool looked_up;
	bool of_command; /* it was loaded by the recorded command, or by a descendant */
	struct kgmp_image image; /* its header is NULL if the image could not be read */
};

/* Makes every process that is started from now on leave a copy of each image that it loads. */
void programs_init(void);

void program_set_name(uint32_t runtime, const char *name);

/*
 * Call this soon after an event of @runtime: the image of a process that is not part of the command
 * can be read only while that process lives.
 */
const struct program *program_of(uint32_t runtime);

/* What to call a task that starts in @fn. Never NULL. */
const char *program_task_name(const struct program *program, uint32_t fn);

#endif
