// SPDX-License-Identifier: GPL-2.0-only
/* The counters and tracepoints of the scheduler's events. */
#include <kunit/visibility.h>

#include "sched/sched.h"

#define CREATE_TRACE_POINTS
#include "sched/trace.h"

#define EVENT_NAME(event) #event,

const char *const kgmp_event_names[KGMP_NR_EVENTS] = { KGMP_EVENTS(EVENT_NAME) };

/* The KUnit test of the pool inlines code that uses these tracepoints. */
#if IS_ENABLED(CONFIG_KUNIT)
EXPORT_TRACEPOINT_SYMBOL_GPL(kgmp_pool_hit);
EXPORT_TRACEPOINT_SYMBOL_GPL(kgmp_pool_miss);
#endif

u64 kgmp_event_outside(const struct kgmp_sched *sched, enum kgmp_event event)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += kgmp_peek(per_cpu_ptr(sched->outside, cpu)->of[event]);
	return sum;
}

u64 kgmp_event_total(const struct kgmp_sched *sched, enum kgmp_event event)
{
	u64 sum = kgmp_event_outside(sched, event);
	int id;

	for_each_possible_cpu(id)
		sum += kgmp_peek(kgmp_p_at(sched, id)->events[event]);
	return sum;
}
EXPORT_SYMBOL_IF_KUNIT(kgmp_event_total);
