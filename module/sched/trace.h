/* SPDX-License-Identifier: GPL-2.0-only */
/* The scheduler's tracepoints. Their fields are public: see docs/observability.md. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kgmp

#if !defined(_KGMP_SCHED_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _KGMP_SCHED_TRACE_H

#include <kgmp/ioctl.h>
#include <linux/tracepoint.h>

#include "sched/group.h"

/* clang-format off */
#define KGMP_WAIT_REASONS(X)								\
	X(SLEEP, "sleep") X(SEND, "send") X(RECV, "recv") X(SELECT, "select")		\
	X(MUTEX, "mutex") X(RWLOCK, "rwlock") X(COND, "cond") X(WAITGROUP, "waitgroup")	\
	X(ONCE, "once") X(READ, "read") X(WRITE, "write") X(ACCEPT, "accept")		\
	X(POLL, "poll") X(HOST, "host") X(MEMORY, "memory") X(THREAD, "thread")		\
	X(KERNEL, "kernel") X(SCOPE, "scope")

#define KGMP_REASON_ENUM(reason, name) TRACE_DEFINE_ENUM(KGMP_WAIT_##reason);
#define KGMP_REASON_SYMBOL(reason, name) { KGMP_WAIT_##reason, name },
#define kgmp_show_reason(reason) \
	__print_symbolic(reason, KGMP_WAIT_REASONS(KGMP_REASON_SYMBOL) { 0, "none" })

KGMP_WAIT_REASONS(KGMP_REASON_ENUM)

/* What every event about one task starts with. */
#define KGMP_TASK_FIELDS __field(s64, task) __field(u32, runtime) __field(u32, fn) __field(int, proc)
#define KGMP_TASK_FORMAT "proc=%d runtime=%u task=%lld fn=%u"
#define KGMP_TASK_VALUES __entry->proc, __entry->runtime, __entry->task, __entry->fn
/* What every event ends with. */
#define KGMP_SCHED_FIELD __field(u32, scheduler)
#define KGMP_SCHED_FORMAT " scheduler=%u"

#define kgmp_assign_task()					\
	do {							\
		__entry->task = g->id;				\
		__entry->runtime = g->group->id;		\
		__entry->fn = kgmp_g_function(g);		\
		__entry->proc = proc;				\
		__entry->scheduler = kgmp_sched_id(g->group->sched);	\
	} while (0)

DECLARE_EVENT_CLASS(kgmp_task_event,
	TP_PROTO(int proc, struct kgmp_g *g),
	TP_ARGS(proc, g),
	TP_STRUCT__entry(KGMP_TASK_FIELDS KGMP_SCHED_FIELD),
	TP_fast_assign(kgmp_assign_task();),
	TP_printk(KGMP_TASK_FORMAT KGMP_SCHED_FORMAT,
		  KGMP_TASK_VALUES, __entry->scheduler)
);

#define KGMP_TASK_EVENT(name) \
	DEFINE_EVENT(kgmp_task_event, name, TP_PROTO(int proc, struct kgmp_g *g), TP_ARGS(proc, g))

KGMP_TASK_EVENT(kgmp_run);
KGMP_TASK_EVENT(kgmp_exit);
KGMP_TASK_EVENT(kgmp_yield);
KGMP_TASK_EVENT(kgmp_preempt);
KGMP_TASK_EVENT(kgmp_timer);
KGMP_TASK_EVENT(kgmp_handoff);
KGMP_TASK_EVENT(kgmp_regain);

TRACE_EVENT(kgmp_spawn,
	TP_PROTO(int proc, struct kgmp_g *g, const struct kgmp_g *parent),
	TP_ARGS(proc, g, parent),
	TP_STRUCT__entry(KGMP_TASK_FIELDS __field(s64, parent) KGMP_SCHED_FIELD),
	TP_fast_assign(kgmp_assign_task(); __entry->parent = parent ? parent->id : 0;),
	TP_printk(KGMP_TASK_FORMAT " parent=%lld" KGMP_SCHED_FORMAT,
		  KGMP_TASK_VALUES, __entry->parent, __entry->scheduler)
);

TRACE_EVENT(kgmp_park,
	TP_PROTO(int proc, struct kgmp_g *g),
	TP_ARGS(proc, g),
	TP_STRUCT__entry(KGMP_TASK_FIELDS __field(u32, reason) KGMP_SCHED_FIELD),
	TP_fast_assign(kgmp_assign_task(); __entry->reason = g->reason;),
	TP_printk(KGMP_TASK_FORMAT " reason=%s" KGMP_SCHED_FORMAT,
		  KGMP_TASK_VALUES, kgmp_show_reason(__entry->reason), __entry->scheduler)
);

TRACE_EVENT(kgmp_wake,
	TP_PROTO(int proc, struct kgmp_g *g, const struct kgmp_g *waker),
	TP_ARGS(proc, g, waker),
	TP_STRUCT__entry(KGMP_TASK_FIELDS
			 __field(u32, reason)
			 __field(s64, waker)
			 __field(int, result)
			 KGMP_SCHED_FIELD),
	TP_fast_assign(kgmp_assign_task();
		       __entry->reason = g->reason;
		       __entry->waker = waker ? waker->id : 0;
		       __entry->result = g->wait_result;),
	TP_printk(KGMP_TASK_FORMAT " reason=%s waker=%lld result=%d" KGMP_SCHED_FORMAT,
		  KGMP_TASK_VALUES, kgmp_show_reason(__entry->reason), __entry->waker,
		  __entry->result, __entry->scheduler)
);

TRACE_EVENT(kgmp_steal,
	TP_PROTO(int proc, struct kgmp_g *g, int victim),
	TP_ARGS(proc, g, victim),
	TP_STRUCT__entry(KGMP_TASK_FIELDS __field(int, victim) KGMP_SCHED_FIELD),
	TP_fast_assign(kgmp_assign_task(); __entry->victim = victim;),
	TP_printk(KGMP_TASK_FORMAT " victim=%d" KGMP_SCHED_FORMAT,
		  KGMP_TASK_VALUES, __entry->victim, __entry->scheduler)
);

TRACE_EVENT(kgmp_stack_grow,
	TP_PROTO(int proc, struct kgmp_g *g, u32 size),
	TP_ARGS(proc, g, size),
	TP_STRUCT__entry(KGMP_TASK_FIELDS __field(u32, size) KGMP_SCHED_FIELD),
	TP_fast_assign(kgmp_assign_task(); __entry->size = size;),
	TP_printk(KGMP_TASK_FORMAT " size=%u" KGMP_SCHED_FORMAT,
		  KGMP_TASK_VALUES, __entry->size, __entry->scheduler)
);

TRACE_EVENT(kgmp_sample,
	TP_PROTO(int proc, struct kgmp_g *g, u64 ns, u32 pc, u64 sp),
	TP_ARGS(proc, g, ns, pc, sp),
	TP_STRUCT__entry(KGMP_TASK_FIELDS __field(u32, pc) __field(u64, sp) __field(u64, ns)
			 KGMP_SCHED_FIELD),
	TP_fast_assign(kgmp_assign_task(); __entry->pc = pc; __entry->sp = sp; __entry->ns = ns;),
	TP_printk(KGMP_TASK_FORMAT " pc=%u sp=0x%llx ns=%llu" KGMP_SCHED_FORMAT,
		  KGMP_TASK_VALUES, __entry->pc, __entry->sp, __entry->ns, __entry->scheduler)
);

DECLARE_EVENT_CLASS(kgmp_batch_event,
	TP_PROTO(int proc, unsigned int count, const struct kgmp_sched *sched),
	TP_ARGS(proc, count, sched),
	TP_STRUCT__entry(__field(int, proc) __field(u32, count) KGMP_SCHED_FIELD),
	TP_fast_assign(__entry->proc = proc; __entry->count = count;
		       __entry->scheduler = kgmp_sched_id(sched);),
	TP_printk("proc=%d count=%u" KGMP_SCHED_FORMAT,
		  __entry->proc, __entry->count, __entry->scheduler)
);

#define KGMP_BATCH_EVENT(name) \
	DEFINE_EVENT(kgmp_batch_event, name, \
		     TP_PROTO(int proc, unsigned int count, const struct kgmp_sched *sched), \
		     TP_ARGS(proc, count, sched))

KGMP_BATCH_EVENT(kgmp_overflow);
KGMP_BATCH_EVENT(kgmp_global_pull);

DECLARE_EVENT_CLASS(kgmp_pool_event,
	TP_PROTO(int proc, const struct kgmp_group *group),
	TP_ARGS(proc, group),
	TP_STRUCT__entry(__field(int, proc) __field(u32, runtime) KGMP_SCHED_FIELD),
	TP_fast_assign(__entry->proc = proc; __entry->runtime = group->id;
		       __entry->scheduler = kgmp_sched_id(group->sched);),
	TP_printk("proc=%d runtime=%u" KGMP_SCHED_FORMAT,
		  __entry->proc, __entry->runtime, __entry->scheduler)
);

#define KGMP_POOL_EVENT(name)								\
	DEFINE_EVENT(kgmp_pool_event, name, TP_PROTO(int proc, const struct kgmp_group *group),	\
		     TP_ARGS(proc, group))

KGMP_POOL_EVENT(kgmp_pool_hit);
KGMP_POOL_EVENT(kgmp_pool_miss);

DECLARE_EVENT_CLASS(kgmp_thread_event,
	TP_PROTO(int proc, const struct task_struct *thread, const struct kgmp_sched *sched),
	TP_ARGS(proc, thread, sched),
	TP_STRUCT__entry(__field(int, proc) __field(pid_t, thread) KGMP_SCHED_FIELD),
	TP_fast_assign(__entry->proc = proc; __entry->thread = thread->pid;
		       __entry->scheduler = kgmp_sched_id(sched);),
	TP_printk("proc=%d thread=%d" KGMP_SCHED_FORMAT,
		  __entry->proc, __entry->thread, __entry->scheduler)
);

#define KGMP_THREAD_EVENT(name)									\
	DEFINE_EVENT(kgmp_thread_event, name,							\
		     TP_PROTO(int proc, const struct task_struct *thread,			\
			      const struct kgmp_sched *sched),					\
		     TP_ARGS(proc, thread, sched))

KGMP_THREAD_EVENT(kgmp_retake);
KGMP_THREAD_EVENT(kgmp_m_wake);
KGMP_THREAD_EVENT(kgmp_m_create);
KGMP_THREAD_EVENT(kgmp_m_retire);

TRACE_EVENT(kgmp_attach,
	TP_PROTO(const struct kgmp_group *group),
	TP_ARGS(group),
	TP_STRUCT__entry(__field(u32, runtime) __array(char, name, TASK_COMM_LEN)
			 KGMP_SCHED_FIELD),
	TP_fast_assign(__entry->runtime = group->id;
		       memcpy(__entry->name, group->name, TASK_COMM_LEN);
		       __entry->scheduler = kgmp_sched_id(group->sched);),
	TP_printk("runtime=%u name=%s" KGMP_SCHED_FORMAT,
		  __entry->runtime, __entry->name, __entry->scheduler)
);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH sched
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
