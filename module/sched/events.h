/* SPDX-License-Identifier: GPL-2.0-only */
/* The scheduler's events. Each has a counter and a tracepoint of the same name. */
#ifndef _KGMP_SCHED_EVENTS_H
#define _KGMP_SCHED_EVENTS_H

#include <linux/percpu.h>

#include "sched/trace.h"

/* clang-format off */
#define KGMP_EVENTS(X)							\
	X(spawn) X(exit) X(run) X(yield) X(preempt) X(park) X(wake)	\
	X(timer) X(steal) X(overflow) X(global_pull) X(handoff)		\
	X(retake) X(regain) X(pool_hit) X(pool_miss) X(stack_grow)	\
	X(m_wake) X(m_create) X(m_retire)
/* clang-format on */

#define KGMP_EVENT_NUMBER(event) KGMP_EVENT_##event,

enum kgmp_event {
	KGMP_EVENTS(KGMP_EVENT_NUMBER) KGMP_NR_EVENTS
};

/* Events made by those that hold no P: hosts, interrupts, sysmon, Ms in a call. */
DECLARE_PER_CPU(u64, kgmp_outside[KGMP_NR_EVENTS]);

extern const char *const kgmp_event_names[KGMP_NR_EVENTS];

u64 kgmp_event_outside(enum kgmp_event event);
u64 kgmp_event_total(enum kgmp_event event);

#endif
