/* SPDX-License-Identifier: MIT */
/* A trace buffer of this process's own, with some of kgmp's events. Failures exit. */
#ifndef KGMP_OBSERVE_RING_H
#define KGMP_OBSERVE_RING_H

#include <stddef.h>
#include <stdint.h>

enum event_kind {
	EVENT_ATTACH,
	EVENT_SPAWN,
	EVENT_WAKE,
	EVENT_RUN,
	EVENT_PARK,
	EVENT_YIELD,
	EVENT_PREEMPT,
	EVENT_EXIT,
	EVENT_STEAL,
	EVENT_HANDOFF,
	EVENT_RETAKE,
	EVENT_REGAIN,
	EVENT_SAMPLE,
	EVENT_SAMPLE_STACK,
	EVENT_GAP, /* no tracepoint: the CPU's events before this time were overwritten */
};

enum event_field {
	FIELD_FLAGS,
	FIELD_CURRENT, /* the thread that was on the CPU */
	FIELD_SCHEDULER, /* 0 for the shared one, else the runtime that it serves */
	FIELD_PROC,
	FIELD_RUNTIME,
	FIELD_TASK,
	FIELD_FN,
	FIELD_REASON,
	FIELD_VICTIM,
	FIELD_THREAD,
	FIELD_PC,
	FIELD_SP,
	FIELD_NS,
	FIELD_ADDRESS,
	FIELD_SIZE,
	FIELD_BYTES,
	FIELD_NAME,
	FIELD_COUNT,
};

/* In FIELD_FLAGS: it happened in a hard or a soft interrupt. */
#define FLAGS_INTERRUPT 0x18

struct event {
	enum event_kind kind;
	int cpu;
	uint64_t time; /* CLOCK_MONOTONIC */
	uint64_t field[FIELD_COUNT]; /* not sign-extended; 0 if the event lacks it */
	const void *array; /* FIELD_BYTES or FIELD_NAME */
};

typedef void event_fn(const struct event *event);

/* Starts recording the events whose bits are set in @kinds, in @size bytes for each CPU. */
void ring_start(unsigned int kinds, size_t size);
/* Passes up to about a bufferful of events to @take. Those of each CPU come in order. */
void ring_read(event_fn *take);
/* Passes the remaining events to @take, removes the buffer, and returns how many were lost. */
uint64_t ring_finish(event_fn *take);

#endif
