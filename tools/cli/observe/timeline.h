/* SPDX-License-Identifier: MIT */
/* From the scheduler's events to the Trace Event format. */
#ifndef KGMP_OBSERVE_TIMELINE_H
#define KGMP_OBSERVE_TIMELINE_H

#include <stdbool.h>
#include <stdio.h>

#include "ring.h"

/* The part of a struct event that a timeline needs. Millions are kept. */
struct moment {
	uint64_t time;
	int64_t task;
	uint32_t runtime, fn;
	int32_t thread; /* the one that the event is about */
	uint32_t scheduler; /* as FIELD_SCHEDULER */
	int16_t proc; /* of that scheduler, or -1 */
	uint16_t detail; /* a wait's reason, or a steal's victim */
	uint8_t kind; /* enum event_kind */
	bool in_interrupt;
	uint32_t arrival; /* orders those of equal time */
};

/* Writes the members of "traceEvents". @moments are in order of time, which this may adjust. */
void timeline_write(FILE *out, struct moment *moments, size_t count);

#endif
