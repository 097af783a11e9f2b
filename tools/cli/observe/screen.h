/* SPDX-License-Identifier: MIT */
/* What kgmp top shows of a snapshot. */
#ifndef KGMP_OBSERVE_SCREEN_H
#define KGMP_OBSERVE_SCREEN_H

#include <jansson.h>
#include <stdbool.h>

struct view {
	bool by_tasks; /* how runtimes are ordered; else by CPU time */
	bool shows_memory; /* by kind, in place of the Ms */
	int scroll; /* lines hidden at the top */
};

/* Takes over the terminal until the process exits. */
void screen_open(void);
/* Brings @view->scroll into range. */
void screen_draw(const json_t *snapshot, struct view *view);

#endif
