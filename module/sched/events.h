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

struct kgmp_event_counts {
	u64 of[KGMP_NR_EVENTS];
};

extern const char *const kgmp_event_names[KGMP_NR_EVENTS];

u64 kgmp_event_outside(const struct kgmp_sched *sched, enum kgmp_event event);
u64 kgmp_event_total(const struct kgmp_sched *sched, enum kgmp_event event);

/*
 * Counts @n of an event, and traces it with the other arguments. @p is the caller's own P. Hosts,
 * interrupts, sysmon and Ms in a call have none, and their events count as outside.
 */
#define __kgmp_note(event, sched, p, n, ...)                                       \
	do {                                                                       \
		struct kgmp_p *__p = (p);                                          \
		if (likely(__p))                                                   \
			__p->events[KGMP_EVENT_##event] += (n);                    \
		else                                                               \
			this_cpu_add((sched)->outside->of[KGMP_EVENT_##event], n); \
		if (trace_kgmp_##event##_enabled())                                \
			trace_kgmp_##event(__p ? __p->id : -1, __VA_ARGS__);       \
	} while (0)

/* These note an event of a G, of a group's pool, of a thread, and of Gs that move together. */
#define kgmp_note(event, p, g, ...) __kgmp_note(event, (g)->group->sched, p, 1, g, ##__VA_ARGS__)
#define kgmp_note_pool(event, p, group) __kgmp_note(event, (group)->sched, p, 1, group)
#define kgmp_note_thread(event, sched, p, task) __kgmp_note(event, sched, p, 1, task, sched)
#define kgmp_note_batch(event, p, n, count) __kgmp_note(event, (p)->sched, p, n, count, (p)->sched)

#endif
